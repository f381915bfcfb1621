import os
import shlex
import sys

import pytest
from support.desk import ending, in_plan, statuses
from support.scripted import (
    CODE,
    LOANS,
    PLAN,
    PLAN_NAME,
    STEP,
    clean,
    edit,
    finding,
    fixed_once,
    review,
    revision,
    when,
)

from planproof import PlanproofError, resume
from planproof.api.managing import dismiss, undo
from planproof.review import code

FILE = "library/loans.py"
CHANGED = LOANS.replace("21", "28")
FOUND, _, CONFIRMED = fixed_once()
MEND = edit("LOAN_DAYS = 28", "LOAN_DAYS = 14", path=FILE)


@pytest.fixture
def changed(desk):
    return desk.project.write(FILE, CHANGED)


def diff_of(desk, request):
    return (desk.root / request["prompt"].split("the diff file ")[1].split(". Read")[0]).read_text()


def test_every_kind_of_change_reaches_the_reviewer_as_a_file(desk):
    desk.project.commit(
        {"old.py": "def gone():\n    return 'a long goodbye'\n", "moved.py": "MOVED = 'stays the same'\n"}
    )
    desk.project.git("mv", "moved.py", "library/moved.py")
    (desk.root / "old.py").unlink()
    for name, content in {
        "new.py": "NEW = 1\n",
        "logo.png": b"\x89PNG\0",
        "package-lock.json": "{}",
        "docs/plans/next.md": "# Next\n",
    }.items():
        desk.project.write(name, content)
    desk.play(when("review", review(finding(evidence=[{"path": "old.py", "quote": "-    return 'a long goodbye'"}]))))
    result = desk.review_code()
    assert (result.mode, result.preset, result.findings[0].evidence[0].source) == ("code", "adversarial", "removed")
    assert result.targets == ["library/moved.py", "logo.png", "new.py", "old.py", "package-lock.json"]
    assert "+NEW = 1" in diff_of(desk, desk.requests()[0]) and "+NEW = 1" not in desk.prompt("review")
    assert result.not_checked == ["Not read (binary): logo.png", "Not read (generated): package-lock.json"]


def test_a_branch_is_reviewed_from_its_merge_base(desk):
    desk.project.git("checkout", "-qb", "work")
    desk.project.commit({FILE: CHANGED})
    desk.project.git("checkout", "-q", "main")
    desk.project.commit({"later.py": "x = 1\n"})
    desk.project.git("checkout", "-q", "work")
    desk.play(*clean())
    assert desk.review_code(base="main").targets == [FILE]


def test_a_named_file_and_a_first_commit(desk):
    desk.play(*clean())
    assert (desk.review_code(FILE).mode, "diff file" in desk.prompt("review")) == ("code", False)
    desk.project.git("update-ref", "-d", "HEAD")
    assert desk.review_code().targets == ["docs/hours.txt", FILE]


def test_a_large_change_is_split_and_what_is_too_large_rules_out_approval(desk, monkeypatch):
    monkeypatch.setattr(code, "PART_BYTES", 1000)
    monkeypatch.setattr(code, "LARGEST_BYTES", 3000)
    for name, lines in {"a.py": 100, "b.py": 100, "c.py": 1000}.items():
        desk.project.write(name, f"{name[0]} = 1\n" * lines)
    desk.play(*clean())
    result = desk.review_code()
    assert (ending(result), result.not_checked) == (("unverified", "incomplete", 1), ["Not read (too large): c.py"])
    assert sorted(diff_of(desk, request).count("+a = 1") for request in desk.requests()) == [0, 100]


def test_without_fix_the_user_mends_and_the_same_reviewer_confirms(desk, changed):
    desk.play(FOUND, CONFIRMED)
    assert (ending(desk.review_code()), changed.read_text()) == (("revise", "needs_fix", 1), CHANGED)
    assert (resume().outcome, len(desk.requests())) == ("revise", 1)
    desk.project.commit({FILE: LOANS.replace("21", "14")})
    assert (resume(note="Made it two weeks").outcome, desk.calls()) == ("approved", [("review", 1), ("review", 2)])
    assert "Made it two weeks" in desk.prompt("review") and "+LOAN_DAYS = 14" in diff_of(desk, desk.requests()[1])


def test_code_that_changes_under_the_reviewer_is_not_approved(desk, changed):
    desk.play(when("review", review(), append={FILE: "# more\n"}))
    result = desk.review_code()
    assert (ending(result), FILE in result.notes[0]) == (("unverified", "changed", 1), True)
    desk.play(*clean())
    assert resume().outcome == "approved"


def test_fix_edits_and_creates_and_undo_restores_it_all(desk, changed):
    created = edit("", "def test_days(): ...\n", op="create", path="tests/unit/test_days.py")
    desk.play(FOUND, when("revise", revision(MEND, created)), CONFIRMED)
    index = (desk.root / ".git/index").read_bytes()
    result = desk.review_code(fix=True)
    assert (result.exit_code, result.written, "14" in changed.read_text()) == (0, True, True)
    assert "+def test_days" in diff_of(desk, desk.requests("review")[1])
    undo()
    assert (changed.read_text(), (desk.root / "tests").exists(), (desk.root / ".git/index").read_bytes()) == (
        CHANGED,
        False,
        index,
    )
    assert desk.record().result.exit_code == 1


@pytest.mark.parametrize(
    "path",
    [
        ".git/hooks/pre-commit",
        "../out.py",
        "/tmp/out.py",
        "door/out.py",
        ".env",
        ".planproof/x",
        ".planproof.toml",
        None,
        "library",
    ],
)
def test_fix_touches_only_the_repositorys_own_files(desk, changed, path):
    desk.project.write(".gitignore", ".env\n")
    (desk.root / "door").symlink_to(desk.root.parent)
    desk.play(FOUND, when("revise", revision(MEND, edit("", "x = 1\n", op="create", path=path))))
    assert (ending(desk.review_code(fix=True)), changed.read_text()) == (("revise", "stalled", 1), CHANGED)
    assert not (desk.root.parent / "out.py").exists()


def test_fix_leaves_a_file_that_the_user_changed_meanwhile(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND), append={FILE: "# mine\n"}))
    assert (desk.review_code(fix=True).stop, "LOAN_DAYS = 28" in changed.read_text()) == ("stalled", True)


def test_a_failing_test_becomes_a_finding_until_it_passes(desk, changed):
    test = shlex.join([sys.executable, "-c", f"assert '= 7' in open('{FILE}').read(), 'a week, please'"])
    second = revision(edit("LOAN_DAYS = 14", "LOAN_DAYS = 7", fixes=["F1"], path=FILE))
    desk.play(FOUND, when("revise", revision(MEND), round=1), when("revise", second), CONFIRMED)
    result = desk.review_code(fix=True, test_cmd=test)
    assert (result.outcome, statuses(result)) == ("approved", {"R1": "resolved", "F1": "resolved"})
    assert "a week, please" in desk.prompt("revise")
    undo()
    assert changed.read_text() == CHANGED


def test_a_run_that_began_without_fix_can_be_told_to_mend(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND)), CONFIRMED)
    assert desk.review_code().next[-1].endswith(" --fix")
    assert (resume(fix=True).outcome, desk.calls()) == ("approved", [("review", 1), ("revise", 1), ("review", 2)])
    undo()
    assert changed.read_text() == CHANGED


def test_fix_brings_the_round_that_confirms_it(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND)), CONFIRMED)
    first = desk.review_code(rounds=1)
    assert (first.stop, desk.review(rounds=1).outcome) == ("round_cap", "revise")
    result = resume(fix=True)
    assert (result.run, result.outcome) == (first.run, "approved")


def test_tests_that_are_named_on_resuming_are_run(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND)), CONFIRMED)
    run = desk.review_code(fix=True).run
    failing, passing = (shlex.join([sys.executable, "-c", f"exit({code})"]) for code in (1, 0))
    with pytest.raises(PlanproofError, match="no program here"):
        resume(run, test_cmd="pytset")
    assert statuses(resume(run, fix=False, test_cmd=failing))["F1"] == "open"
    assert resume(run, test_cmd=passing).outcome == "approved"


def test_fix_on_resuming_needs_code_and_a_model(desk):
    desk.play(*clean())
    with pytest.raises(PlanproofError, match="are for code"):
        resume(desk.review().run, fix=True)
    desk.project.write("other.py", "x = 1\n")
    desk.review_code(agent=None, plan=PLAN_NAME)
    assert "needs a model" in resume(fix=True).message
    assert resume(fix=False).stop == "needs_fix"


@pytest.mark.parametrize("then", ["undo", "resume"])
def test_a_crash_in_mid_batch_is_taken_back_or_finished(desk, changed, monkeypatch, then):
    from planproof.runs import writes

    def crash_on_the_second(path, data, write=writes.write_atomic):
        if path.name == "second.py":
            raise RuntimeError("power cut")
        write(path, data)

    desk.play(FOUND, when("revise", revision(MEND, edit("", "x = 1\n", op="create", path="second.py"))), CONFIRMED)
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr(writes, "write_atomic", crash_on_the_second)
        desk.review_code(fix=True)
    assert "14" in changed.read_text()
    {"undo": undo, "resume": resume}[then]()
    assert (changed.read_text() == CHANGED, (desk.root / "second.py").exists()) == (then == "undo", then == "resume")


def test_a_promise_not_kept_is_found_without_a_model_and_closed_by_keeping_it(desk):
    desk.project.write("other.py", "x = 1\n")
    result = desk.review_code(agent=None, plan=PLAN_NAME)
    assert (ending(result), result.findings[0].severity) == (("revise", "needs_fix", 1), "important")
    assert "Mend the code" in result.message
    desk.project.write(FILE, CHANGED)
    assert resume().outcome == "checked"


@pytest.mark.parametrize(
    ("mark", "status", "outcome"),
    [
        ({"status": "done", "evidence": [CODE]}, "done", "approved"),
        ({"status": "done", "evidence": [in_plan(STEP)]}, "unverified", "approved"),
        ({"status": "missing", "evidence": [in_plan(STEP)]}, "missing", "revise"),
        ({"status": "missing", "evidence": []}, "missing", "revise"),
    ],
)
def test_steps_are_marked_only_with_evidence(desk, changed, mark, status, outcome):
    desk.project.write("extra.py", "x = 1\n")
    desk.play(when("review", review() | {"steps": [{"step": 1, **mark}]}))
    result = desk.review_code(plan=PLAN_NAME)
    assert (result.mode, result.steps[0].status, result.outcome) == ("code-vs-plan", status, outcome)
    assert any(result.steps[0].title in line for line in result.not_checked) == (status == "unverified")
    assert "<unplanned>\nextra.py" in desk.prompt("review")


def test_changes_to_an_approved_plans_files_are_held_against_it(desk):
    desk.play(*clean())
    desk.review()
    desk.project.write("other.py", "x = 1\n")
    assert desk.review_code().mode == "code"
    desk.project.write(FILE, CHANGED)
    assert (desk.review_code().mode, desk.review_code("code").mode) == ("code-vs-plan", "code")


def test_code_needs_a_model_and_an_agent_that_can_honour_its_permissions(desk, changed):
    assert desk.review_code(agent=None).outcome == "failed"
    with pytest.raises(PlanproofError, match="allow-run"):
        desk.review_code(allow_run=["pytest *"])


def test_a_fix_that_is_undone_reopens_its_finding(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND)), CONFIRMED)
    desk.review_code(fix=True)
    assert statuses(undo()) == {"R1": "open"}


def test_an_approval_of_code_ends_when_the_code_changes(desk, changed):
    desk.play(*clean())
    desk.review_code()
    assert desk.review_code().remembered
    changed.write_text(CHANGED + "x = 1\n")
    assert (desk.record().result.exit_code, desk.review_code().remembered) == (1, False)


def test_only_plans_and_our_own_reports_are_left_out(desk):
    desk.project.write("web/product-review.html", "<p>Five stars</p>\n")
    desk.project.write(os.fsdecode(b"caf\xe9.py"), "x = 1\n")
    desk.play(*clean())
    result = desk.review_code()
    assert (result.exit_code, len(result.targets), diff_of(desk, desk.requests()[0]).count("diff --git")) == (0, 2, 2)


def test_a_change_of_which_nothing_is_read_is_not_approved(desk):
    desk.project.write("logo.png", b"\x89PNG\0")
    desk.play(*clean())
    assert desk.review_code().outcome == "unverified"


def test_a_staged_text_that_the_work_tree_no_longer_has_is_named(desk, changed):
    desk.project.git("add", FILE)
    changed.write_text(CHANGED + "x = 1\n")
    desk.play(*clean())
    assert FILE in desk.review_code().notes[0]


def test_mending_by_hand_after_a_stall_goes_to_the_reviewer(desk, changed):
    desk.play(FOUND, when("revise", revision(edit("not there", "x", path=FILE))), CONFIRMED)
    assert desk.review_code(fix=True).stop == "stalled"
    changed.write_text(LOANS.replace("21", "14"))
    assert resume().outcome == "approved"


def test_a_test_command_that_cannot_start_costs_nothing(desk, changed):
    with pytest.raises(PlanproofError, match="no program"):
        desk.review_code(fix=True, test_cmd="pytset -q")


def test_steps_committed_since_the_approval_count_as_delivered(desk):
    desk.project.commit({PLAN_NAME: desk.plan.read_text() + "\n## More\n- Create: `library/fines.py`\n"})
    desk.play(*clean())
    desk.review()
    desk.project.commit({FILE: CHANGED})
    desk.project.write("library/fines.py", "FINE = 1\n")
    result = desk.review_code()
    assert (result.mode, result.outcome) == ("code-vs-plan", "approved")


@pytest.mark.parametrize(("days", "outcome"), [(28, "approved"), (7, "revise")])
def test_a_clean_review_is_no_approval_until_the_tests_have_passed(desk, changed, days, outcome):
    desk.play(*clean())
    result = desk.review_code(
        test_cmd=shlex.join([sys.executable, "-c", f"assert '= {days}' in open('{FILE}').read()"])
    )
    assert (result.outcome, desk.calls()) == (outcome, [("review", 1)])
    assert [found.title for found in result.findings] == ["The tests fail"] * (outcome == "revise")


def test_code_that_the_tests_change_goes_back_to_the_reviewer(desk, changed):
    desk.play(*clean())
    result = desk.review_code(test_cmd=shlex.join([sys.executable, "-c", f"open('{FILE}', 'w').write('x = 1')"]))
    assert (result.outcome, desk.calls()) == ("approved", [("review", 1), ("review", 2)])


def test_the_tests_run_where_no_model_takes_part(desk, changed):
    result = desk.review_code(plan=PLAN_NAME, agent=None, test_cmd=shlex.join([sys.executable, "-c", "1 / 0"]))
    assert (result.outcome, statuses(result)) == ("revise", {"F1": "open"})


def test_code_mended_by_hand_after_an_undo_goes_to_the_reviewer_and_not_to_the_planner(desk, changed):
    desk.play(FOUND, when("revise", revision(MEND)), CONFIRMED)
    desk.review_code(fix=True)
    undo()
    changed.write_text(mine := CHANGED + "GRACE_DAYS = 1\n")
    assert (resume().outcome, desk.calls()[3:], changed.read_text()) == ("approved", [("review", 3)], mine)


def test_code_is_held_against_the_plan_as_the_user_has_edited_it(desk, changed):
    desk.plan.write_text(PLAN.replace("- [ ]", "- Create: `library/fines.py`\n- [ ]"))
    desk.play(*clean())
    assert statuses(desk.review_code(plan=PLAN_NAME)) == {"F1": "open"}
    desk.plan.write_text(PLAN)
    result = resume()
    assert (result.outcome, statuses(result)) == ("approved", {"F1": "resolved"})
    assert "I have edited the plan" in desk.prompt("review")
    desk.plan.write_text(PLAN.replace("[ ]", "[x]"))
    assert (resume().outcome, len(desk.calls())) == ("approved", 2)


def test_a_dismissal_holds_while_the_change_grows_and_not_for_the_next_one(desk, changed):
    desk.play(FOUND)
    desk.review_code()
    dismiss("R1", "The desk handles that day.")
    desk.project.write("library/fines.py", "FINE = 1\n")
    assert statuses(desk.review_code()) == {"R1": "dismissed"}
    desk.project.commit()
    changed.write_text(LOANS)
    assert statuses(desk.review_code()) == {"R1": "open"}


def test_an_approval_of_a_change_is_none_of_the_whole_file(desk, changed):
    desk.play(*clean())
    desk.review_code()
    assert not desk.review_code(FILE).remembered


def test_an_approval_covers_the_files_that_its_fixes_made(desk, changed):
    desk.play(FOUND, when("revise", revision(edit("", "x = 1\n", op="create", path="second.py"))), CONFIRMED)
    desk.review_code(fix=True)
    assert desk.review_code(fix=True).remembered
