"""The moments at which a run stops for the user, and what each answer does."""

import itertools
import json

import pytest
from support.desk import ending, statuses
from support.scripted import (
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    clean,
    deadlocked,
    edit,
    finding,
    fixed_once,
    question,
    review,
    revision,
    when,
)

from planproof import PlanproofError, resume
from planproof.api.managing import dismiss


def test_a_question_pauses_and_its_answer_binds_all_later_calls(desk):
    desk.play(when("review", review(finding(), questions=[question()]), round=1), *fixed_once()[1:])
    result = desk.review(write=True)
    assert (ending(result), [each.id for each in result.questions]) == (("needs_input", "question", 4), ["Q1"])
    assert (resume().outcome, len(desk.requests())) == ("needs_input", 1)
    assert resume(answers={"Q1": "2"}).exit_code == 0
    assert ["Yes, after a fine" in request["prompt"] for request in desk.requests()] == [False, True, True]


def test_a_reviewer_hears_the_answer_before_it_approves_and_cannot_ask_twice(desk):
    desk.play(when("review", review(questions=[question()])))
    desk.review(rounds=1)
    assert (resume(answers={"Q1": "Only on Mondays"}).outcome, len(desk.requests())) == ("approved", 2)
    assert "Only on Mondays" in desk.prompt("review")


def test_a_planner_that_asks_goes_on_with_the_answer(desk):
    desk.play(when("revise", revision(questions=[question()]), nth=1), *fixed_once())
    assert desk.review().outcome == "needs_input"
    assert (resume(answers={"Q1": "1"}).outcome, len(desk.requests("revise"))) == ("approved", 2)


def test_a_plan_with_no_goal_asks_for_one(desk):
    desk.project.write(PLAN_NAME, "- Modify: `library/loans.py`\n")
    desk.play(*clean())
    assert (desk.review().outcome, desk.requests()) == ("needs_input", [])
    assert resume(answers={"Q1": "Longer loans"}).goal == "Longer loans"
    assert "Longer loans" in desk.prompt("review")


@pytest.fixture
def deadlock(desk):
    desk.play(*deadlocked())
    return desk.review(write=True)


def test_two_refusals_and_a_reviewer_that_holds_are_a_deadlock(desk, deadlock):
    assert (ending(deadlock), deadlock.rounds, desk.plan.read_text()) == (("needs_input", "deadlock", 4), 3, PLAN)
    (dispute,) = deadlock.disputes
    assert (dispute.deadlocked, dispute.rounds, dispute.files) == (True, [1, 2, 3], ["library/loans.py"])
    assert "already strict" in dispute.planner_reason


def test_holding_on_without_evidence_is_no_deadlock(desk):
    bare = review() | {"updates": [{"id": "R1", "status": "reasserted", "reason": "Still.", "evidence": []}]}
    desk.play(*deadlocked()[:2], when("review", bare))
    assert ending(desk.review()) == ("revise", "round_cap", 1)


def test_a_ruling_for_the_planner_ends_it_without_a_call(desk, deadlock):
    result = resume(rulings={"R1": "planner"})
    assert (result.outcome, statuses(result), len(desk.requests())) == ("approved", {"R1": "dismissed"}, 5)


@pytest.mark.parametrize(
    ("ruling", "told"), [("reviewer", "The reviewer is right"), ("Test only the day after", "only the day after")]
)
def test_any_other_ruling_is_carried_out_and_confirmed(desk, deadlock, ruling, told):
    desk.play(*fixed_once())
    assert (resume(rulings={"R1": ruling}).exit_code, desk.plan.read_text()) == (0, MENDED_PLAN)
    assert told in desk.prompt("revise")


def test_the_planner_cannot_turn_down_a_ruling(desk, deadlock):
    assert resume(rulings={"R1": "reviewer"}).stop == "stalled"


def test_more_rounds_let_the_two_sides_go_on(desk, deadlock):
    result = resume(more_rounds=1)
    assert (ending(result), result.rounds) == (("revise", "round_cap", 1), 4)


@pytest.mark.parametrize(("word", "end"), [("accept", ("accepted", "user", 0)), ("abandon", ("abandoned", "user", 1))])
def test_the_user_can_take_it_or_give_up(desk, deadlock, word, end):
    assert ending(resume(**{word: True})) == end
    with pytest.raises(PlanproofError, match="has ended"):
        resume(more_rounds=1)


@pytest.mark.parametrize(
    "said", [{"answers": {"Q9": "x"}}, {"rulings": {"R9": "planner"}}, {"rounds": 9}, {"accept": True, "abandon": True}]
)
def test_a_bad_word_changes_nothing(desk, deadlock, said):
    before = desk.journal(deadlock).read_bytes()
    with pytest.raises(PlanproofError):
        resume(**said)
    assert desk.journal(deadlock).read_bytes() == before


def test_a_stalled_batch_gets_another_try_with_more_rounds(desk):
    desk.play(fixed_once()[0], when("revise", revision(edit("Not in the plan"))))
    assert desk.review().stop == "stalled"
    desk.play(*fixed_once())
    assert (resume().stop, resume(more_rounds=1).outcome) == ("stalled", "approved")


def test_dismissing_the_last_obstacle_approves_without_a_call(desk):
    desk.play(when("review", review(finding(evidence=[]))))
    assert desk.review().outcome == "unverified"
    assert (dismiss("R1", "It is invented.").outcome, len(desk.requests())) == ("approved", 2)


def test_a_budget_of_calls_ends_the_run_resumably(desk):
    desk.play(*fixed_once())
    assert (ending(desk.review(max_calls=1, write=True)), len(desk.requests())) == (("revise", "budget", 1), 1)
    assert (ending(resume(max_calls=2)), desk.plan.read_text()) == (("unverified", "budget", 1), PLAN)
    assert (resume(max_calls=3).exit_code, len(desk.requests())) == (0, 3)


def test_calls_side_by_side_do_not_overrun_the_budget(desk):
    desk.play(*clean())
    assert (ending(desk.review(reviewers=3, max_calls=2)), len(desk.requests())) == (("failed", "budget", 3), 2)


def test_one_job_means_one_call_at_a_time(desk):
    desk.play(*clean())
    desk.review(reviewers=3, jobs=1)
    calls = sorted(desk.record().calls, key=lambda call: call.started)
    assert all(one.started + one.seconds <= other.started + 0.001 for one, other in itertools.pairwise(calls))


def test_a_failed_role_can_go_to_another_agent(desk):
    desk.play(*fixed_once())
    result = desk.review(plan_with="cmd:git no-such-command")
    assert (result.outcome, result.failed_role) == ("failed", "revise")
    assert (resume(plan_with=desk.agent.spec).outcome, desk.calls()) == (
        "approved",
        [("review", 1), ("revise", 1), ("review", 2)],
    )


@pytest.mark.parametrize("settings", [{"agent": "codex"}, {"agent": None, "preset": "team"}])
def test_nothing_stands_in_for_what_was_asked(desk, settings):
    assert (desk.review(**settings).outcome, resume().outcome) == ("failed", "failed")


def test_a_host_that_reviews_itself_is_said_to(desk):
    result = desk.review(agent="host")
    (desk.root / result.tasks[0].reply_file).write_text(json.dumps(review()))
    result = resume(self_reviewed=True)
    assert (result.outcome, result.independent) == ("approved", False)
    assert "not independent" in result.not_checked[-1]


@pytest.mark.parametrize(("role", "flag"), [("review", "--review-with"), ("revise", "--plan-with")])
def test_where_the_sides_are_apart_only_the_one_that_failed_is_to_be_replaced(desk, role, flag):
    desk.play(when(role, exit=1), *fixed_once())
    result = desk.review(preset="cross", baseline=False, review_with=[f"{desk.agent.spec} another"])
    assert result.next[-1] == f"planproof resume {result.run} {flag} SPEC"
