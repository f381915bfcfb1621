"""The card processor, kept in memory."""

from collections import Counter
from dataclasses import dataclass


class GatewayTimeout(Exception):
    """No answer came. The money may or may not have moved."""


@dataclass(frozen=True)
class Receipt:
    number: int
    cents: int


class Gateway:
    """Moves money once per key: a key that was seen before gets its first receipt back, and nothing moves."""

    def __init__(self) -> None:
        self.taken: Counter[str] = Counter()
        self._receipts: dict[str, Receipt] = {}

    def capture(self, card: str, cents: int, key: str) -> Receipt:
        return self._move(card, cents, key)

    def credit(self, card: str, cents: int, key: str) -> Receipt:
        return self._move(card, -cents, key)

    def _move(self, card: str, cents: int, key: str) -> Receipt:
        if key not in self._receipts:
            self.taken[card] += cents
            self._receipts[key] = Receipt(len(self._receipts) + 1, cents)
        return self._receipts[key]
