import os

import pytest
from support.scripted import PLAN, PLAN_NAME, clean

from planproof import PlanproofError
from planproof.api.targets import NothingToReview


@pytest.fixture
def bare(desk):
    """No plan, and no changes."""
    desk.plan.unlink()
    desk.project.commit()
    desk.play(*clean())
    return desk


def dated(path, day):
    os.utime(path, (day * 86400, day * 86400))


def test_with_no_changes_the_newest_plan_is_taken(bare):
    for day, name in enumerate(
        ["docs/plans/old.md", ".claude/plans/new.md", "docs/plans/index.html", "docs/plans/old-review.html"]
    ):
        dated(bare.project.write(name, PLAN), 1000 + day)
    bare.project.git("add", "docs/plans/index.html")
    assert bare.review_code().targets == [".claude/plans/new.md"]
    assert bare.review_code("plan", dir="docs/plans").targets == ["docs/plans/old.md"]


def test_a_completed_plan_is_taken_last_unless_code_is_held_against_it(bare):
    plans = {"next.md": PLAN, "shipped.md": f"---\nstatus: done\n---\n{PLAN}", "completed/last.md": PLAN}
    for day, (name, text) in enumerate(plans.items()):
        dated(bare.project.write(f"docs/plans/{name}", text), 1000 + day)
    assert bare.review_code().targets == ["docs/plans/next.md"]
    bare.project.write("other.py", "x = 1\n")
    assert bare.review_code(mode="code-vs-plan").targets[0] == "docs/plans/completed/last.md"


def test_claude_codes_plans_directory_is_searched(bare):
    bare.project.commit({".claude/settings.json": '{"plansDirectory": "./notes"}', "notes/renew.md": PLAN})
    assert bare.review_code().targets == ["notes/renew.md"]


def test_a_plan_in_the_home_folder_must_fit_this_repository(bare):
    folder = bare.project.home / ".claude/plans"
    folder.mkdir(parents=True)
    (folder / "foreign.md").write_text(PLAN.replace("library/loans.py", "shop/cart.go"))
    with pytest.raises(NothingToReview):
        bare.review_code()
    (folder / "ours.md").write_text(PLAN)
    dated(folder / "ours.md", 1000)
    assert bare.review_code().targets == [str(folder / "ours.md")]


def test_a_link_in_the_plans_folder_does_not_lead_outside(bare):
    (bare.root.parent / "secret.md").write_text("# Secret\n")
    bare.plan.symlink_to(bare.root.parent / "secret.md")
    with pytest.raises(NothingToReview):
        bare.review_code("plan")


def test_the_word_plan_wins_over_changes(desk):
    desk.project.write("new.py", "x = 1\n")
    desk.play(*clean())
    assert (desk.review_code().mode, desk.review_code("plan").targets) == ("code", [PLAN_NAME])


@pytest.mark.parametrize(
    ("targets", "settings", "cause"),
    [
        (["missing.md"], {}, "no such file"),
        (["missing.py"], {}, "no such file"),
        (["library"], {}, "holds no plan"),
        (["code"], {}, "no changes"),
        (["code", "plan"], {}, "Choose"),
        ([PLAN_NAME], {"fix": True}, "for code"),
        ([PLAN_NAME], {"preset": "nope"}, "no preset"),
        ([PLAN_NAME], {"roundz": 2}, "Did you mean rounds"),
        ([], {"background": True}, "cannot ask"),
    ],
)
def test_bad_input_is_refused_before_a_run_is_made(desk, targets, settings, cause):
    with pytest.raises(PlanproofError, match=cause):
        desk.review_code(*targets, **settings)
    assert not (desk.root / ".planproof").exists()


def test_a_folder_without_git_is_reviewed(desk):
    (desk.root / ".git").rename(desk.root.parent / "was-git")
    desk.play(*clean())
    assert desk.review().exit_code == 0


def test_planproof_does_not_start_itself(desk, monkeypatch):
    monkeypatch.setenv("PLANPROOF_ACTIVE", "1")
    with pytest.raises(PlanproofError, match="may not start"):
        desk.review()


def test_a_reviews_own_report_is_no_plan(desk):
    desk.play(*clean())
    desk.review(preset="team")
    report = "docs/plans/renew-review.html"
    assert desk.review(report, PLAN_NAME).targets == [PLAN_NAME]
    with pytest.raises(PlanproofError, match="report of a review"):
        desk.review(report)
