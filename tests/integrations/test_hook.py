import json
import subprocess
import sys

import pytest
from support.scripted import MENDED_PLAN, PLAN, clean, finding, question, review, when

from planproof.integrations import hook
from planproof.integrations.skills import hook_entry

FALSE = PLAN.replace("library/loans.py", "library/loan.py")
SECOND_FILE = "- Create: `library/renewals.py`\n- [ ] Move"
LARGE, MENDED_LARGE = (text.replace("- [ ] Move", SECOND_FILE) for text in (PLAN, MENDED_PLAN))


@pytest.fixture
def event(library, project):
    def make(text, session="first"):
        file = project.home / ".claude/plans/renew.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        about = {"session_id": session, "cwd": str(project.root / "library"), "tool_name": "ExitPlanMode"}
        return json.dumps({**about, "tool_input": {"plan": text, "planFilePath": str(file)}})

    return make


@pytest.fixture
def present(event, project, monkeypatch):
    """What the model is sent back with, and what the user is shown."""
    monkeypatch.setenv("PATH", project.env["PATH"])

    def run(text, **options):
        answer = hook.answer(event(text, **options).encode())
        decided = answer.get("hookSpecificOutput", {})
        back = decided["permissionDecisionReason"] if decided.get("permissionDecision") == "deny" else None
        return back, answer.get("systemMessage")

    return run


@pytest.fixture
def reviewer(library, monkeypatch):
    monkeypatch.setenv("PLANPROOF_AUTO_REVIEW", "true")
    monkeypatch.setenv("PLANPROOF_AGENT", library.agent.spec)
    return library.agent


def test_an_error_goes_back_with_its_correction(project, event):
    done = project.run("hook", stdin=event(FALSE), cwd=project.home)
    answer = json.loads(done.stdout)["hookSpecificOutput"]
    assert (done.returncode, answer["permissionDecision"]) == (0, "deny")
    assert "line 7, `library/loan.py`" in answer["permissionDecisionReason"]
    assert "Correction: `library/loans.py`" in answer["permissionDecisionReason"]
    assert project.git("status", "--porcelain", "--ignored") == ""


def test_a_true_plan_passes_with_its_counts(present):
    assert present(PLAN) == (None, "planproof: of the plan's claims, 1 confirmed, 0 false, 0 unverifiable.")


def test_a_warning_is_not_sent_back_even_under_strict(present, monkeypatch):
    monkeypatch.setenv("PLANPROOF_STRICT", "true")
    back, note = present(PLAN + "\nThe rule is at `library/loans.py:~90`.\n")
    assert back is None
    assert "1 doubtful" in note


def test_the_way_out_that_it_names_works(present):
    assert "<!-- planproof: ignore -->" in present(FALSE)[0]
    assert present(FALSE.replace("loan.py`", "loan.py` <!-- planproof: ignore -->"))[0] is None


def test_one_plan_goes_back_twice_at_most(present):
    answers = [present(FALSE + f"\nAttempt {number}.\n") for number in range(4)]
    assert [bool(back) for back, _ in answers] == [True, True, False, False]
    assert "Still false" in answers[2][1]
    assert "library/loan.py" in answers[2][1]
    assert present(FALSE, session="second")[0]
    assert present(FALSE.replace("# Let readers", "# Let staff"))[0]


def test_a_new_title_does_not_start_the_count_again(present):
    backs = [present(FALSE.replace("# Let", f"# Draft {number}: let"))[0] for number in range(3)]
    assert [bool(back) for back in backs] == [True, True, False]


def test_without_a_place_to_count_it_only_tells_the_user(present, project):
    (project.home / ".local").write_text("a file in the way")
    back, note = present(FALSE)
    assert back is None
    assert "library/loan.py" in note


def test_it_never_starts_itself(present, monkeypatch):
    monkeypatch.setenv("PLANPROOF_ACTIVE", "1")
    assert present(FALSE) == (None, None)


@pytest.mark.parametrize(
    "stdin",
    ["", "[1]", '{"tool_input": {}}', '{"tool_input": {"plan": 7}}', '{"cwd": "/gone", "tool_input": {"plan": "x"}}'],
)
def test_a_bad_event_lets_the_plan_through_with_a_note(project, stdin):
    done = project.run("hook", stdin=stdin)
    assert done.returncode == 0
    assert "did not check" in json.loads(done.stdout)["systemMessage"]
    assert "deny" not in done.stdout


def test_a_repository_cannot_switch_on_spending(present, library, project, monkeypatch):
    monkeypatch.setenv("PLANPROOF_AGENT", library.agent.play(*clean()).spec)
    project.write(".planproof.toml", "auto_review = true\n")
    back, note = present(LARGE)
    assert (back, library.agent.requests()) == (None, [])
    assert "a repository may not" in note


@pytest.mark.parametrize(("script", "said"), [(None, "not on PATH"), ("#!/bin/sh\nexit 2\n", "failed to run")])
def test_the_shell_speaks_up_where_planproof_cannot(project, script, said):
    if script:
        (project.bin / "planproof").write_text(script)
        (project.bin / "planproof").chmod(0o755)
    command = hook_entry()["hooks"][0]["command"]
    done = subprocess.run(["/bin/sh", "-c", command], env=project.env, capture_output=True, text=True, check=True)
    assert said in json.loads(done.stdout)["systemMessage"]


@pytest.mark.parametrize("text", [FALSE, LARGE])
def test_checking_loads_nothing_heavy(project, event, text):
    (project.root / ".planproof").mkdir()
    argv = [sys.executable, "-X", "importtime", "-m", "planproof", "hook"]
    done = subprocess.run(argv, input=event(text), env=project.env, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "planproof.facts" in loaded
    assert not loaded & {"pydantic", "anyio", "rich", "jinja2"}


@pytest.mark.parametrize(
    "text", [LARGE, PLAN + "\n## Trade-offs\nA queue would also do.\n", PLAN + "\n## 设计决策\n不用队列。\n"]
)
def test_the_model_is_told_once_to_offer_a_review(present, text):
    back, _ = present(text)
    assert all(choice in back for choice in ("Always", "This once", "Never"))
    assert "cross" not in back
    assert present(text)[0] is None


def test_cross_is_offered_beside_a_second_vendor(present, project, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    (project.bin / "codex").touch(0o755)
    assert "`cross`" in present(LARGE)[0]


def test_the_offered_command_ends_the_offers(present, project):
    assert "`planproof config set auto-review false`" in present(LARGE)[0]
    assert project.run("config", "set", "auto-review", "false").returncode == 0
    assert present(LARGE, session="second")[0] is None


def test_a_trivial_or_false_plan_costs_no_call(present, reviewer):
    assert present(PLAN)[0] is None
    assert "false" in present(LARGE.replace("library/loans.py", "library/loan.py"))[0]
    assert reviewer.requests() == []


def test_findings_go_back_and_the_mended_plan_is_approved(present, reviewer, project):
    reviewer.play(when("review", review(finding()), nth=1), when("review", review(R1="resolved")))
    back, _ = present(LARGE)
    assert "R1 (blocking) The last day of a loan has no test" in back
    assert "library/loans.py:9" in back
    back, note = present(MENDED_LARGE)
    assert back is None
    assert "approved" in note
    assert "approved" in present(MENDED_LARGE)[1]
    assert [request["role"] for request in reviewer.requests()] == ["review", "review"]


def test_the_chosen_preset_reviews_and_never_edits_the_plan(present, reviewer, project, monkeypatch):
    monkeypatch.setenv("PLANPROOF_AUTO_REVIEW_PRESET", "team")
    reviewer.play(when("review", review(finding()), lens="risk"), *clean(), when("challenge", {"verdicts": []}))
    assert "R1" in present(LARGE)[0]
    assert len(reviewer.requests("review")) == 5
    assert (project.home / ".claude/plans/renew.md").read_text() == LARGE
    back, note = present(LARGE)  # the model disagrees, and presents it unchanged
    assert back is None
    assert "1 of its findings open" in note


def test_a_reviewers_question_is_passed_on(present, reviewer):
    reviewer.play(when("review", review(questions=[question()])))
    assert "Ask the user: May an overdue loan be renewed?" in present(LARGE)[0]


def test_a_failed_review_lets_the_plan_through_and_says_so(present, reviewer):
    reviewer.play(when("review", exit=1))
    back, note = present(LARGE)
    assert back is None
    assert "did not finish" in note


def test_a_review_that_outlasts_the_hook_is_ended(present, reviewer, monkeypatch):
    monkeypatch.setattr("planproof.integrations.auto_review.REVIEW_SECONDS", 0.5)
    reviewer.play(when("review", review(), sleep=600))
    assert "did not finish" in present(LARGE)[1]


@pytest.mark.parametrize(
    ("text", "setting", "code", "said"),
    [
        (FALSE, "", 1, "Correction: `library/loans.py`"),
        (PLAN, "true", 0, "Present the plan"),
        (LARGE, "", 1, "This once"),
        (LARGE, "true", 1, "review-plan skill, with --preset 'team'"),
        (LARGE, "false", 0, "Present the plan"),
    ],
)
def test_an_agent_without_hooks_gets_the_same_advice(library, text, setting, code, said):
    env = {"PLANPROOF_AUTO_REVIEW": setting, "PLANPROOF_AUTO_REVIEW_PRESET": "team"}
    done = library.project.run("hook", "-", stdin=text, env=env)
    assert done.returncode == code
    assert said in done.stdout
