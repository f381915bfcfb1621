"""Every movement of money, in order. Entries are never changed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    order_id: str
    cents: int


class Ledger:
    def __init__(self) -> None:
        self.entries: list[Entry] = []

    def record(self, order_id: str, cents: int) -> None:
        self.entries.append(Entry(order_id, cents))

    def revenue(self) -> int:
        return sum(entry.cents for entry in self.entries)
