import pytest
from support.desk import ending, in_plan, statuses
from support.scripted import (
    ANCHOR,
    CODE,
    MENDED,
    PLAN,
    PLAN_NAME,
    STEP,
    ScriptedAgent,
    edit,
    finding,
    fixed_once,
    review,
    revision,
    when,
)

import planproof

OTHER_CODE = {"path": "library/loans.py", "line": 1, "quote": "LOAN_DAYS = 21"}
RAISED = fixed_once()[:2]
FALSE_PLAN = PLAN.replace("library/loans.py", "library/core/loans.py")


def test_ids_follow_the_lenses_and_not_the_order_of_replies(desk):
    desk.play(
        when("review", review(finding("Slow and first")), lens="correctness", sleep=0.5),
        when("review", review(finding("An idea", "suggestion"), finding("Quick and last")), lens="risk"),
        when("review", review()),
    )
    result = desk.review(reviewers=3, rounds=1)
    assert {each.id: each.title for each in result.findings} == {
        "R1": "Slow and first",
        "S1": "An idea",
        "R2": "Quick and last",
    }


@pytest.mark.parametrize(
    ("second", "merged"),
    [
        (finding("No test covers a loan's last day", "blocking"), True),
        (finding("No test covers a loan's last day", "blocking", [OTHER_CODE]), False),
        (finding("Renewals are not limited", "blocking"), False),
    ],
)
def test_findings_merge_only_where_evidence_and_titles_agree(desk, second, merged):
    desk.play(
        when("review", review(finding(severity="important")), lens="correctness"),
        when("review", review(second), lens="risk"),
        when("review", review()),
    )
    found = [(each.severity, each.lenses) for each in desk.review(reviewers=3, rounds=1).findings]
    assert found == (
        [("blocking", ["correctness", "risk"])] if merged else [("important", ["correctness"]), ("blocking", ["risk"])]
    )


def test_a_reworded_finding_keeps_its_id(desk):
    desk.play(*RAISED, when("review", review(finding("No test covers a loan's last day"))))
    assert statuses(desk.review(rounds=2)) == {"R1": "open"}


@pytest.mark.parametrize(("evidence", "status"), [(CODE, "resolved"), (OTHER_CODE, "open")])
def test_a_settled_finding_needs_new_evidence_to_reopen(desk, evidence, status):
    desk.play(
        *RAISED, when("review", review(R1="resolved"), round=2), when("review", review(finding(evidence=[evidence])))
    )
    assert statuses(desk.review(stop_after_clean=2)) == {"R1": status}


def test_reasserted_beats_resolved(desk):
    desk.play(*RAISED, when("review", review(R1="reasserted"), lens="risk"), when("review", review(R1="resolved")))
    assert statuses(desk.review(reviewers=3, rounds=2)) == {"R1": "open"}


@pytest.mark.parametrize(("update", "status"), [("withdrawn", "withdrawn"), ("downgraded", "recorded")])
def test_a_reviewer_may_give_way(desk, update, status):
    desk.play(RAISED[0], when("revise", revision(R1="rejected")), when("review", review(R1=update)))
    result = desk.review()
    assert (result.outcome, statuses(result), result.edits) == ("approved", {"R1": status}, [])


def test_a_false_claim_closes_by_a_clean_check(desk):
    desk.project.write(PLAN_NAME, FALSE_PLAN)
    mend = edit("library/core/loans.py", "library/loans.py", fixes=["F1"])
    desk.play(when("review", review()), when("revise", revision(mend)))
    result = desk.review(write=True)
    assert (result.outcome, result.rounds, statuses(result)) == ("approved", 2, {"F1": "resolved"})
    assert desk.plan.read_text() == PLAN


@pytest.mark.parametrize(
    ("answer", "status"), [(revision(F1="rejected"), "withdrawn"), (revision(edit(fixes=["F1"])), "open")]
)
def test_a_reviewer_overrules_the_checker_only_with_the_planners_evidence(desk, answer, status):
    desk.project.write(PLAN_NAME, FALSE_PLAN)
    desk.play(when("review", review(F1="withdrawn")), when("revise", answer))
    assert statuses(desk.review(rounds=2)) == {"F1": status}


@pytest.mark.parametrize(
    ("late", "status"),
    [
        (finding("Renewals never end", "blocking", [OTHER_CODE]), "open"),
        (finding("Renewals never end", "important", [in_plan(MENDED)]), "open"),
        (finding("Renewals never end", "important", [in_plan(STEP)]), "recorded"),
        (finding("Renewals never end", "nit", [in_plan(MENDED)]), "recorded"),
    ],
)
def test_a_later_standard_round_confirms_and_does_not_hunt(desk, late, status):
    desk.play(*RAISED, when("review", review(late, R1="resolved")))
    assert statuses(desk.review(rounds=2)) == {"R1": "resolved", "R2": status}


def test_a_later_standard_round_asks_only_lenses_with_open_findings(desk):
    desk.play(when("review", review(finding()), lens="risk", round=1), RAISED[1], when("review", review(R1="resolved")))
    assert desk.review(high_risk=True).outcome == "approved"
    assert [request["lens"] for request in desk.requests("review", round=2)] == ["risk"]
    assert all(text in desk.prompt("review") for text in (ANCHOR, MENDED, "That is right."))


def test_what_does_not_gate_is_fixed_only_along_with_what_does(desk):
    nit = finding("The step is vague", "nit", [in_plan(STEP)])
    desk.play(when("review", review(nit)))
    alone = desk.review()
    assert (alone.outcome, statuses(alone), len(desk.requests())) == ("approved", {"R1": "recorded"}, 1)
    both = revision(edit(), edit(STEP, "Add 21 days to the due date.", fixes=["R2"]))
    desk.play(
        when("review", review(finding(), nit), round=1), when("revise", both), when("review", review(R1="resolved"))
    )
    assert statuses(desk.review(again=True)) == {"R1": "resolved", "R2": "resolved"}


def test_a_lost_lens_rules_out_approval_and_is_asked_again(desk):
    desk.play(when("review", lens="risk", exit=1), when("review", review()))
    result = desk.review(reviewers=3)
    assert ending(result) == ("unverified", "incomplete", 1)
    assert "risk" in result.not_checked[0]
    desk.play(when("review", review()))
    assert planproof.resume().outcome == "approved"
    assert sorted(request["lens"] for request in desk.requests()) == ["completeness", "correctness", "risk", "risk"]


def test_a_lost_lens_joins_the_next_round(desk):
    desk.play(when("review", lens="risk", round=1, exit=1), *fixed_once())
    assert desk.review(reviewers=3).outcome == "approved"
    assert "risk" in [request["lens"] for request in desk.requests("review", round=2)]


def test_fewer_than_half_of_the_lenses_is_a_failure_that_keeps_the_rest(desk):
    desk.play(when("review", review(), lens="risk"), when("review", exit=1, raw="out of memory"))
    result = desk.review(reviewers=3)
    assert (ending(result), "out of memory" in result.message) == (("failed", "error", 3), True)
    desk.play(when("review", review()))
    assert (planproof.resume().outcome, len(desk.requests("review", lens="risk"))) == ("approved", 1)


def test_two_agents_with_one_lens_report_one_finding(desk, tmp_path):
    other = ScriptedAgent(tmp_path / "other").play(when("review", review(finding("No test covers a loan's last day"))))
    desk.play(when("review", review(finding())))
    assert statuses(desk.review(review_with=[desk.agent.spec, other.spec], rounds=1)) == {"R1": "open"}
