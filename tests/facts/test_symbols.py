"""Claims about code: each false form is refuted, and each trap is not."""

import pytest

from planproof.document import parse
from planproof.facts import apply_corrections, check_plans
from planproof.repo import open_repo

FILES = {
    "shop/cart.py": """import os

MAX_ITEMS = 20
TIMEOUT_MS = 30 * 1000
REGION = os.environ.get("SHOP_REGION", "eu")


class Cart:
    def add_item(self, sku, quantity, price):
        self.lines.append(Line(sku, quantity))

    def total(self):
        return sum(line.price for line in self.lines)


class GiftCart(Cart):
    pass


class Order(Model):
    pass
"""
    + "\n" * 80
    + "def empty_cart(cart):\n    cart.lines.clear()\n",
    "shop/tax.py": "def apply_tax(amount, rate):\n    return amount * rate\n\n\n"
    "def round_cents(amount):\n    return amount\n\n\nRETRY_AFTER = timedelta(seconds=90)\n",
    "shop/views.py": "from shop.tax import apply_tax, round_cents\n\n# round_cents\nprint(apply_tax(1, 2))\n",
    "shop/mail.ex": "def send_receipt(order), do: order\n",
    "tests/test_tax.py": "def test_it():\n    apply_tax(1, 1)\n",
}
KINDS = ("symbol", "value", "negative", "quote")


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop")
    for name, text in FILES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    return open_repo(root)


def plan(text):
    return parse(f"# Plan\n\nSee `shop/cart.py` and `shop/tax.py`.\n\n## Work\n\n{text}\n", "plan.md")


def claims(repo, text):
    return [claim for claim in check_plans([plan(text)], repo)[0].claims if claim.kind in KINDS]


FALSE = [
    ("Totals come from `apply_taxes` (`shop/tax.py:1`).", "symbol error", "the nearest name is apply_tax"),
    ("Reuse the existing `merge_carts` helper.", "symbol error", "nowhere in the code"),
    ("直接复用现有的 `merge_carts()`。", "symbol error", "nowhere in the code"),
    ("Remove `merge_carts`.", "symbol warning", "nowhere in the code"),
    ("Mail goes through `send_invoice` (`shop/mail.ex:1`).", "symbol warning", "not in shop/mail.ex"),
    ("Run the checks (`round_cents` + `round_up`).", "symbol warning", "nowhere in the code"),
    ("`apply_tax` is defined in `shop/cart.py`.", "symbol warning", "shop/tax.py:1"),
    ("Move `apply_tax` out of `shop/cart.py`.", "symbol warning", "shop/tax.py:1"),
    ("`shop/cart.py` 中的 `apply_tax` 负责计税。", "symbol warning", "shop/tax.py:1"),
    ("It ends in `empty_cart` (`shop/cart.py:5`).", "symbol warning", "defined at shop/cart.py:102"),
    ("Call the existing `Cart.remove_item`.", "symbol error", "it has add_item, total"),
    ("`GiftCart` already has `total()` and `wrap()`.", "symbol error", "has no wrap"),
    ("The page shows `Cart.subtotal`.", "symbol warning", "has no subtotal"),
    ("Follow `apply_tax(order, country, currency)`.", "symbol warning", "def apply_tax(amount, rate)"),
    ("The existing `apply_tax(rate, amount)` does it.", "symbol warning", "parameters differ"),
    ("Add a `round_cents()` helper to `shop/tax.py`.", "symbol warning", "already defined at shop/tax.py:5"),
    ("Add a new `add_item` method on `Cart`.", "symbol warning", "already defined at shop/cart.py:9"),
    ("在 `shop/tax.py` 新增 `round_cents()`。", "symbol warning", "already defined"),
    ("`MAX_ITEMS` is currently 50.", "value error", "MAX_ITEMS = 20"),
    ("A cart holds 50 items (`MAX_ITEMS`).", "value warning", "MAX_ITEMS = 20"),
    ("`SHOP_REGION` defaults to `us`.", "value warning", '"eu"'),
    ("It falls back to `us` when `SHOP_REGION` is unset.", "value warning", '"eu"'),
    ("`MAX_ITEMS` 默认为 50。", "value warning", "MAX_ITEMS = 20"),
    ("There is no `round_cents` helper yet.", "negative warning", "shop/tax.py:5"),
    ("Nothing calls `apply_tax`.", "negative warning", "shop/views.py:4"),
    ("`apply_tax` is only called from tests.", "negative warning", "shop/views.py:4"),
    ("`apply_tax` has no tests.", "negative warning", "tests/test_tax.py:2"),
    ("`apply_tax` 目前没有任何单测。", "negative warning", "tests/test_tax.py:2"),
    ("`shop/tax.py` has no tests today.", "negative warning", "tests/test_tax.py"),
    ("`Cart` has no `add_item` method.", "negative warning", "shop/cart.py:9"),
    ("`shop/views.py` never calls `apply_tax`.", "negative warning", "shop/views.py:4"),
    ("In `shop/tax.py`, replace:\n\n```python\nreturn amount * tax_rate\n```", "quote warning", "shop/tax.py:2"),
    ("`shop/tax.py`:\n\n```diff\n-    return amount * percent\n+    return 0\n```", "quote warning", "shop/tax.py:2"),
    ("`shop/cart.py` currently does `self.lines.append(Row(sku))`.", "quote warning", "shop/cart.py:10"),
    ("The existing `Cart.add_item(sku, quantity)` does it.", "symbol warning", "parameters differ"),
    ("It goes through `apply_tax(amount, rate, region)` as before.", "symbol warning", "parameters differ"),
    ("Start from `mergeCarts`, the helper that joins them.", "symbol warning", "nowhere in the code"),
    ("Do not touch `apply_tax` in `shop/cart.py`.", "symbol warning", "shop/tax.py:1"),
    ("`apply_tax` is defined in `shop/views.py`.", "symbol warning", "only used in shop/views.py"),
    ("Put it on `Cart`, right after its `line_count` field.", "symbol error", "has no line_count"),
    ("Write a small `round_cents` helper for that.", "symbol warning", "already defined at shop/tax.py:5"),
    ("Carts are capped by `MAX_ITEMS`, a generous 50 lines.", "value warning", "MAX_ITEMS = 20"),
    ("`shop/cart.py` is the only caller of `apply_tax`.", "negative warning", "shop/views.py:4"),
    ("`apply_tax` has no callers outside its tests.", "negative warning", "shop/views.py:4"),
    ("`add_item` calls `self.lines.append(Row(sku, 1))` for each.", "quote warning", "shop/cart.py:10"),
    ("The line `self.lines.append(Row(sku, 1))` at `shop/cart.py:10` is slow.", "quote warning", "shop/cart.py:10"),
    ("`Cart` has no `total` method.", "negative warning", "shop/cart.py:12"),
    ("`apply_tax` is not called from anywhere.", "negative warning", "shop/views.py:4"),
    ("No existing test calls `apply_tax`.", "negative warning", "tests/test_tax.py:2"),
    ("In `shop/tax.py`, start with a new `round_cents` rounder.", "symbol warning", "already defined"),
    ("Each row goes through `self.lines.append(Row(sku, 1))` today.", "quote warning", "shop/cart.py:10"),
    ("Also add a new `round_cents()` helper in the same file.", "symbol warning", "already defined"),
    ("Carts obey the 50-item `MAX_ITEMS`.", "value warning", "MAX_ITEMS = 20"),
    ("It rests on `apply_tax`, which no test exercises yet.", "negative warning", "tests/test_tax.py:2"),
    ("交給現成的 `merge_carts()` 處理。", "symbol error", "nowhere in the code"),
    ("`MAX_ITEMS` 預設為 50。", "value warning", "MAX_ITEMS = 20"),
    ("Keep `apply_tax`. No test exercises it at present.", "negative warning", "tests/test_tax.py:2"),
    ("Look at `apply_tax`. That helper has no callers.", "negative warning", "shop/views.py:4"),
    ("It is read by `merge_carts()`, which needs no change.", "symbol warning", "nowhere in the code"),
    ("Totals go through `apply_tax`, exported by `shop/cart.py`.", "symbol warning", "shop/tax.py:1"),
    ("Log it right after the `merge_carts()` call.", "symbol warning", "nowhere in the code"),
    ("Checkout still calls `merge_carts()`.", "symbol warning", "nowhere in the code"),
    ("`Cart.subtotal` stays as it is.", "symbol warning", "has no subtotal"),
    ("It uses `apply_tax`, which `shop/cart.py` defines.", "symbol warning", "shop/tax.py:1"),
    ("Give `Cart` a `total()` method.", "symbol warning", "already defined at shop/cart.py:12"),
    ("`RETRY_AFTER` is 45 seconds.", "value warning", "timedelta(seconds=90)"),
    ("`Cart` itself never calls `Line()`.", "negative warning", "shop/cart.py:10"),
    ("Replace `self.lines.append(Row(sku, 1))` with a call of the store.", "quote warning", "shop/cart.py:10"),
]

TRUE = [
    "Totals come from `apply_tax` (`shop/tax.py:1`).",
    "Call the existing `GiftCart.add_item`.",
    "Follow `Cart.add_item(sku, quantity)`.",
    "`MAX_ITEMS` is currently 20.",
    "`TIMEOUT_MS` is currently 30 seconds.",
    "`RETRY_AFTER` is 90 seconds.",
    "Nothing calls `round_cents`.",
    "There is no `merge_carts` helper yet.",
    "Current code in `shop/tax.py`:\n\n```python\ndef apply_tax(amount,rate):  # as it is\n    ...\n```",
    "- [x] Add a `round_cents()` helper to `shop/tax.py`.",
]

TRAPS = [
    "Call `apply_tax` from `shop/cart.py:10`.",
    "Import `apply_tax` in `shop/cart.py`.",
    "Add `merge_carts()` to `shop/cart.py`. By then `merge_carts` already exists in `shop/cart.py`.",
    "Add `Cart.subtotal`. The page shows `Cart.subtotal`.",
    "A later change could expose `Cart.subtotal()`.",
    "Reuse an existing helper such as `merge_carts`, if there is one.",
    "The page shows `Order.objects`.",
    "Use `json.load_all` there.",
    "Add a `round_cents()` helper to `shop/tax.py` if it is missing.",
    "Add a new `Cart` field to `shop/cart.py`.",
    "Write a `round_cents()` call there.",
    "Raise `MAX_ITEMS`, a mere 50 for now.",
    "Read `MAX_ITEMS` as in step 3.",
    "Inject a `merge_carts()` at the start (`shop/cart.py:9`).",
    "The `test_tax()` suite stays as it is.",
    "In `shop/cart.py`, add a new `Cart` subclass.",
    "Replace every `self.lines.append(Line(x, n))` with a call of the store.",
    "Look at `apply_tax`. It has no tests for negative rates.",
    "The page shows `vendor.Cart.subtotal`.",
    "Add `round_cents` tests to `shop/tax.py`.",
    "Change `apply_tax(amount, rate, country)` to take the country.",
    "Call the existing `apply_tax(order.net, order.rate)` from `shop/views.py`.",
    "Set `MAX_ITEMS = 50`.",
    "Start it with `SHOP_REGION=us`.",
    "`apply_tax` has no tests for negative rates.",
    "Verify that nothing calls `apply_tax`.",
    "Replace the body in `shop/tax.py` with:\n\n```python\nreturn amount * tax_rate\n```",
    "- [x] Remove `merge_carts` (`shop/cart.py:9`).",
    "Add `round_cents()` and `apply_tax()` to `shop/tax.py`. Add `empty_cart()` to `shop/cart.py`.",
]


@pytest.mark.parametrize(("text", "expected", "evidence"), FALSE)
def test_false_claims_are_refuted(repo, text, expected, evidence):
    [refuted] = [claim for claim in claims(repo, text) if claim.verdict == "refuted"]
    assert f"{refuted.kind} {refuted.severity}" == expected
    assert evidence in refuted.evidence


@pytest.mark.parametrize("text", TRUE)
def test_true_claims_are_confirmed(repo, text):
    assert {claim.verdict for claim in claims(repo, text)} == {"confirmed"}


@pytest.mark.parametrize("text", TRAPS)
def test_what_is_planned_hedged_or_foreign_is_not_refuted(repo, text):
    assert [claim for claim in claims(repo, text) if claim.verdict == "refuted"] == []


def test_only_a_line_that_can_mean_one_thing_is_corrected_unasked(repo):
    document = plan("It ends in `empty_cart` (`shop/cart.py:5`). `MAX_ITEMS` is currently 50.")
    found = check_plans([document], repo)[0].claims
    assert apply_corrections(document, found) == document.text.replace("cart.py:5", "cart.py:102")
    assert [claim.correction for claim in found if claim.kind == "value"] == ["`MAX_ITEMS` is currently 20"]


def test_names_in_the_plans_own_files_take_no_search_and_no_parsing(repo, monkeypatch):
    monkeypatch.setattr("planproof.repo.symbols.index.search", None)
    monkeypatch.setattr("planproof.repo.symbols.index.definitions_in", None)
    found = claims(repo, "Reuse the existing `round_cents` and `apply_tax` (`shop/tax.py:1`).")
    assert [claim.verdict for claim in found] == ["confirmed", "confirmed"]
