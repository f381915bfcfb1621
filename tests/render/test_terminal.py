"""A run as text for a terminal or a pipe."""

import re

import pytest
from render import records
from render.records import busy, crowded, finding, said, tainted
from rich.cells import cell_len

from planproof.render.synthesis import synthesis
from planproof.render.terminal import render_diff, render_disputes, render_result, render_runs, render_status
from planproof.review.model import Entry, LensReview, Usage
from planproof.review.result import Phase

CLOSINGS = ("summary", "synthesis", "story", "verbatim", "sides", "rounds")
CONTROLS = "\x1b[2J\x1b]0;title\x07\r\x08\x9b\u202e\nVERDICT: APPROVED\n"


def section(text, heading):
    """What stands under a heading, on one line."""
    return " ".join(re.search(rf"^{re.escape(heading)}.*\n((?:(?: .*)?\n)*)", text, re.M)[1].split())


@pytest.mark.parametrize("closing", CLOSINGS)
def test_every_telling_shows_what_is_left_to_do(closing):
    text = render_result(crowded(closing=closing))
    assert text.endswith("\nVERDICT: NEEDS_INPUT")
    assert "library/loans.py:9 | return today > due_date(loan)" in section(text, "Open (1)")
    assert "Fix: The fix for R2." in section(text, "Open (1)")
    assert "fines.py (the quote is not there)" in section(text, "Unsupported")
    assert "1. No (recommended) 2. Yes" in section(text, "Question Q2")
    assert "prompt tasks/1/prompt.md reply tasks/1/reply.json" in section(text, "Tasks")
    assert "Tell the desk missing Lacks desk.py." in section(text, "Steps of the plan")
    assert "library/desk.py no such file Correction: desk.py" in section(text, "Warnings")
    assert section(text, "Not checked") == "- 1 claim could not be settled."
    assert "  Next: planproof resume --rule R2=planner\n" in text


@pytest.mark.parametrize("closing", CLOSINGS)
@pytest.mark.parametrize("filler", [" word" * 40, "续借图书" * 40])
def test_only_what_is_to_be_copied_passes_80_columns(closing, filler):
    lines = render_result(tainted(filler, closing=closing)).split("\n")
    copied = ("Run ", "Report ", "Next: ", "prompt ", "reply ")
    assert [line for line in lines if cell_len(line) > 80 and not line.lstrip().startswith(copied)] == []


@pytest.mark.parametrize("closing", CLOSINGS)
def test_no_control_character_or_second_verdict_gets_through(closing):
    record = tainted(CONTROLS, closing=closing)
    views = [render(record) for render in (render_result, render_status, render_diff)]
    views += [render_disputes(record.result), render_diff(record.result.edits[0])]
    views.append(render_runs([records.summary(title=CONTROLS)]))
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]", "".join(views))
    assert re.findall("^VERDICT.*", views[0], re.M) == ["VERDICT: NEEDS_INPUT"]


def test_colour_adds_nothing_but_colour():
    coloured = render_result(crowded(), color=True)
    assert "\x1b[" in coloured
    bare = re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert bare.split() == render_result(crowded()).split()


def test_each_round_says_what_was_fixed_or_skipped_and_why():
    text = render_result(busy())
    assert "R1 fixed: The last day has no test Both days matter." in section(text, "Round 1")
    assert "R2 skipped: A loan can be renewed for ever The desk sets no limit." in section(text, "Round 1")
    assert "R1 confirmed" in section(text, "Round 2")


def test_what_an_earlier_run_did_is_not_told_as_this_runs_work():
    earlier = [said(0, "planner", "rejected", "Long ago."), said(0, "user", "dismissed", "Not needed.")]
    text = render_result(busy(findings=[finding("R1", "Old", status="dismissed", later=earlier)], edits=[]))
    assert "Long ago." not in text
    assert "The user dismissed it: Not needed." in section(text, "What the user decided")


def test_an_accepted_finding_whose_edit_was_refused_is_not_called_fixed():
    assert "R1 accepted, with no edit applied" in section(render_result(busy(edits=[])), "Round 1")


@pytest.mark.parametrize(
    ("usage", "line"),
    [
        (Usage(calls=2, seconds=75), "2 calls, 1 min 15 s, cost unknown"),
        (Usage(calls=1, seconds=3, cost_usd=0.001), "1 call, 3.0 s, cost under $0.01"),
        (Usage(calls=1, seconds=12, cost_usd=0), "1 call, 12 s, cost $0.00"),
        (Usage(), "no model calls, no cost"),
    ],
)
def test_unknown_cost_is_not_shown_as_free(usage, line):
    assert f"\nSpent   {line}\n" in render_result(busy(usage=usage))


def test_an_adversarial_reviewer_is_quoted_uncut():
    reason = "First this.\nThen " + "and so on " * 200 + "to the very end."
    findings = [finding("R1", "Open", reason=reason), finding("R2", "Closed", status="resolved", reason=reason)]
    assert render_result(busy(findings=findings, closing="verbatim")).count("end.") == 2
    assert "end." not in render_result(busy(findings=findings))


def test_the_story_tells_of_the_cold_read_and_ends_with_the_plan():
    cold = Phase(
        kind="fresh",
        round=2,
        reviews=[LensReview(lens="fresh", agent="codex", summary="It reads well.")],
        entries=[("R3", Entry(round=2, by="fresh", action="raised"))],
    )
    text = render_result(busy(closing="story", phases=[*busy().phases, cold]))
    assert f"The planner accepted it: Both days matter. Edit 1: {records.NEW}" in section(text, "Serious findings")
    assert "left it on record: Another time." in section(text, "Suggestions")
    assert "Round 1: The desk sets no limit." in section(text, "Turned down")
    assert "For how long? Answer: Two weeks" in section(text, "What the user decided")
    assert re.search("It reads well. R3", section(text, "The cold read"))
    assert re.findall(r"[RS]\d", section(text, "What remains")) == ["R2", "R4", "R3", "S1"]
    assert records.NEW in section(text, "The plan")


def test_each_side_is_labelled_and_strengths_are_named():
    text = render_result(busy(closing="sides"))
    assert "Strength Small steps." in section(text, "Round 1, reviewer: codex")
    assert "The desk sets no limit." in section(text, "Round 1, planner: claude")


def test_hardening_gives_each_rounds_figures_the_stop_and_the_nits():
    text = render_result(busy(closing="rounds"))
    assert "1 1 2 blocking, 1 important, 1 nit, 1 suggestion 12.5% 2 0 none none" in section(text, "Rounds")
    assert section(text, "Why it stopped") == "- The planner and the reviewer cannot agree."
    assert section(text, "Open nits").startswith("R3")


def test_the_synthesis_has_every_part():
    challenged = finding("R5", "Doubted", status="withdrawn", later=[said(1, "testability", "refuted", "Not so.")])
    parts = dict(synthesis(busy(findings=[*busy().result.findings, challenged])))
    assert [*parts] == ["Summary", "Findings by lens", "Agreements", "Conflicts", "Highest risks", "Edits"]
    assert [line[:2] for line in parts["Agreements"]] == ["R2"]
    assert [line[:2] for line in parts["Highest risks"]] == ["R2", "R1"]
    assert "The testability reviewer refuted it: Not so." in parts["Conflicts"][1]
    assert parts["Edits"] == [f"{records.NAME}:16 | replace (R1) | {records.NEW}"]


def test_a_dispute_stands_side_by_side_with_what_is_agreed():
    text = render_disputes(busy().result)
    assert re.search(r"Position +Cap the renewals at two\. +Leave it open\.", text)
    assert re.search(r"Conceded +Staff may override it\. +nothing", text)
    assert "rounds 1 and 2; library/loans.py" in text
    assert re.search("R1.*Sections: Testing", section(text + "\n", "Agreed"))


def test_status_names_agreed_and_disputed_sections():
    text = render_status(busy())
    assert (section(text, "Agreed sections"), section(text, "Disputed sections")) == ("- Testing", "- Steps (R2)")


def test_the_diff_is_one_that_git_applies(project):
    record = busy()
    record.files[0].final = "First.\n" + records.FINAL.replace("| `renewed` | how often |\n", "")
    project.commit({records.NAME: records.ORIGINAL})
    project.git("apply", "-p0", project.write("change.diff", render_diff(record) + "\n"))
    assert project.read(records.NAME) == record.files[0].final


def test_the_list_of_runs_fits_80_columns():
    lines = render_runs([records.summary(12, title="A long title " * 20, outcome="needs_input", open=2)]).split("\n")
    assert re.fullmatch(r"12  A long title.*needs_input +2 +2026-03-0\d \d\d:\d\d", lines[1])
    assert lines[3].strip() == "planner: claude; reviewer: codex"
    assert max(map(len, lines)) <= 80
