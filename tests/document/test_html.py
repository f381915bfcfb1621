import random
import re
from pathlib import Path

import pytest
from support.browser import Visit, chromium

from planproof.document import Edit, EditFaults, apply_edits, parse, with_review_block

PAGE = (Path(__file__).parent / "plan.html").read_text(encoding="utf-8")
PLAN = parse(PAGE, "plan.html")
NEW_STEP = Edit("insert_after", "A unit test passes.", "2. Lock the `order`\n   Why: Two agents.\n   Verify: One wins.")
NEW_CRITERION = Edit("insert_after", "A refund is booked once.", "a < b <script>alert(1)</script>")


def edited(*edits, plan=PLAN):
    return apply_edits(plan, [it if isinstance(it, Edit) else Edit(*it) for it in edits]).text


def test_agents_read_the_words_and_none_of_the_machinery():
    assert (PLAN.kind, PLAN.title, PLAN.completed) == ("html", "Refund orders", False)
    assert PLAN.goal == "Let support refund an order & keep the books right."
    assert "- Create: `shop/refunds.py` the rules\n- Modify: `shop/orders.py`\n" in PLAN.view
    assert "2. Call it from the order page\n   Why: That is where support works.\n   Verify: The total" in PLAN.view
    assert "- [x] A refund is booked once.\n- [ ] Amounts < 0 are refused." in PLAN.view
    assert PLAN.view.count("Add the refund function") == 1
    assert not re.search(r"border|not text|todo|<div", PLAN.view)
    assert "".join(section.view for section in PLAN.sections) == PLAN.view


def test_blocks_lead_back_to_the_page():
    entry = next(block for block in PLAN.blocks if block.text == "Modify: shop/orders.py")
    assert PAGE[slice(*entry.span(8, len(entry.text)))] == "orders.py"
    unit = next(block for block in PLAN.blocks if "ledger.py" in block.text)
    assert (unit.parent.kind, unit.parent.parent.text, unit.section.title) == ("definition", "Files", "U1. Ledger")
    assert not any("vouchers" in block.text for block in PLAN.blocks)
    (span,) = PLAN.locate("Amounts < 0")
    assert PAGE[span.start : span.end] == "Amounts &lt; 0" and "ac2" in PLAN.line_text(span.line)


def test_tags_may_be_left_open():
    plan = parse("<title>T</title><ul><li>one<li>two</ul><p>a<p>b<table><tr><td>c<td>d<tr><td>e<td>f", "p.html")
    assert (plan.title, plan.view) == ("T", "- one\n- two\n\na\n\nb\n\n| c | d |\n| e | f |\n")
    assert "- one\n- new\n- two" in parse(edited(("insert_after", "one", "new"), plan=plan), "p.html").view


def test_a_folders_list_may_follow_it_and_labels_stand_apart():
    entry = '<li><code>{}</code><span class="file-badge-new">new</span></li>'
    files = f'<ul><li class="file-dir">src/</li>\n<ul>{entry.format("a.py")}</ul>{entry.format("b.py")}</ul>'
    plan = parse(f'{files}<p><span class="tag">Note</span>Go slowly', "p.html")
    assert plan.view == "- Create: `src/a.py`\n- Create: `b.py`\n\nNote Go slowly\n"
    assert "- Create: `c.py`" in parse(edited(("insert_after", "a.py", "Create: `c.py`"), plan=plan), "p.html").view


def test_deep_nesting_is_read():
    assert parse("<div>" * 5000 + "deep", "p.html").view == "deep\n"


def test_meta_tags_give_the_status_and_the_source():
    plan = parse('<meta name="plan-status" content="completed"><meta name=plan-md content="p.md"><p>x', "p.html")
    assert (plan.completed, plan.markdown_source, PLAN.markdown_source) == (True, "p.md", None)


@pytest.mark.parametrize(
    ("anchor", "text", "old", "new"),
    [
        ("refund function to shop/refunds.py", "refund function to shop/a.py", ">shop/refunds.py<", ">shop/a.py<"),
        ("whole suite first", "whole suite with `-x`", "</a> first", "</a> with <code>-x</code>"),
        ("the refund function", "a <b>", "the <strong>refund</strong> function", "a &lt;b&gt;"),
        ("pytest -q", "pytest < in", "pytest -q", "pytest &lt; in"),
        ("| Twice | Refused |", "| Twice | Ignored |", "Refused</td>", "Ignored</td>"),
        ("Modify: `shop/orders.py`", "Create: `shop/orders.py`", 'modified">modified', 'new">new'),
        ("Why: That is where support works.", "Why: Speed.", "That is where support works", "Speed"),
        ("Approach: Book a negative entry.", "Approach: Book a credit.", "negative entry", "credit"),
        ("order page Why: That is", "order page Why: This is", "That is", "This is"),
        ("| Twice | Refused |", "", "\n      <tr><td>Twice</td><td>Refused</td></tr>", ""),
    ],
)
def test_a_replacement_touches_only_the_words_that_differ(anchor, text, old, new):
    assert edited(("replace", anchor, text)) == PAGE.replace(old, new)


@pytest.mark.parametrize(
    ("edit", "reads"),
    [
        (NEW_STEP, "2. Lock the `order`\n   Why: Two agents.\n   Verify: One wins.\n3. Call it"),
        (("insert_after", "shop/orders.py", "- Create: `shop/a.py` why"), "orders.py`\n- Create: `shop/a.py` why\n"),
        (("insert_after", "shop/refunds.py` the", "Modify: `lib/b.py`"), "orders.py`\n- Modify: `lib/b.py`\n"),
        (("insert_after", "shop/orders.py", "And its tests."), "orders.py`\n- And its tests.\n"),
        (("insert_after", "Twice", "| Late | `ok` |"), "Refused |\n| Late | `ok` |"),
        (("insert_after", "cd shop", "make db"), "cd shop\nmake db\npytest"),
        (("insert_after", "## Acceptance", "- [ ] First."), "## Acceptance\n\n- [ ] First.\n- [x] A"),
        (("insert_after", "## Verification", "## Risks\n- one"), "Refused |\n\n## Risks\n\n- one\n\n## Next"),
        (("insert_after", "negative", "### U2. Mail\nFiles:\n- `m.py`"), "### U2. Mail\n\nFiles:\n- `m.py`\n"),
        (("replace", "1. Add the ... A unit test passes.", ""), "## Steps\n\n1. Call it"),
        (("replace", "Call it from", "Log.\n   Why: w\n3. Call it from"), "2. Log.\n   Why: w\n3. Call it from the"),
        (
            ("replace", "Call it from ... drops.", "Call it.\n   Why: w\n3. Mail.\n   Verify: v"),
            "2. Call it.\n   Why: w\n3. Mail.\n   Verify: v\n",
        ),
    ],
)
def test_the_page_reads_as_the_edit_meant_it(edit, reads):
    page = edited(edit)
    assert reads in parse(page, "plan.html").view
    numbers, ids = re.findall(r'step-number">(\d+)', page), re.findall(r' id="(.*?)"', page)
    assert numbers == [str(number + 1) for number in range(len(numbers))] and len(ids) == len(set(ids))
    assert page.count("<div") == page.count("</div>") and page.count("<li") == page.count("</li>")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (("replace", "border-radius", "x"), "not in the text"),
        (("replace", "Call it from the order page", ""), "cover all of its lines"),
        (("replace", "Twice | Refused", "a | b | c"), "2 columns"),
    ],
)
def test_what_cannot_be_done_says_why(edit, cause):
    with pytest.raises(EditFaults, match=cause):
        edited(edit)


def test_ticks_and_the_review_block_leave_the_fingerprint():
    reviewed = with_review_block(PLAN, "Team Review", [("Risks", ["</details> `a`"])])
    assert reviewed.index("Team Review") < reviewed.index("</main>") and "&lt;/details&gt; <code>a</code>" in reviewed
    ticked = parse(reviewed.replace('id="ac2"', 'id="ac2" checked').replace("card completed", "card"), "plan.html")
    assert ticked.fingerprint == PLAN.fingerprint != parse(edited(NEW_STEP), "plan.html").fingerprint
    assert "Risks" not in ticked.view


FORMS = [
    "<p class=a>{} &amp; <code>{}</code></p>",
    "<ul>\n <li><input type=checkbox checked><label>{}</label></li><li><b>{}</b> é</ul>",
    "<h2>{}</h2><!-- {} -->",
    "<div>{}<script>{} < 1</script></div>",
    "<pre><code>{}\n  {}</code></pre>",
    "<table><tr><td>{}</td><td>{}</td></tr></table>",
    "<dl><dt>{}<dd>{}</dl>",
]


@pytest.mark.parametrize("seed", range(20))
def test_no_byte_outside_an_edit_changes(seed):
    rng = random.Random(seed)
    for _ in range(8):
        supply = (f"word{number}x" for number in range(20))
        blocks = [form.format(next(supply), next(supply)) for form in rng.choices(FORMS, k=10)]
        text = "\n".join(["<style>p{}</style><main>", *blocks, "</main>"]).replace("\n", rng.choice(["\n", "\r\n"]))
        plan = parse(text, "plan.html")
        word = rng.choice(re.findall(r"word\d+x", plan.view))
        assert edited(("replace", word, "<i>&"), plan=plan) == text.replace(word, "&lt;i&gt;&amp;")

        page = edited(("insert_after", word, rng.choice(["New <i>.", "- new <i>", "### New <i>"])), plan=plan)
        at = next(index for index, letter in enumerate(text) if letter != page[index])
        assert page[:at] + page[at + len(page) - len(text) :] == text and text.index(word) < at
        assert "ew <i>" in parse(page, "plan.html").view and "<i>" not in page


LOOK = """element => {
    const style = getComputedStyle(element), box = element.getBoundingClientRect();
    return [style.color, style.font, style.border, style.padding, style.display, style.textDecorationLine, box.x];
}"""


def test_a_browser_shows_the_new_step_and_criterion_like_their_neighbours(tmp_path):
    text = edited(NEW_STEP, NEW_CRITERION)
    for title in ("Team Review (May)", "Team Review (June)"):
        text = with_review_block(parse(text, "plan.html"), title, [("Risks", ["None."])])
    (tmp_path / "plan.html").write_text(text, encoding="utf-8")
    with chromium() as browser, Visit(browser, tmp_path / "plan.html") as visit:
        page = visit.page
        assert page.locator(".step-number").all_inner_texts() == ["1", "2", "3"]
        assert page.locator(".step-chip-text").nth(1).inner_text() == "Lock the order"
        for part in (".step-card", ".step-number", ".step-chip-text", ".step-why", "#criteria-list li", "li label"):
            new, neighbour = (page.locator(part).nth(index) for index in (1, 2))
            assert new.is_visible() and new.evaluate(LOOK) == neighbour.evaluate(LOOK), part
        page.get_by_text(NEW_CRITERION.text).click()
        assert [box.is_checked() for box in page.get_by_role("checkbox").all()] == [True, True, False]
        assert page.locator("main > details > summary").all_inner_texts() == ["Team Review (June)"]
        assert (visit.dialogs, visit.errors) == ([], [])


def test_a_stray_carriage_return_before_the_review_block_stays_the_plans():
    document = parse("<main>\n<h1>Plan</h1>\n<p>Step</p>\n\r</main>\n", "plan.html")
    reviewed = parse(with_review_block(document, "Review", [("Risks", ["None"])]), "plan.html")
    assert reviewed.fingerprint == document.fingerprint
