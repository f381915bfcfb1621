"""The report and the gallery in the real Chromium."""

import pytest
from render import records
from render.records import busy, crowded, tainted
from support.browser import Visit, chromium

from planproof.render.gallery import render_gallery
from planproof.render.report import render_report
from planproof.review.result import FileVersions, PlanEntry

MARKUP = (
    """'"></title></style></pre></script><script>window.ran = 1</script><img src="x.png" onerror="window.ran = 1">"""
    """ <link rel="stylesheet" href="x.css"><iframe src="x.html"></iframe><style>main{display:none}</style>"""
    """ ![a](x.png) [b](javascript:window.ran=1) `<b onclick="window.ran = 1">` {{ 7 * 7 }}"""
)
OPEN_ALL = "document.querySelectorAll('details').forEach(details => details.open = true)"
PAGES = {
    "plan": lambda: render_report(crowded(closing="rounds")),
    "code": lambda: render_report(busy(mode="code-vs-plan", outcome="revise", closing="verbatim")),
    "approved": lambda: render_report(busy(outcome="approved", findings=[], questions=[], disputes=[], edits=[])),
    "unverified": lambda: render_report(busy(outcome="unverified", files=[], findings=[], edits=[])),
    "gallery": lambda: render_gallery("library", records.gallery_entries()),
}


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    def opened(html, **options):
        path = tmp_path / "page.html"
        path.write_text(html, encoding="utf-8")
        return Visit(browser, path, **options)

    return opened


def tab_to(page, selector):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"the keyboard never reached {selector}")


def shown(page):
    return sorted(page.locator(".finding:visible .id").all_inner_texts())


def test_the_filters_work_by_keyboard(visit):
    with visit(render_report(busy())) as opened:
        page = opened.page
        tab_to(page, "[name=severity]")
        page.keyboard.press("ArrowDown")
        assert shown(page) == ["R2", "R4"]
        tab_to(page, "[name=status]")
        page.keyboard.press("ArrowDown")
        assert (shown(page), page.get_by_role("status").inner_text()) == (["R2"], "1 of 5 shown")
        for key in ("Home", "Shift+Tab", "Home", "Tab", "Tab", "ArrowDown"):
            page.keyboard.press(key)
        assert shown(page) == ["R2", "R3"]  # the lens `correctness`

        tab_to(page, "[name=passages]")
        page.keyboard.press("Space")
        assert "Move the due date" in page.inner_text(".sheet") and "make test" not in page.inner_text(".sheet")

        tab_to(page, "#finding-R2 summary")
        assert not page.is_visible("#finding-R2 mark")
        page.keyboard.press("Enter")
        assert page.inner_text("#finding-R2 mark").strip() == "return today > due_date(loan)"
        told = page.inner_text("#finding-R2")
        for part in ("def is_overdue", "risk, correctness", "The desk sets no limit.", "held to it: It must."):
            assert part in told
        assert opened.errors == []


def test_a_link_opens_its_finding_even_when_a_filter_hides_it(visit):
    with visit(render_report(busy())) as opened:
        opened.page.select_option("[name=severity]", "nit")
        opened.page.click(".overview a[href='#finding-R2'] >> nth=0")
        assert opened.page.is_visible("#finding-R2 mark")


def test_the_gallery_is_searched_and_filtered_by_keyboard(visit):
    with visit(PAGES["gallery"]()) as opened:
        page, titles = opened.page, opened.page.locator("h2:visible").all_inner_texts
        tab_to(page, "[name=words]")
        page.keyboard.type("BOOK a")
        assert titles() == ["Renew a loan", "Hold a book"]
        tab_to(page, "[name=badge]")
        page.keyboard.type("stale")
        assert titles() == ["Hold a book"]


VIEWS = [(name, *view) for name in PAGES for view in (("light", 1280), ("dark", 320))]


@pytest.mark.parametrize(("name", "scheme", "width"), [*VIEWS, ("plan", "dark", 1280)])
def test_axe_finds_nothing_and_the_page_fits(visit, name, scheme, width):
    with visit(PAGES[name](), color_scheme=scheme, width=width) as opened:
        opened.page.evaluate(OPEN_ALL)
        assert opened.violations() == []
        assert opened.page.evaluate("document.documentElement.scrollWidth") <= width
        red = opened.page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")
        assert (int(red) < 128) == (scheme == "dark")
        assert (opened.requests, opened.errors) == ([], [])


def test_long_words_do_not_widen_a_phone(visit):
    with visit(render_report(tainted("w" * 200, closing="rounds")), width=320) as opened:
        opened.page.evaluate(OPEN_ALL)
        assert opened.page.evaluate("document.documentElement.scrollWidth") <= 320


def hostile_pages():
    html = f"<!doctype html><main><h1>Plan</h1><p>&lt;img src=x.png&gt; {MARKUP}</p></main>"
    entry = PlanEntry(name=MARKUP, title=MARKUP, goal=MARKUP, badge="stale", report=MARKUP)
    return {
        "markdown": lambda: render_report(tainted(MARKUP, closing="sides")),
        "html": lambda: render_report(tainted(MARKUP, files=[FileVersions(name="plan", original="", final=html)])),
        "gallery": lambda: render_gallery(MARKUP, [entry]),
    }


@pytest.mark.parametrize("name", hostile_pages())
def test_markup_neither_runs_nor_loads_even_without_the_policy(visit, name):
    with visit(hostile_pages()[name](), bypass_csp=True) as opened:
        page = opened.page
        page.evaluate(OPEN_ALL)
        assert page.evaluate("window.ran") is None
        assert (opened.requests, opened.errors, opened.dialogs) == ([], [], [])
        assert page.locator("img, iframe, link, [onclick], [onerror], [href^='javascript']").count() == 0
        assert page.locator("script").count() == page.locator("style").count() == 1
        assert "<script>window.ran = 1</script>" in page.inner_text("main")


def test_the_policy_stops_markup_that_did_get_in(visit):
    with visit(render_report(busy()).replace("<h1", f"{MARKUP}<h1")) as opened:
        assert opened.page.locator("img").count() == 1
        assert opened.page.evaluate("window.ran") is None
        assert opened.page.is_visible("main") and opened.requests == []


def test_it_reads_and_prints_without_javascript(visit):
    with visit(render_report(crowded()), java_script_enabled=False) as opened:
        page = opened.page
        assert len(shown(page)) == 5 and not page.is_visible(".filters")
        page.click("#finding-R2 summary")
        assert page.is_visible("#finding-R2 mark") and not page.is_visible("#edit-1")
        page.emulate_media(media="print")
        assert "Both days matter." in page.inner_text("#finding-R1")
        assert "Edit 1" in page.inner_text("#changes")


def test_the_first_screen_answers(visit):
    with visit(render_report(busy()), height=800) as opened:
        words = ("Needs your decision", "May a late loan", "renewed for ever", "could not be settled", "1 min 15 s")
        for text in (*words, "Unknown"):
            box = opened.page.get_by_text(text).first.bounding_box()
            assert box["y"] + box["height"] <= 800, text


def test_a_finding_is_level_with_its_passage(visit):
    with visit(render_report(busy())) as opened:
        passage = opened.page.locator(".flagged-open").first.bounding_box()
        card = opened.page.locator("#finding-R2").bounding_box()
        assert abs(card["y"] - passage["y"]) < 20 and card["x"] > passage["x"] + passage["width"]
