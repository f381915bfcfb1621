import shutil

import pytest
from support.desk import statuses
from support.scripted import (
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    clean,
    deadlocked,
    finding,
    fixed_once,
    question,
    review,
    when,
)

from planproof import PlanproofError, resume
from planproof.api.managing import apply, dismiss, status


def test_an_approval_is_repeated_without_a_call(desk):
    desk.play(*fixed_once())
    first = desk.review(write=True)
    desk.plan.write_text(desk.plan.read_text().replace("[ ]", "[x]"))
    desk.project.commit({"unrelated.py": "x = 1\n"})
    second = desk.review()
    assert (second.run, second.remembered, second.exit_code, len(desk.requests())) == (first.run, True, 0, 3)


@pytest.mark.parametrize(
    ("change", "settings"),
    [
        (None, {"again": True}),
        (None, {"goal": "Something else"}),
        (None, {"reviewers": 3}),
        (None, {"effort": "high"}),
        (None, {"require": ["No fines"]}),
        ("docs/plans/renew.md", {}),
        ("library/loans.py", {}),  # the plan cites it
        ("docs/hours.txt", {}),  # the reviewer does
    ],
)
def test_an_approval_is_bound_to_all_that_it_rests_on(desk, change, settings):
    desk.play(*clean())
    desk.review()
    if change:
        desk.project.write(change, desk.project.read(change) + "# more\n")
    assert not desk.review(**settings).remembered
    assert len(desk.requests()) > 1


def test_a_later_refusal_outweighs_an_earlier_approval(desk):
    desk.play(*clean())
    desk.review(rounds=1)
    desk.play(when("review", review(finding())))
    desk.review(rounds=1, again=True)
    assert desk.review(rounds=1).outcome == "revise"


def test_open_findings_carry_over_to_the_edited_plan(desk):
    desk.play(when("review", review(finding())))
    desk.review(rounds=1)
    desk.plan.write_text(PLAN + "And on the due date.\n")
    desk.play(*clean())
    assert statuses(desk.review(rounds=1)) == {"R1": "open"}
    assert finding()["title"] in desk.prompt("review")
    desk.play(when("review", review(R1="resolved")))
    assert desk.review(rounds=1).outcome == "approved"


def test_dismissals_and_rulings_carry_over(desk):
    desk.play(when("review", review(finding())))
    desk.review(rounds=1)
    dismiss("R1", "We test that elsewhere.")
    desk.plan.write_text(PLAN + "More.\n")
    result = desk.review(rounds=1)
    assert (result.outcome, statuses(result)) == ("approved", {"R1": "dismissed"})


def test_a_ruling_binds_the_next_run(desk):
    desk.play(*deadlocked())
    desk.review()
    resume(rulings={"R1": "Test the day after only"})
    desk.review(rounds=1)
    assert "Test the day after only" in desk.prompt("review")


@pytest.mark.parametrize("how", ["clone", "archive"])
def test_a_run_that_came_from_elsewhere_starts_no_program_and_approves_nothing(desk, tmp_path, monkeypatch, how):
    desk.play(*clean())
    approved = desk.review()
    copy = tmp_path / "copy"
    if how == "clone":
        desk.project.git("add", "-f", ".planproof")
        desk.project.commit()
        desk.project.git("clone", "-q", ".", copy)
    else:
        shutil.copytree(desk.root, copy)
        monkeypatch.setenv("HOME", str(tmp_path / "someone-else"))
    monkeypatch.chdir(copy)
    assert (status().outcome, status().exit_code) == ("approved", 1)
    for command in (resume, apply):
        with pytest.raises(PlanproofError, match="not made here"):
            command(approved.run)
    assert not desk.review().remembered


def test_a_run_stays_trusted_where_the_home_cannot_be_written(desk, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(desk.plan / "below-a-file"))
    desk.play(*clean())
    desk.review()
    assert desk.review().remembered


def test_an_approved_revision_is_written_later_without_a_call(desk):
    desk.play(*fixed_once())
    desk.review()
    assert (desk.review().exit_code, desk.review(write=True).exit_code) == (1, 0)
    assert (desk.plan.read_text(), len(desk.requests())) == (MENDED_PLAN, 3)


@pytest.mark.parametrize("later", [{"again": True}, {"rounds": 1}])
def test_a_later_fault_in_the_same_text_ends_its_approval(desk, later):
    desk.play(*clean())
    desk.review()
    desk.play(*fixed_once())
    desk.review(**later)
    assert desk.review().exit_code == 1


def test_a_fix_that_never_reached_the_file_is_open_again(desk):
    desk.play(*fixed_once())
    desk.review()
    desk.plan.write_text(PLAN + "More.\n")
    desk.play(*clean())
    assert statuses(desk.review(rounds=1)) == {"R1": "open"}


def test_an_approval_does_not_outlive_the_plans_facts(desk):
    desk.project.commit({"Makefile": "deploy:\n\ttrue\nother:\n\ttrue\n", PLAN_NAME: PLAN + "\nRun `make deploy`.\n"})
    desk.play(when("review", exit=1))
    desk.review(rounds=1)
    desk.project.commit({"Makefile": "other:\n\ttrue\n"})
    desk.play(*clean())
    assert statuses(resume()) == {"F1": "open"}


def test_an_agent_that_was_never_asked_has_approved_nothing(desk):
    desk.play(*clean())
    desk.review()
    resume(agent=f"{desk.agent.spec} other")
    assert not desk.review(agent=f"{desk.agent.spec} other").remembered


def test_a_dismissal_does_not_hide_another_fault_of_the_same_title(desk):
    desk.play(when("review", review(finding())))
    desk.review(rounds=1)
    dismiss("R1", "Tested elsewhere.")
    desk.play(when("review", review(finding(evidence=[{"path": "library/loans.py", "quote": "LOAN_DAYS = 21"}]))))
    assert statuses(desk.review(rounds=1, again=True)) == {"R1": "dismissed", "R2": "open"}


def test_different_plans_on_standard_input_share_no_books(desk):
    desk.play(when("review", review(finding())))
    desk.review("-", stdin_text=PLAN, rounds=1)
    desk.play(*clean())
    assert desk.review("-", stdin_text=PLAN.replace("renew a loan", "reserve a book")).outcome == "approved"


def test_more_rounds_are_not_spent_on_a_plan_that_was_edited_since(desk):
    desk.play(*fixed_once())
    desk.review(rounds=1)
    desk.plan.write_text(PLAN + "More.\n")
    assert status().next == [f"planproof review {PLAN_NAME}"]
    with pytest.raises(PlanproofError, match="Review it again"):
        resume(more_rounds=1)


TASKS = "docs/plans/tasks.md"


def test_the_order_of_a_plans_files_is_no_change(desk):
    desk.project.write(TASKS, "# Tasks\n\n- [ ] Tell the desk.\n")
    desk.play(*fixed_once())
    desk.review(PLAN_NAME, TASKS)
    again = desk.review(TASKS, PLAN_NAME, write=True)
    assert (again.remembered, again.exit_code, desk.plan.read_text()) == (True, 0, MENDED_PLAN)


def test_the_books_carry_over_to_a_plan_that_has_gained_a_file(desk):
    desk.play(when("review", review(finding())))
    desk.review(rounds=1)
    dismiss("R1", "The desk handles that day.")
    desk.project.write(TASKS, "# Tasks\n\n- [ ] Tell the desk.\n")
    assert statuses(desk.review(TASKS, PLAN_NAME, rounds=1)) == {"R1": "dismissed"}


@pytest.mark.parametrize(
    ("text", "carried"),
    [
        (PLAN.replace("Let readers renew a loan", "Renewals"), True),
        (PLAN[: PLAN.index("## Steps")] + "## How\n" + "All in other words, and many more of them. " * 20, True),
        ("# Print the opening hours\n\n## Goal\nVisitors see when to come.\n\n## Steps\n- [ ] Hang a sign.\n", False),
    ],
)
def test_a_file_that_now_holds_another_plan_is_not_bound_by_the_last_one(desk, text, carried):
    desk.play(when("review", review(finding(), questions=[question()])))
    resume(desk.review(rounds=1).run, answers={"Q1": "Only on Tuesdays"})
    desk.plan.write_text(text)
    desk.play(*clean())
    assert bool(desk.review(rounds=1).findings) == ("Only on Tuesdays" in desk.prompt("review")) == carried
