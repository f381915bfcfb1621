import unittest

from shop.accounting.ledger import Ledger
from shop.orders import Item, Order
from shop.payments.billing import BillingError, charge
from shop.payments.gateway import Gateway, GatewayTimeout


class SlowGateway(Gateway):
    """Takes the money, and loses its first answer."""

    answered = False

    def capture(self, card, cents, key):
        receipt = super().capture(card, cents, key)
        if not self.answered:
            self.answered = True
            raise GatewayTimeout
        return receipt


class ChargeTest(unittest.TestCase):
    def setUp(self):
        self.order = Order("A-1", "visa-4242", [Item("tea", 450, quantity=2), Item("pot", 2100)])
        self.ledger = Ledger()

    def test_takes_the_total_and_records_it(self):
        gateway = Gateway()
        charge(self.order, gateway, self.ledger)
        self.assertEqual(gateway.taken["visa-4242"], 3000)
        self.assertEqual(self.ledger.revenue(), 3000)

    def test_refuses_an_order_that_is_paid(self):
        charge(self.order, Gateway(), self.ledger)
        with self.assertRaises(BillingError):
            charge(self.order, Gateway(), self.ledger)

    def test_a_retry_takes_the_money_once(self):
        gateway = SlowGateway()
        charge(self.order, gateway, self.ledger)
        self.assertEqual(gateway.taken["visa-4242"], 3000)
