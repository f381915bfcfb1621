"""What a customer bought."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Item:
    name: str
    cents: int
    quantity: int = 1


@dataclass
class Order:
    id: str
    card: str
    items: list[Item]
    paid: bool = False

    @property
    def total(self) -> int:
        return sum(item.cents * item.quantity for item in self.items)
