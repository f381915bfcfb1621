"""What the HTML report holds. How it behaves is in test_browser.py."""

import re
from html import unescape

import pytest
from render import records
from render.records import NAME, busy, call, claim, finding, in_plan, said

from planproof.render.gallery import render_gallery
from planproof.render.html.charts import findings_by_round, timeline
from planproof.render.report import render_report
from planproof.render.summary import render_markdown
from planproof.review.model import Evidence
from planproof.review.result import FileVersions, PlanEntry


def with_plan(text, name=NAME, **changes):
    files = [FileVersions(name=name, original=text, final=text)]
    return busy(**{"files": files, "claims": [], "edits": [], **changes})


def beside(html, id):
    """The text of the passage in whose margin a finding stands."""
    row = html[: html.index(f'id="finding-{id}"')].rpartition('<div class="row">')[2]
    return unescape(re.sub("<[^>]*>", "", row.partition('<div class="margin">')[0])).strip()


def test_each_claim_is_marked_with_its_verdict():
    marks = re.findall(r'<span class="claim (\w+)" title="[^"]*">([^<]*)', render_report(busy()))
    assert marks == [
        ("confirmed", "library/loans.py"),
        ("planned", "library/renewals.py"),
        ("refuted", "library/desk.py"),
        ("unverifiable", "notify()"),
        ("confirmed", "the notes"),
    ]


def test_marks_keep_their_place_after_wide_characters_escapes_and_crlf():
    plan = "# 续借\r\n\r\n图书 &amp; a\\_b 😀\r\nin `a.py` and b.py.\r\n"
    claims = [claim("a.py", "confirmed", plan), claim("b.py", "planned", plan)]
    assert re.findall(r'title="\w+">([^<]*)', render_report(with_plan(plan, claims=claims))) == ["a.py", "b.py"]


def test_a_finding_stands_beside_its_passage_or_the_text_that_mended_it():
    html = render_report(busy())
    assert beside(html, "R2").startswith("Move the due date forward")
    assert beside(html, "R1").startswith(records.NEW)
    assert '<ol><li value="2">' in html  # the list goes on counting after the break


def test_a_finding_whose_passage_is_gone_falls_back_on_its_section():
    gone = finding("R1", "Gone", evidence=[in_plan("no longer there")], section="Testing")
    assert beside(render_report(busy(findings=[gone], edits=[], disputes=[])), "R1").startswith("Testing")


@pytest.mark.parametrize("plan", ["", "<!-- how often -->", "- " * 300 + "how often", "| a |\n|---|\n", "#\n\n- \n"])
@pytest.mark.parametrize("mode", ["plan", "code", "code-vs-plan"])
def test_every_finding_is_shown_once_whatever_the_plan(plan, mode):
    ids = re.findall(r'id="finding-(\w+)"', render_report(with_plan(plan, mode=mode)))
    assert sorted(ids) == ["R1", "R2", "R3", "R4", "S1"]


def test_an_html_plan_is_shown_as_its_text():
    plan = """<!doctype html><style>.mine{color:red}</style><script>theirs()</script><nav>Jump</nav>
    <main><h1 class="mine">Renew</h1>
    <ol><li>Read <code>a.py</code></li><li>Move the due date forward</li></ol></main>"""
    record = with_plan(
        plan, "plan.html", claims=[claim("a.py", "confirmed", plan).model_copy(update={"plan": "plan.html"})]
    )
    record.result.findings[1].evidence[1].plan = "plan.html"
    html = render_report(record)
    assert not re.search(r'\.mine|"mine"|theirs|Jump', html)
    assert '<code><span class="claim confirmed" title="confirmed">a.py</span></code>' in html
    assert beside(html, "R2").startswith("Move the due date forward")
    assert '<li value="2">' in html


def test_an_edit_is_tied_to_its_finding_both_ways():
    html = render_report(busy())
    edit = html.partition('id="edit-1"')[2].partition("</pre>")[0]
    assert 'href="#finding-R1"' in edit and "<b>once by hand.</b>" in edit
    assert 'href="#edit-1"' in html.partition('id="finding-R1"')[2].partition("</details>")[0]


@pytest.mark.parametrize(
    ("state", "headline"),
    [
        ({"exit_code": 0}, "Ready to build <"),
        ({"exit_code": 0, "mode": "code"}, "Ready to merge <"),
        ({"exit_code": 1, "unapplied": True}, "Ready to build once the edits are applied"),
        ({"exit_code": 1}, "Approved in this run, but not as your files stand"),
    ],
)
def test_an_approval_says_whether_it_covers_the_users_file(state, headline):
    assert f'<p class="headline">{headline}' in render_report(busy(outcome="approved", **state))


def test_the_chart_counts_open_and_closed_findings_in_each_round():
    rows = [(label, {bar.kind: bar.number for bar in bars}) for label, bars in findings_by_round(busy())]
    assert rows == [
        ("Round 1", {"blocking": 1, "important": 1, "nit": 1, "suggestion": 1}),
        ("Round 2", {"blocking": 1, "suggestion": 1, "closed": 2}),
    ]


def test_a_days_rest_does_not_flatten_the_timeline():
    first, parallel, _, next_day = (bar for _, bar in timeline(busy().calls))
    assert first.x == parallel.x == 0
    assert next_day.width == first.width > 15
    assert next_day.x + next_day.width <= 100


@pytest.mark.parametrize("render", [render_report, render_markdown])
def test_no_absolute_path_leaves_the_machine(render, scratch_home):
    root, outside = "/srv/secret r&d/repo", "/mnt/secret/plans/renew.md"
    agent = "cmd:/opt/secret/bin/python '/var/secret dir/agent.py' --key secret"
    plan = f"# Renew\n\nSee `{root}/library/loans.py`, {scratch_home}/notes.txt and the route /api/loans."
    record = with_plan(
        plan,
        outside,
        targets=[outside],
        hidden_paths=[root, "/data/secret/run", str(scratch_home)],
        findings=[finding("R1", f"In {root}/a.py", evidence=[Evidence(plan=outside, quote="See", source="plan")])],
        next=["planproof resume x --repo '../secret dir' --accept"],
        planner=agent,
        reviewers=[agent],
        message=f"{agent} failed: see /usr/secret/lib/x.py and /data/secret/run/log",
        calls=[call("review", 1, 0, agent=agent, error='File "/tmp/secret/x.py", line 3')],
    )
    text = render(record)
    assert "secret" not in text and str(scratch_home) not in text
    assert "cmd:python agent.py failed: see x.py" in text
    if render is render_report:
        assert "<code>library/loans.py</code>, ~/notes.txt and the route /api/loans." in text


def test_the_gallery_links_only_to_files_near_it():
    reports = ["javascript:alert(1)", "//example.invalid/a", "/home/a/report.html", "runs/a b/report.html"]
    entries = [PlanEntry(name="/home/a/x.md", title="X", badge="approved", report=report) for report in reports]
    html = render_gallery("/home/a/shop", entries)
    assert re.findall('href="([^"]*)"', html) == ["javascript%3Aalert%281%29", "runs/a%20b/report.html"]
    assert "/home/a" not in html


def large(steps=1000, findings=200):
    """A plan of 300 KB with three claims in each step, and long findings that each led to an edit."""
    filler = "Keep the old behaviour for a reader who has no card yet, and tell the desk what was done. "
    lines = [f"- Step {n}: change `lib/m{n}.py`, `tests/t{n}.py` and `call_{n}`. {filler * 3}\n" for n in range(steps)]
    final = "".join(lines)
    claims = [
        records.Fact(
            plan=NAME,
            line=1,
            start=m.start(1),
            end=m.end(1),
            text=m[1],
            kind="path",
            verdict="confirmed",
            evidence=f"{m[1]} is there",
        )
        for m in re.finditer("`([^`]+)`", final)
    ]
    code = records.CODE.model_copy(update={"context": ["    total = sum(loan.fine for loan in reader.loans)"] * 9})
    history = [said(1, "planner", "accepted", filler * 2), said(2, "risk", "resolved", filler * 2)]
    found, edits = [], []
    for number, n in enumerate(range(0, steps, steps // findings), 1):
        new, id = lines[n].strip(), f"R{number}"
        old = new.replace("Keep", "Drop")
        lines[n] = f"{old}\n"
        evidence = [in_plan(f"Step {n}: change"), code, code]
        found.append(
            finding(
                id, filler, status="resolved", evidence=evidence, later=history, reason=filler * 6, change=filler * 3
            )
        )
        changed = {"number": number, "fixes": [id], "old": old, "new": new, "text": new, "line": n + 1}
        edits.append(busy().result.edits[0].model_copy(update=changed))
    files = [FileVersions(name=NAME, original="".join(lines), final=final)]
    return busy(files=files, claims=claims, findings=found, edits=edits, disputes=[])


def test_a_300_kb_plan_with_200_findings_stays_under_3_mb():
    record = large()
    html = render_report(record)
    assert len(record.files[0].final) > 300_000
    assert html.count('<div class="margin">') == html.count('id="finding-') == 200
    assert len(html.encode()) < 3_000_000
