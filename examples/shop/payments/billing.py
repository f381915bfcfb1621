"""Taking payment for an order."""

from shop.accounting.ledger import Ledger
from shop.orders import Order
from shop.payments.gateway import Gateway, Receipt
from shop.payments.retry import with_retries


class BillingError(Exception):
    """The order's state does not allow this."""


def charge(order: Order, gateway: Gateway, ledger: Ledger) -> Receipt:
    if order.paid:
        raise BillingError(f"order {order.id} is already paid")
    receipt = with_retries(lambda: gateway.capture(order.card, order.total, key=order.id))
    ledger.record(order.id, order.total)
    order.paid = True
    return receipt
