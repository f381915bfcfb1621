"""A run for other programs: review-loop JSON, annotations, and Markdown for a pull request."""

import json
import re

from markdown_it import MarkdownIt
from render import records
from render.records import busy, crowded, finding, in_plan, tainted

from planproof.render.findings import annotations
from planproof.render.review_loop import render_review_loop
from planproof.render.summary import render_markdown
from planproof.review.model import ChangedFile, Evidence

REVIEWER = "round approved requiresHumanInput blockingIssues importantIssues nitpicks optionalSuggestions"
REVIEWER += " questionsForHuman summary"
PLANNER = "round acceptedFindings partiallyAcceptedFindings rejectedFindings acceptedSuggestions rejectedSuggestions"
PLANNER += " recordedSuggestions questionsForHuman updatedPlan validationNotes readyForReview"
END = "finalVerdict roundsCompleted summary majorIssuesResolved rejectedFindings suggestionsHandled remainingFindings"
END += " humanQuestionsAsked freshFinalReview finalPlan"


def loop(record):
    return [json.loads(line) for line in render_review_loop(record).split("\n")]


def test_review_loop_has_a_line_for_each_phase_with_exactly_its_keys():
    first, planner, second, end = lines = loop(busy())
    assert [" ".join(line) for line in lines] == [REVIEWER, PLANNER, REVIEWER, END]
    assert " ".join(first["blockingIssues"][0]) == "id title severity evidence reason suggestedPlanChange status"
    assert " ".join(planner["validationNotes"][0]) == "id decision evidence reason planChange"
    assert end["freshFinalReview"] == {"performed": False, "result": "not_performed", "issues": []}
    assert None not in [value for line in lines for value in line.values()]
    assert [issue["status"] for issue in first["importantIssues"] + second["importantIssues"]] == ["new", "resolved"]
    assert (planner["acceptedFindings"], planner["rejectedFindings"]) == (["R1"], ["R2"])
    assert planner["recordedSuggestions"] == ["S1"]
    assert planner["updatedPlan"] == end["finalPlan"] == records.FINAL
    assert (second["approved"], second["requiresHumanInput"], end["finalVerdict"]) == (False, True, "needs_input")


def test_review_loop_approves_only_a_clean_round_that_every_lens_answered():
    record = busy(stop="clean")
    record.phases[-1].gating = 0
    assert loop(record)[2]["approved"]
    record.phases[-1].reviews[0].error = "It ran out of time."
    assert not loop(record)[2]["approved"]


def test_review_loop_shows_a_finding_at_the_severity_that_it_had_then():
    record = busy()
    dict(record.phases[1].entries)["R3"].severity = "important"
    assert [issue["id"] for issue in loop(record)[0]["importantIssues"]] == ["R1", "R3"]


def places(record):
    return {note.title[:2]: (note.path, note.line, note.level) for note in annotations(record)}


def test_a_plan_review_annotates_the_plan():
    assert places(busy()) == {
        "R2": (records.NAME, 6, "error"),
        "R4": (records.NAME, 1, "note"),
        "R3": (records.NAME, 12, "note"),
        "S1": (records.NAME, 1, "note"),
    }


def test_a_fix_that_was_not_written_is_still_annotated():
    assert places(busy(unapplied=True))["R1"] == (records.NAME, 16, "warning")


def test_an_annotation_follows_its_passage_once_the_revision_is_written():
    record = busy()
    record.files[0].final = "Two more\n\n" + records.FINAL
    assert [places(records.vary(record, written=written))["R2"][1] for written in (False, True)] == [6, 8]


def test_a_code_review_annotates_the_changed_code():
    changed = Evidence(path="library/renewals.py", line=4, quote="x", source="code")
    findings = [
        finding("R1", "In code", evidence=[in_plan("Move"), records.CODE, changed]),
        finding("F1", "Promised and missing", "important", evidence=[in_plan("Move")]),
    ]
    changes = [ChangedFile(path=changed.path, status="added", digest="0")]
    assert places(busy(mode="code-vs-plan", findings=findings, changes=changes)) == {
        "R1": ("library/renewals.py", 4, "error"),
        "F1": (records.NAME, 6, "warning"),
    }


def test_the_short_form_answers_first():
    text = render_markdown(crowded())
    assert text.startswith("## planproof: Needs your decision\n")
    assert "- **R2** A loan can be renewed for ever (blocking, open)\n" in text
    assert "| Tell the desk | missing | desk.py |" in text
    assert "cost unknown" in text


def test_text_stays_text_in_a_pull_request():
    markup = " <img src=x> ![a](b) [c](d) @team #12 www.example.invalid a|b `x|y` ``` \\`<b>` *e*\n\n# Big\n<!-- "
    parser = MarkdownIt("commonmark").enable("table")
    html, tame = (parser.render(render_markdown(tainted(text))) for text in (markup, " x"))
    outside_code = re.sub(r"<code>.*?</code>", "", html)
    assert re.findall("<[^>]*>", outside_code) == re.findall("<[^>]*>", re.sub(r"<code>.*?</code>", "", tame))
    assert "&lt;img src=x&gt; ![a](b) [c](d)" in html
    assert not re.search("@team|#12|www", outside_code)
