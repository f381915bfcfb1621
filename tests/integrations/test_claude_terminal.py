"""The real Claude Code, in plan mode, with a scripted model."""

import json
import re
import shlex

from support.claude_terminal import ClaudeTerminal
from support.model_server import Call, Say
from support.scripted import MENDED, PLAN, STEP, edit, finding, review, revision

from planproof.integrations.plugin import FOLDER

APPROVAL = r"(?s)Ready to code.*manually approve"


def converse(model, *steps):
    """Play the steps to the main conversation, and return its requests. Others, such as for a title, get a word."""
    script, seen = list(steps), []

    def step(request):
        if "Bash" not in request.tools:
            return Say("Renewals")
        seen.append(request)
        next_step = script.pop(0) if script else Say("The script has ended.")
        return next_step(request) if callable(next_step) else next_step

    model.play(step)
    return seen


def plan_file(request):
    return re.search(r"/\S+/\.claude/plans/\S+\.md", request.text)[0]


def write_plan(text):
    return lambda request: Call("Write", {"file_path": plan_file(request), "content": text})


def approve(terminal):
    return terminal.press("2", until="The script has ended")


def test_the_hook_sends_a_false_plan_back_and_lets_the_corrected_one_through(claude, model, library, checkout):
    present, false = Call("ExitPlanMode", {}), PLAN.replace("library/loans.py", "library/loan.py")
    seen = converse(model, write_plan(false), present, write_plan(PLAN), present)
    args = ("--plugin-dir", checkout / FOLDER, "--permission-mode", "plan", "Plan renewals")
    with ClaudeTerminal(claude, library.root, *args) as terminal:
        assert "Modify: library/loans.py" in terminal.wait_for(APPROVAL)
        assert len(seen) == 4
        assert "1 confirmed, 0 false" in approve(terminal)
    assert "Correction: `library/loans.py`" not in seen[1].text
    assert "Correction: `library/loans.py`" in seen[2].text


def test_a_plan_that_stays_false_reaches_the_user_with_a_warning(claude, model, library, checkout):
    converse(model, write_plan(PLAN.replace("library/loans.py", "library/loan.py")), *[Call("ExitPlanMode", {})] * 3)
    args = ("--plugin-dir", checkout / FOLDER, "--permission-mode", "plan", "Plan renewals")
    with ClaudeTerminal(claude, library.root, *args) as terminal:
        dialog = terminal.wait_for(APPROVAL).partition("Ready to code")[2]
    assert "Correction: `library/loans.py`" in dialog
    assert "sent back twice already" in dialog


def test_without_planproof_the_plan_goes_through_with_a_note(claude, model, library):
    assert library.project.run("install", "claude", env=claude.env).returncode == 0
    (claude.bin / "planproof").unlink()
    seen = converse(model, write_plan(PLAN), Call("ExitPlanMode", {}))
    with ClaudeTerminal(claude, library.root, "--permission-mode", "plan", "Plan renewals") as terminal:
        assert "planproof did not check this plan: it is not on PATH" in terminal.wait_for(APPROVAL)
        approve(terminal)
    assert STEP in seen[-1].text.partition("User has approved your plan")[2]


def test_a_paid_skill_that_the_model_picks_waits_for_the_user(claude, model, library, checkout):
    converse(model, Call("Skill", {"skill": "planproof:review-plan"}))
    args = ("--plugin-dir", checkout / FOLDER, "--permission-mode", "default", "Hello")
    with ClaudeTerminal(claude, library.root, *args) as terminal:
        assert 'Use skill "planproof:review-plan"?' in terminal.wait_for("Do you want to proceed|script has ended")


def test_the_skills_steps_mend_a_plan_in_plan_mode_without_a_prompt(claude, model, library, checkout):
    """The host reviews and plans, and plan mode lets it write no reply file."""

    def planproof(words):
        return Call("Bash", {"command": f"planproof {words} --format json"})

    def reply(value):
        return planproof(f"resume --background --reply 1={shlex.quote(json.dumps(value))}")

    def start(request):
        return planproof(f"review {plan_file(request)} --agent host --reviewers 1 --write --background --goal 'Renew'")

    wait = planproof("status --wait --timeout 100")
    replies = [reply(review(finding())), reply(revision(edit())), reply(review(R1="resolved"))]
    steps = [step for each in (start, *replies) for step in (each, wait)]
    seen = converse(model, write_plan(PLAN), *steps, Call("ExitPlanMode", {}))
    claude.write(".claude/settings.json", {"permissions": {"disableAutoMode": "disable"}})  # it needs a real server
    args = ("--plugin-dir", checkout / FOLDER, "--permission-mode", "plan", "/planproof:review-plan")
    with ClaudeTerminal(claude, library.root, *args) as terminal:
        assert MENDED in terminal.wait_for(f"{APPROVAL}|Do you want").partition("Ready to code")[2]
    assert "--reply N='JSON'" in seen[0].text
    assert '"outcome": "approved"' in seen[-1].text
