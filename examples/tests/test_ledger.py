import unittest

from shop.accounting.ledger import Ledger


class LedgerTest(unittest.TestCase):
    def test_revenue_adds_up_every_order(self):
        ledger = Ledger()
        ledger.record("A-1", 3000)
        ledger.record("A-2", 450)
        self.assertEqual(ledger.revenue(), 3450)
