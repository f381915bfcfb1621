"""What an edit to a page brings with it: its table of contents, and frames that hold nothing of their neighbours'."""

import re
from pathlib import Path

import pytest

from planproof.document import Edit, apply_edits, parse

RAIL = """<nav class="plan-nav">
<ul>
  <li><a href="#files"><svg viewBox="0 0 16 16"></svg> Files</a></li>
  <li><a href="#verification"><svg viewBox="0 0 16 16"></svg> Verification</a></li>
</ul>
<details><summary>2 steps</summary><ol>
  <li><a class="to done" href="#step1"><div>✓</div><span>Add it</span><small>step 1 of 2, done</small></a></li>
  <li><a class="to" href="#step2"><div>2</div><span>Call it</span><small>step 2 of 2</small></a></li>
</ol></details></nav>"""
PLAIN = '<nav><a href="#step1">01. Add it</a>\n<a href="#step2">02. Call it from the order page</a></nav>'
NEW_STEP = ("insert_after", "A unit test passes.", "2. Lock 3 of 4 `rows` & <go>\n   Why: Two agents.")


def edited(nav, *edits):
    page = re.sub("<nav.*</nav>", nav, (Path(__file__).parent / "plan.html").read_text(encoding="utf-8"))
    return apply_edits(parse(page, "plan.html"), [Edit(*edit) for edit in edits]).text


def contents(page):
    """Each link's words, once it is sure that the link leads somewhere."""
    links = re.findall(r'<a[^>]* href="#(.*?)">(.*?)</a>', page[: page.index("</nav>")])
    assert all(page.count(f' id="{key}"') == 1 for key, _ in links)
    return [" ".join(re.sub("<.*?>", " ", words).split()) for _, words in links]


def test_a_new_step_is_listed_like_its_neighbours_and_all_are_counted_anew():
    page = edited(RAIL, NEW_STEP)
    assert contents(page)[2:] == [
        "✓ Add it step 1 of 3, done",
        "2 Lock 3 of 4 rows &amp; &lt;go&gt; step 2 of 3",
        "3 Call it step 3 of 3",
    ]
    assert '\n  <li><a class="to" href="#step3"><div>2</div><span>Lock 3 of 4 <code>rows</code>' in page
    assert "<summary>3 steps</summary>" in page


@pytest.mark.parametrize(
    ("edit", "links"),
    [
        (("insert_after", "## Steps", "1. Plan"), ["01. Plan", "02. Add it", "03. Call it from the order page"]),
        (("insert_after", "The total drops.", "Mail"), ["01. Add it", "02. Call it from the order page", "03. Mail"]),
        (("replace", "1. Add the ... A unit test passes.", ""), ["01. Call it from the order page"]),
        (("replace", "the order page", "the cart"), ["01. Add it", "02. Call it from the cart"]),
        (("replace", "Add the refund function", "Write it"), ["01. Add it", "02. Call it from the order page"]),
        (("insert_after", "## Verification", "## Risks\nFew."), ["01. Add it", "02. Call it from the order page"]),
    ],
)
def test_the_contents_follow_the_steps(edit, links):
    assert contents(edited(PLAIN, edit)) == links


def test_a_new_section_is_listed_where_its_siblings_are():
    page = edited(RAIL, ("insert_after", "## Verification", "## Risks\nFew."))
    assert contents(page)[:3] == ["Files", "Verification", "Risks"] and page.count('viewBox="0 0 16 16"') == 3


def test_contents_that_list_no_steps_stay_as_they_are():
    nav = '<nav><a href="#steps">2 steps</a> <a href="#gone">Old</a></nav>'
    assert nav in edited(nav, NEW_STEP)


def test_a_new_section_takes_no_box_or_picture_from_its_neighbour():
    page = '<section class="s"><h2>One</h2><div class="box"><ul><li>a</li></ul></div><img src="one.png"></section>'
    new = apply_edits(parse(page, "plan.html"), [Edit("insert_after", "One", "## Two\nText.")]).text
    assert new == f'{page}<section class="s"><h2>Two</h2><p>Text.</p></section>'


def test_a_new_step_keeps_its_block_of_code():
    step = "3. Migrate\n   Verify: Run\n   ```sh\n   make db\n   test 1 < 2\n   ```"
    assert "Run <pre><code>make db\ntest 1 &lt; 2</code></pre>" in edited(PLAIN, ("insert_after", "total drops.", step))
