import pytest

from planproof.document import parse, with_review_block

PLAN = """\
---
status: draft
---
# Résumé 退款

**Goal:** Refund an order.

## Steps
- [x] Edit `shop/a.py`, **not** ~~b~~ [c](docs/c.md) &amp; __init__.py <!-- note -->
  - nested

  ```py title
  x = 1
  ```

| File | Action |
|---|---|
| `d.py` | Create |
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_blocks_have_exact_offsets_whatever_the_line_ends(newline):
    text = PLAN.replace("\n", newline)
    document = parse(text, "plan.md")
    assert [(block.kind, block.line) for block in document.blocks] == [
        *[("heading", 4), ("paragraph", 6), ("heading", 8), ("item", 9), ("comment", 9), ("item", 10), ("code", 12)],
        *[("cell", 16), ("cell", 16), ("cell", 18), ("cell", 18)],
    ]
    codes = [
        piece for block in document.blocks for piece in block.pieces if piece.kind == "code" and block.kind != "code"
    ]
    assert [text[piece.start : piece.end] for piece in codes] == ["shop/a.py", "d.py"]
    assert document.view == PLAN


def test_blocks_carry_what_intent_is_read_from():
    *_, item, _, nested, code, _, action, path, verb = parse(PLAN, "plan.md").blocks
    assert item.text == "Edit shop/a.py, not b c & __init__.py "
    assert [piece.text for piece in item.pieces if piece.strong or piece.struck or piece.link] == ["not", "b", "c"]
    assert PLAN[slice(*item.span(item.text.index("&"), len(item.text) - 1))] == "&amp; __init__.py"
    assert (item.ticked, nested.ticked, nested.parent, nested.depth) == (True, None, item, 2)
    assert (code.language, code.text, code.parent, code.section.title) == ("py", "x = 1\n", item, "Steps")
    assert (verb.header, list(verb.row), verb.column, action.header) == (action, [path, verb], 1, None)


def test_sections_cover_the_plan():
    document = parse(PLAN, "plan.md")
    assert (document.title, document.goal, document.meta) == ("Résumé 退款", "Refund an order.", {"status": "draft"})
    assert "".join(PLAN[section.start : section.end] for section in document.sections) == PLAN
    assert "".join(section.view for section in document.sections) == PLAN
    assert [document.section_at(line).title for line in (1, 7, 8, 99)] == ["", "Résumé 退款", "Steps", "Steps"]


@pytest.mark.parametrize("opening", ["---\n# Title\n\nSome words.\n", "---\n# Title\nGoal: x\n## Steps\n"])
def test_an_opening_rule_is_not_front_matter(opening):
    document = parse(f"{opening}- Modify `a.py`\n\n---\n", "plan.md")
    assert (document.title, document.blocks[-1].text) == ("Title", "Modify a.py")


def test_placeholders_and_globs_stay_text():
    assert (
        parse("See src/<name>/x.py and src/*/y/*.py", "p.md").blocks[0].text == "See src/<name>/x.py and src/*/y/*.py"
    )


@pytest.mark.parametrize(
    ("text", "completed"),
    [
        ("---\nstatus: completed\n---\n# A", True),
        ("# A\n\n**Status:** ✅ Done (May)", True),
        ("# A\n\nStatus: not completed", False),
        ("# A\n\nStatus: complete rewrite needed", False),
        ("# A\n\n## Step 1\n\nStatus: done", False),
        ("# A\n\n- [x] all of it", False),
    ],
)
def test_only_the_plans_own_status_marks_it_completed(text, completed):
    assert parse(text, "plan.md").completed is completed


@pytest.mark.parametrize("text", [PLAN, PLAN.rstrip(), PLAN.replace("\n", "\r\n")])
def test_the_review_block_is_replaced_and_is_no_part_of_the_plan(text):
    before = parse(text, "plan.md")
    once = parse(with_review_block(before, "Team Review (May)", [("Risks", ["Modify `gone.py`"])]), "plan.md")
    twice = with_review_block(once, "Team Review (June)", [("Risks", ["Other"]), ("Empty", [])])
    assert twice.startswith(text) and twice.count("<details>") == 1 and "May" not in twice and "Empty" not in twice
    assert (once.view, once.fingerprint, len(once.blocks)) == (before.view, before.fingerprint, len(before.blocks))
    assert once.locate("gone.py") == []
    assert "\n" not in twice.replace("\r\n", "") or "\r" not in text


def test_a_touched_review_block_counts_as_plan():
    before = parse(PLAN, "plan.md")
    touched = parse(with_review_block(before, "Review", [("Risks", ["None"])]).replace("None", "Drop it"), "plan.md")
    assert "Drop it" in touched.view and touched.fingerprint != before.fingerprint


def test_review_text_cannot_become_markup():
    bullets = ["</details><!-- /planproof:review --> ![x](u) `<b>`", "# big\n- [x] box"]
    text = with_review_block(parse(PLAN, "plan.md"), "<i>", [("H", bullets)])
    assert text.count("</details>") == 1 and "![x]" not in text and "<b>" not in text and "<i>" not in text
    assert parse(text, "plan.md").view == PLAN


def test_the_fingerprint_overlooks_ticks_and_nothing_else():
    fingerprints = [parse(text, "p.md").fingerprint for text in ("- [ ] a[x]", "- [X] a[x]", "- [ ] a[ ]")]
    assert fingerprints[0] == fingerprints[1] != fingerprints[2]


@pytest.mark.parametrize(
    "text", ["#\u00a0A\n\n-\u00a0Modify `a.py`", "\x1b[1m# A\x1b[0m\n\n- Modify \x1b[32m`a.py`\x1b[0m"]
)
def test_what_pasting_brings_is_read_as_space(text):
    document = parse(text, "plan.md")
    (path,) = (piece for piece in document.blocks[1].pieces if piece.kind == "code")
    assert (document.title, document.blocks[1].kind, text[path.start : path.end]) == ("A", "item", "a.py")
