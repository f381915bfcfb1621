import random

import pytest

from planproof.document import Edit, EditFaults, apply_code_edits, apply_edits, parse
from planproof.document.replacing import FENCE


def edited(text, *edits):
    return apply_edits(parse(text, "plan.md"), [Edit(*edit) for edit in edits]).text


def faults(text, *edits):
    with pytest.raises(EditFaults) as raised:
        edited(text, *edits)
    return raised.value.faults


REPLACEMENTS = [
    ("Use `a.py` here.", "Use a.py", "Use `b.py`", "Use `b.py` here."),
    ("Use `a.py` here.", "a.py", "b.py", "Use `b.py` here."),
    ("Use `a.py` here.", "a.py", "`b.py` or `c.py`", "Use `b.py` or `c.py` here."),
    ("Use `a.py:4` here.", "a.py", "`b.py`", "Use `b.py:4` here."),
    ("Use `a.py` here.", "a.py` here", "b.py` there", "Use `b.py` there."),
    ("**Step one:** do it", "Step one: do it", "Skip it", "Skip it"),
    ("**Step one:** do it", "one: do it", "two", "**Step** two"),
    ("Send `a b` with `c d`.", "a b with c", "it", "Send it `d`."),
    ("Do **step one** now", "Do step", "Skip", "Skip **one** now"),
    ("See [the doc](a.md) now", "See the doc", "Read it", "Read it now"),
    ("- [x] **A** b\n- c\n", "* A b", "* D e", "- [x] D e\n- c\n"),
    ("- [ ] old\n", "old", "- [ ] new", "- [ ] new\n"),
    ("## Old\n", "Old", "## New", "## New\n"),
    ("- a\n  - b\n", "  - b", "  - c\n  - d", "- a\n  - c\n  - d\n"),
    ("- a\n  - b\n", "- b", "- c\n- d", "- a\n  - c\n  - d\n"),
    ("One two\nthree.\n\nFour.\n\nEnd.\n", "two three ... Four.", "more.", "One more.\n\nEnd.\n"),
    ("|a|b|\n|-|-|\n| x | y |\n", "x | y", "| p | q |", "|a|b|\n|-|-|\n| p | q |\n"),
    ("|a|b|\n|-|-|\n| x | y |\n", "y", "p\nq", "|a|b|\n|-|-|\n| x | p q |\n"),
    ("```\nif a:\n    b()\n```\n", "b()", "```py\nc()\nd()\n```", "```\nif a:\n    c()\n    d()\n```\n"),
    ("- a\n- [ ] `b` c\n- d\n", "b c", "", "- a\n- d\n"),
    ("A.\n\nB.\n\nC.\n", "B.", "", "A.\n\nC.\n"),
    ("A.\n\nB.\n", "B.", "", "A.\n"),
    ("One. Two. Three.\n", "Two.", "", "One. Three.\n"),
    ("|a|b|\n|-|-|\n| x | y |\n| z | w |\n", "x | y", "", "|a|b|\n|-|-|\n| z | w |\n"),
]
INSERTIONS = [
    ("One\ntwo.\n\nEnd.\n", "One", "New.", "One\ntwo.\n\nNew.\n\nEnd.\n"),
    ("One.", "One", "New.", "One.\n\nNew."),
    ("# A\nText.\n", "A", "New.", "# A\n\nNew.\n\nText.\n"),
    ("## A\n\nText.\n\n## C\n", "## A", "## B\n\nMore.", "## A\n\nText.\n\n## B\n\nMore.\n\n## C\n"),
    ("* [x] a\n  - sub\n* [ ] c\n", "a", "b", "* [x] a\n  - sub\n* [ ] b\n* [ ] c\n"),
    ("* a\n* c\n", "a", "- b", "* a\n* b\n* c\n"),
    ("- a\n  - sub\n", "sub", "- next", "- a\n  - sub\n  - next\n"),
    ("- a\n- c\n", "a", "  - sub", "- a\n  - sub\n- c\n"),
    ("1. a\n\n2. c\n", "a", "b\nmore", "1. a\n\n2. b\n   more\n\n2. c\n"),
    ("1. a\n\n   text\n", "text", "2. b", "1. a\n\n   text\n2. b\n"),
    ("1. a\n2. c\n", "a", "```\nx\n```", "1. a\n\n   ```\n   x\n   ```\n\n2. c\n"),
    ("Files:\n- a\n", "Files", "- b", "Files:\n- b\n- a\n"),
    ("|a|b|\n|-|-|\n|x|y|\n|z|w|\n", "x", "p | q", "|a|b|\n|-|-|\n|x|y|\n| p | q |\n|z|w|\n"),
    ("|a|b|\n|-|-|\n|x|y|\n", "|a|b|", "|p|q|", "|a|b|\n|-|-|\n|p|q|\n|x|y|\n"),
    ("|a|b|\n|-|-|\n|x|y|\n|z|w|\n", "x", "Note.", "|a|b|\n|-|-|\n|x|y|\n|z|w|\n\nNote.\n"),
    ("```\nif a:\n    b()\n    d()\n```\n", "b()", "c()", "```\nif a:\n    b()\n    c()\n    d()\n```\n"),
    ("```\nb()\nd()\n```\n", "b()", "Then test it.", "```\nb()\nd()\n```\n\nThen test it.\n"),
    (
        "- [ ] **One**\n\nRun it.\n\n- [ ] **Three**\n",
        "One",
        "- [ ] **Two**",
        "- [ ] **One**\n\nRun it.\n\n- [ ] **Two**\n\n- [ ] **Three**\n",
    ),
]


@pytest.mark.parametrize(
    ("op", "text", "anchor", "new", "expected"),
    [*(("replace", *case) for case in REPLACEMENTS), *(("insert_after", *case) for case in INSERTIONS)],
)
def test_an_edit_fits_its_place(op, text, anchor, new, expected):
    assert edited(text, (op, anchor, new)) == expected
    crlf = [f"Top.\n\n{it}".replace("\n", "\r\n") for it in (text, expected)]
    assert edited(crlf[0], (op, anchor, new)) == crlf[1]


def test_a_batch_reports_every_fault_in_words_that_mend_it():
    text = "Run the tests.\n\nBook the refund in the ledger.\n\nRun the tests.\n\n```\nx = 1\n```\n"
    found = faults(
        text,
        ("replace", "Book a refund in the ledger", "x"),
        ("replace", "Run the tests", "x"),
        ("replace", "Book the refund", "x"),
        ("replace", "refund in the", "x"),
        ("replace", "```\nx = 1", "x"),
        ("insert_after", "ledger", " "),
        ("replace", "ledger", "\x1b[2J"),
    )
    assert [index for index, _ in found] == [0, 1, 3, 4, 5, 6]
    causes = ['line 3, is: "Book the refund', "2 times, at lines 1, 5", "overlaps", "fence", "nothing", "control"]
    assert all(cause in fault for cause, (_, fault) in zip(causes, found, strict=True))


def test_a_line_picks_among_repeats_unless_it_lies_between_them():
    text = "Run it.\n\nx\n\ny\n\nRun it.\n"
    assert edited(text, ("replace", "Run it", "Go", 6)) == "Run it.\n\nx\n\ny\n\nGo.\n"
    assert "2 times" in faults(text, ("replace", "Run it", "Go", 4))[0][1]


def test_neighbouring_edits_keep_their_order_and_are_reported():
    edits = [Edit("insert_after", "a", "x"), Edit("insert_after", "a", "y"), Edit("replace", "a", "")]
    applied = apply_edits(parse("- a\n- b\n", "plan.md"), [*edits, Edit("replace", "b", "c")])
    assert applied.text == "- x\n- y\n- c\n"
    assert [(it.line, it.old, it.new) for it in applied.changes] == [
        *[(1, "", "- x"), (1, "", "- y"), (1, "- a", ""), (2, "b", "c")]
    ]


def test_the_plan_cannot_be_emptied():
    assert "empty" in faults("All of it.\n", ("replace", "All of it.", ""))[0][1]


CODE = "class A:\n    def f(self):\n        a()\n        return 1\n\n\nx = 2\n"


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (("replace", "        a()\n", "        b()\n        c()\n"), "a()", "b()\n        c()"),
        (("replace", "a()", "b()\nc()"), "a()", "b()\n        c()"),
        (("replace", "a()", "b()\n        c()"), "a()", "b()\n        c()"),
        (("replace", "a()", "if b:\n    a()"), "a()", "if b:\n            a()"),
        (("replace", "def f(self):\n    a()", "def g(self):\n    b()"), "f(self):\n        a", "g(self):\n        b"),
        (("replace", "a()\nreturn 1", "if b:\n    a()\nreturn 1"), "a()", "if b:\n            a()"),
        (("replace", "3:         a()", "3:         b()"), "a()", "b()"),
        (("replace", "a()", ""), "        a()\n", ""),
        (("insert_after", "def f(self):", "b()"), "a()", "b()\n        a()"),
        (("insert_after", "a()", "b()\n"), "a()", "a()\n        b()"),
        (("insert_after", "return 1", "\n\ndef g():\n    pass"), "1\n", "1\n\n\ndef g():\n    pass\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_code_keeps_its_indentation(edit, old, new, newline):
    applied = apply_code_edits(CODE.replace("\n", newline), [Edit(*edit)])
    assert applied.text == CODE.replace(old, new).replace("\n", newline)


def test_indentation_tells_an_anchor_in_code_from_its_twin():
    assert apply_code_edits("a()\nif b:\n    a()\n", [Edit("replace", "    a()", "    c()")]).text.endswith("    c()\n")


FORMS = ["## {}", "{} and `{}` too.", "- [x] {}\n- **{}** é", "1. {}\n   - {}", "```\n{}\n```", "|a|b|\n|-|-|\n|{}|{}|"]


@pytest.mark.parametrize("seed", range(20))
def test_no_byte_outside_an_edit_changes(seed):
    rng = random.Random(seed)
    for _ in range(15):
        words = [f"word{number}x" for number in range(24)]
        supply = iter(words)
        blocks = [form.format(next(supply), next(supply)) for form in rng.choices(FORMS, k=12)]
        lines = "\n\n".join(blocks).split("\n")
        text = "".join(line + rng.choice(["\n", "\r\n"]) for line in lines)
        word = rng.choice([word for word in words if word in text])
        assert edited(text, ("replace", word, "néw")) == text.replace(word, "néw")

        inserted = edited(text, ("insert_after", word, rng.choice(["New text.", "- new", "### New", "p | new"])))
        old, new = text.splitlines(keepends=True), inserted.splitlines(keepends=True)
        at = next((index for index, line in enumerate(old) if line != new[index]), len(old))
        assert len(new) > len(old) and new[:at] + new[at + len(new) - len(old) :] == old
        assert word in "".join(new[:at]) and len(FENCE.findall(inserted)) == len(FENCE.findall(text))
