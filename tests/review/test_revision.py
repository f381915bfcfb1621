import pytest
from support.desk import ending, statuses
from support.scripted import (
    ANCHOR,
    MENDED_PLAN,
    PLAN,
    PLAN_NAME,
    STEP,
    edit,
    finding,
    fixed_once,
    review,
    revision,
    when,
)

from planproof import PlanproofError
from planproof.api.managing import apply, undo

FOUND, _, CONFIRMED = fixed_once()
UNPROVEN = {"decisions": [{"id": "R1", "decision": "rejected", "reason": "No.", "evidence": []}]}


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (revision(edit(), edit("Nowhere in the plan at all")), "is not in the text"),
        (revision(edit(), edit("once by hand")), "overlaps"),
        (revision(edit(text="- Modify: `library/core/loans.py`")), "false claim"),
        (revision(edit(text="word " * 900)), "past its budget"),
        (revision(edit(path="library/loans.py")), "Only the plan"),
        (revision(), "R1 has no decision"),
        (revision(R1="accepted"), "no edit mends it"),
        (UNPROVEN, "without a true quote"),
    ],
)
def test_a_bad_batch_goes_back_once_and_then_changes_nothing(desk, answer, fault):
    desk.play(FOUND, when("revise", answer))
    result = desk.review(write=True)
    assert (ending(result), desk.plan.read_text(), len(desk.requests("revise"))) == (("revise", "stalled", 1), PLAN, 2)
    assert fault in desk.prompt("revise")
    assert fault in (desk.root / result.folder / "reviews/round-1.md").read_text()


def test_every_fault_goes_back_at_once_and_a_mended_batch_applies(desk):
    bad = revision(edit("Nowhere in the plan"), edit("Nor is this in there"))
    desk.play(FOUND, when("revise", bad, nth=1), when("revise", revision(edit())), CONFIRMED)
    assert (desk.review(write=True).outcome, desk.plan.read_text()) == ("approved", MENDED_PLAN)
    assert all(f"Edit {number}: " in desk.prompt("revise") for number in (1, 2))


@pytest.mark.parametrize(("limit", "outcome"), [(None, "approved"), (5, "revise")])
def test_the_growth_budget_has_a_floor_unless_the_user_sets_it(desk, limit, outcome):
    desk.play(FOUND, when("revise", revision(edit(text="word " * 700))), CONFIRMED)
    assert desk.review(max_growth=limit).outcome == outcome


def test_an_edit_for_an_unsupported_finding_is_never_applied(desk):
    invented = finding("Invented", "important", evidence=[])
    desk.play(
        when("review", review(finding(), invented)), when("revise", revision(edit(), edit(STEP, "x y z", fixes=["R2"])))
    )
    assert (desk.review().edits, "Invented" in desk.prompt("revise")) == ([], False)


def test_a_fix_that_contradicts_a_requirement_is_skipped_with_its_reason(desk):
    desk.play(FOUND, when("revise", UNPROVEN), when("review", review(R1="withdrawn")))
    result = desk.review(require=["Add no tests"])
    assert [entry.action for entry in result.findings[0].history] == ["raised", "rejected", "withdrawn"]
    assert all("Add no tests" in request["prompt"] for request in desk.requests())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_the_file_keeps_its_encoding_line_ends_mode_and_link(desk, encoding):
    def saved(text):
        return text.replace("desk", "café").replace("\n", "\r\n").encode(encoding)

    real = desk.project.write("real.md", saved(PLAN))
    real.chmod(0o640)
    desk.plan.unlink()
    desk.plan.symlink_to("../../real.md")
    desk.play(*fixed_once())
    assert desk.review(write=True).exit_code == 0
    assert (real.read_bytes(), real.stat().st_mode & 0o777, desk.plan.is_symlink()) == (saved(MENDED_PLAN), 0o640, True)
    undo()
    assert real.read_bytes() == saved(PLAN)


def test_a_file_that_changed_meanwhile_is_left_alone(desk):
    desk.play(FOUND, when("revise", revision(edit()), append={PLAN_NAME: "Mine.\n"}), CONFIRMED)
    result = desk.review(write=True)
    assert (result.outcome, result.exit_code, result.written, desk.plan.read_text()) == (
        "approved",
        1,
        False,
        PLAN + "Mine.\n",
    )
    assert (desk.root / result.final_plans[0]).read_text() == MENDED_PLAN
    with pytest.raises(PlanproofError, match="changed since"):
        apply()


def test_undo_leaves_a_later_change_alone(desk):
    desk.play(*fixed_once())
    desk.review(write=True)
    desk.plan.write_text(MENDED_PLAN + "Mine.\n")
    with pytest.raises(PlanproofError, match="left alone"):
        undo()
    assert desk.plan.read_text() == MENDED_PLAN + "Mine.\n"


def test_a_failed_run_writes_nothing(desk):
    desk.play(*fixed_once()[:2], when("review", exit=1))
    assert (desk.review(write=True).outcome, desk.plan.read_text()) == ("failed", PLAN)


def test_some_edits_can_be_applied_and_that_is_no_approval(desk):
    desk.play(FOUND, when("revise", revision(edit(STEP, "Add three weeks."), edit())), CONFIRMED)
    desk.review()
    apply(only=[2])
    assert (desk.plan.read_text(), desk.record().result.exit_code) == (MENDED_PLAN, 1)


def test_several_files_are_one_plan(desk):
    desk.project.write("specs/renew/plan.md", "# Renew\n\n- Create: `library/renew.py`\n")
    tasks = desk.project.write("specs/renew/tasks.md", f"# Tasks\n\n- Modify: `library/renew.py`\n\n{ANCHOR}\n")
    desk.play(*fixed_once())
    result = desk.review("specs/renew", write=True)
    assert (result.exit_code, statuses(result), len(result.targets)) == (0, {"R1": "resolved"}, 2)
    assert ANCHOR not in tasks.read_text()


def test_a_plan_on_standard_input_is_revised_in_the_run(desk):
    desk.play(*fixed_once())
    result = desk.review("-", stdin_text=PLAN, write=True)
    assert (result.outcome, result.exit_code, desk.project.git("status", "--porcelain")) == ("approved", 1, "")
    assert (desk.root / result.final_plans[0]).read_text() == MENDED_PLAN


def test_an_undo_that_leaves_one_file_names_the_other_that_it_put_back(desk):
    tasks = desk.project.write("docs/plans/tasks.md", "# Tasks\n\n- [ ] Tell the desk.\n")
    desk.play(FOUND, when("revise", revision(edit(), edit("Tell the desk.", "Tell everyone."))), CONFIRMED)
    result = desk.review("docs/plans", write=True)
    assert f"Wrote {PLAN_NAME}, docs/plans/tasks.md; `planproof undo`" in result.message
    tasks.write_text("# Mine\n")
    with pytest.raises(PlanproofError, match=f"tasks.md changed.*Put back: {PLAN_NAME}"):
        undo()
    assert desk.plan.read_text() == PLAN
