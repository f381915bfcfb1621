"""`plan`, and the rest of the preset `harden`."""

import pytest
from support.desk import ending, in_plan, statuses
from support.scripted import (
    CODE,
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    STEP,
    clean,
    edit,
    finding,
    fixed_once,
    question,
    review,
    revision,
    when,
)

from planproof import PlanproofError, resume

FALSE_PLAN = PLAN.replace("library/loans.py", "library/core/loans.py")
DRAFTS = [when("draft", {"markdown": PLAN}), when("judge", {"markdown": PLAN})]
QUIET = [when("clarify", {"questions": []}), when("verify", {"claims": []})]
OUT = "docs/plans/let-readers-renew-loan.md"


def test_three_leanings_a_judge_and_two_clean_rounds(desk):
    desk.play(when("draft", {"markdown": FALSE_PLAN}, lens="minimal"), *DRAFTS, *QUIET, *clean())
    result = desk.draft()
    assert (result.exit_code, result.rounds, desk.project.read(OUT)) == (0, 2, PLAN)
    assert len({request["prompt"] for request in desk.requests("draft")}) == 3
    assert "Its fact check refutes:\n- line 7, library/core/loans.py" in desk.prompt("judge")
    assert len(desk.requests()) == 8


def test_the_request_goes_on_with_the_chosen_reading_first(desk):
    desk.play(when("clarify", {"questions": [question()]}), *DRAFTS, *QUIET, *clean())
    assert (desk.draft(planners=1).outcome, len(desk.requests())) == ("needs_input", 1)
    assert resume(answers={"Q1": "2"}).outcome == "approved"
    assert "<request>\nYes, after a fine\n\nLet readers" in desk.prompt("draft")
    assert not desk.requests("judge")


def test_a_lost_planner_is_reported_and_a_lost_judge_leaves_the_truest_draft(desk):
    lost = [when("draft", lens="risk-first", exit=1), when("judge", exit=1)]
    desk.play(when("draft", {"markdown": FALSE_PLAN}, lens="minimal"), *lost, *DRAFTS, *QUIET, *clean())
    result = desk.draft()
    assert (result.outcome, desk.project.read(OUT)) == ("approved", PLAN)
    assert [note.split()[1] for note in result.notes] == ["risk-first", "judge"]


def test_a_draft_is_written_whatever_the_outcome_and_never_over_a_file(desk):
    desk.project.write(OUT, "mine")
    desk.play(*DRAFTS, *QUIET, when("review", exit=1))
    assert desk.draft().outcome == "failed"
    second = OUT.replace(".md", "-2.md")
    assert (desk.project.read(OUT), desk.project.read(second)) == ("mine", PLAN)
    desk.play(*QUIET, *fixed_once())
    assert (resume().exit_code, desk.project.read(second)) == (0, MENDED_PLAN)


@pytest.mark.parametrize(("request_", "settings"), [("  ", {}), ("missing.md", {}), ("Renew", {"out": PLAN_NAME})])
def test_a_bad_request_costs_nothing(desk, request_, settings):
    with pytest.raises(PlanproofError):
        desk.draft(request_, **settings)
    assert not desk.requests()


def test_a_request_may_be_a_file(desk):
    desk.project.write("wish.txt", "Renewals by post, please")
    desk.play(*DRAFTS, *QUIET, *clean())
    desk.draft("wish.txt", out="new.md", clarify=False, planners=4)
    assert ["Renewals by post" in request["prompt"] for request in desk.requests("draft")] == [True] * 4


def test_the_verifiers_word_counts_only_with_true_evidence(desk):
    claims = [
        {"claim": STEP, "verdict": "refuted", "correction": "It is computed.", "evidence": [CODE]},
        {"claim": "Nothing calls due_date", "verdict": "refuted", "evidence": [{**CODE, "quote": "invented line"}]},
        {"claim": "Loans last 21 days", "verdict": "confirmed", "evidence": []},
    ]
    desk.play(when("verify", {"claims": claims}), when("revise", revision(R1="rejected")), *clean())
    result = desk.review(preset="harden", rounds=1)
    assert [(each.severity, each.lenses) for each in result.findings] == [("blocking", ["verifier"])]
    assert [each.verdict for each in desk.record().claims if each.kind == "verifier"] == [
        "refuted",
        "unverifiable",
        "unverifiable",
    ]


def test_a_confirming_round_counts_only_serious_faults_and_not_toward_the_cap(desk):
    nit = finding("The step is vague", "nit", [in_plan(STEP)])
    desk.play(*QUIET, when("review", review(nit), round=3), *fixed_once())
    result = desk.review(preset="harden", rounds=2)
    assert (result.outcome, result.rounds, statuses(result)) == ("approved", 3, {"R1": "resolved", "R2": "recorded"})


def test_the_last_review_is_answered_and_that_is_no_approval(desk):
    desk.play(*QUIET, *fixed_once())
    assert ending(desk.review(preset="harden", rounds=1)) == ("unverified", "round_cap", 1)


@pytest.mark.parametrize(
    ("second", "stop"), [("Try it twice by eye.", "stalled"), ("Replay a whole year of loans." * 3, "round_cap")]
)
def test_two_tiny_revisions_with_the_same_finding_open_are_a_stall(desk, second, stop):
    desk.project.write(PLAN_NAME, PLAN + "\n## Notes\n" + "Readers have asked for this. " * 40)
    desk.play(
        *QUIET,
        when("review", review(finding()), round=1),
        when("revise", revision(edit(text="Try it twice by hand.")), round=1),
        when("revise", revision(edit("Try it twice by hand.", second)), round=2),
        when("revise", revision(R1="rejected")),
        when("review", review(R1="reasserted")),
    )
    assert desk.review(preset="harden").stop == stop
