import pytest

from planproof.document import find_quote, parse

PLAN = """\
# Plan

- [ ] **Step 1:** Call `refund()` — it’s in [the shop](docs/shop.md)
  and takes an id.
- [ ] Step 10: 增加退款
  功能

| Case | Result |
|---|---|
| Twice | Refused |
"""
CODE = "def total(a, b):\n    # Add the tax,\n    # then round.\n    return a * b > max_size\n"


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("Step 1: Call refund() - it's in the shop and takes an id.", 3),
        ("* Step 1: Call refund()", 3),
        ("3: - [ ] **Step 1:** Call `refund()` — it’s in [the shop](docs/shop.md)\n4:   and takes an id.", 3),
        ("     4→  and takes an id.", 4),
        ('"and takes an id."', 4),
        ("Call refund() ... takes an id", 3),
        ("... takes an id […] Refused", 4),
        ("增加退款功能", 5),
        ("Case Result Twice Refused", 8),
        ("Step 1", 3),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_dress_of_a_quote_is_forgiven(quote, line, newline):
    assert [span.line for span in parse(PLAN.replace("\n", newline), "plan.md").locate(quote)] == [line]


@pytest.mark.parametrize("quote", ["", " ", "...", "** **", "Call refunds()", "takes an id ... Call", "a ... e"])
def test_other_words_are_not(quote):
    assert parse(PLAN, "plan.md").locate(quote) == []


@pytest.mark.parametrize("quote", ["return a + b", "a b > max_size", "a * b < max_size", "maxsize"])
def test_operators_and_names_in_code_are_content(quote):
    assert find_quote(CODE, quote) == []


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("def total(...):", "def total(a, b):"),
        ("Add the tax, then round.", "Add the tax,\n    # then round."),
        ("```py\nreturn a * b\n```", "return a * b"),
        ("shop/a.py:4:    return a * b", "return a * b"),
    ],
)
def test_spans_point_into_the_code(quote, found):
    spans = [CODE[span.start : span.end] for span in find_quote(CODE, quote)]
    assert spans == [found]


def test_an_exact_quote_outranks_a_look_alike():
    assert [span.line for span in find_quote("use  `x`\nuse x\n", "use x")] == [2]
    assert [span.line for span in find_quote("use x\nuse x\n", "use x")] == [1, 2]
