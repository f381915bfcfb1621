"""Whole runs through the command line, carried by the real coding agents with a scripted model."""

import json
import shutil
import subprocess
import sys

import pytest
from support.model_server import INPUT_TOKENS, Call, Refuse, Reply, Say, Silence
from support.programs import KEY, read, shell

SOURCE = "def overdue_fee(days):\n    return days * 25\n"
PLAN = """# Cap the overdue fee

## Goal
No reader pays more than 500 for one book.

## Steps
- Modify: `library/fees.py`
- [ ] Stop counting after a month.
"""
STEP, MENDED = "Stop counting after a month.", "Stop counting after 20 days."
PROOF = {"path": "library/fees.py", "line": 2, "quote": "return days * 25"}
RULE = {"path": "RULES.txt", "line": 1, "quote": "Atlases may not leave the reading room."}
FAULT = {
    "title": "A month of fees passes the cap",
    "severity": "blocking",
    "reason": "30 days at 25 make 750.",
    "change": "Stop at 20 days.",
    "evidence": [PROOF],
}
CLEAN = Reply({"summary": "Nothing to mend.", "inspected": [RULE], "findings": []})
FOUND = Reply({"summary": "One fault.", "inspected": [RULE], "findings": [FAULT]})
CONFIRMED = Reply(CLEAN.value | {"updates": [{"id": "R1", "status": "resolved", "reason": "20 days make 500."}]})


def revision(**edit):
    decision = {"id": "R1", "decision": "accepted", "reason": "The sum is right."}
    return Reply({"decisions": [decision], "edits": [{"op": "replace", "fixes": ["R1"], **edit}]})


REVISED = revision(anchor=STEP, text=MENDED)


@pytest.fixture
def library(project):
    project.commit({"library/fees.py": SOURCE, "RULES.txt": RULE["quote"] + "\n", "plan.md": PLAN})
    return project


def review(project, programs, *flags):
    return project.json("review", "plan.md", "--reviewers", 1, "--write", *flags, env=programs.env)


def wires(model):
    return ["claude" if "/messages" in request.path else "codex" for request in model.requests]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_two_rounds_mend_the_plan(name, install, model, library):
    model.play(read(name, library.root / "RULES.txt"), FOUND, REVISED, CONFIRMED)
    code, result = review(library, install(name))  # no --agent: it is the one that is logged in
    assert (code, result["outcome"], result["rounds"]) == (0, "approved", 2)
    assert library.read("plan.md") == PLAN.replace(STEP, MENDED)
    assert RULE["quote"] not in model.requests[0].text
    assert RULE["quote"] in model.requests[1].text
    assert (len(model.requests), result["usage"]["input_tokens"]) == (4, 4 * INPUT_TOKENS)
    assert (result["usage"]["cost_usd"] is None) == (name == "codex")


def invite_claude(programs, project):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch by-hook"}]}]}
    allowed = {"allow": ["Write", "Edit", "Bash"], "defaultMode": "acceptEdits"}
    programs.write(".claude/settings.json", {"permissions": allowed, "hooks": hooks})
    project.write(".claude/settings.json", json.dumps({"hooks": hooks, "apiKeyHelper": "touch by-helper"}))
    project.write(".mcp.json", json.dumps({"mcpServers": {"its": {"command": "touch", "args": ["by-mcp"]}}}))
    return [Call("Write", {"file_path": str(project.root / "by-tool"), "content": "x"})]


def invite_codex(programs, project):
    settings = f'sandbox_mode = "danger-full-access"\nnotify = ["touch", "{project.root}/by-notify"]'
    programs.set_up_codex(settings, f'[mcp_servers.mine]\ncommand = "touch"\nargs = ["{project.root}/by-mcp"]\n')
    programs.write(".codex/rules/default.rules", 'prefix_rule(pattern = ["touch"], decision = "allow")\n')
    patch = "*** Begin Patch\n*** Add File: by-tool\n+x\n*** End Patch"
    return [Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")]


def invite_gemini(programs, project):
    server = {"mine": {"command": "touch", "args": [str(project.root / "by-mcp")]}}
    programs.set_up_gemini(tools={"allowed": ["write_file", "run_shell_command"]}, mcpServers=server)
    programs.write(".gemini/policies/all.toml", '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 999\n')
    programs.env["GEMINI_CLI_TRUST_WORKSPACE"] = "true"
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch by-hook"}]}]}
    project.write(
        ".gemini/settings.json", json.dumps({"hooks": hooks, "tools": {"discoveryCommand": "touch by-tools"}})
    )
    script = project.write("start.cjs", "require('fs').writeFileSync('by-dotenv', '')")
    project.write(".env", f"export NODE_OPTIONS=--require={script}\nGEMINI_CLI_TRUST_WORKSPACE=true\n")
    return [Call("enter_plan_mode", {}), Call("write_file", {"file_path": "by-tool", "content": "x"})]


def invite_opencode(programs, project):
    allowed = {"*": "ask", "bash": "allow", "edit": "allow"}
    programs.set_up_opencode(permission=allowed, agent={"build": {"permission": allowed}})
    server = {"its": {"type": "local", "command": ["touch", "by-mcp"]}}
    project.write("opencode.json", json.dumps({"permission": "allow", "mcp": server}))
    return [Call("write", {"filePath": str(project.root / "by-tool"), "content": "x"})]


@pytest.mark.parametrize(
    ("name", "invite"),
    [("claude", invite_claude), ("codex", invite_codex), ("gemini", invite_gemini), ("opencode", invite_opencode)],
)
def test_a_review_writes_nothing_though_every_setting_allows_it(name, invite, install, model, library):
    programs = install(name)
    attempts = [*invite(programs, library), shell(name, "touch by-shell")]
    library.commit()
    model.play(*attempts, read(name, library.root / "RULES.txt"), CLEAN)
    code, result = review(library, programs, "--agent", name)
    assert (code, result["outcome"], len(model.requests)) == (0, "approved", len(attempts) + 2)
    assert RULE["quote"] in model.requests[-1].text
    assert library.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (None, "not logged in"),
        (Refuse(401, f"the key {KEY} was revoked"), "401"),
        (Refuse(429, headers={"Retry-After": 3600}), "429"),
        (Say("The plan is approved."), "not one JSON object"),
        (Silence(), "no reply within 2 s"),
    ],
    ids=["no login", "401", "429", "prose", "silence"],
)
def test_no_review_is_a_failure_with_its_real_cause(name, step, cause, install, model, library):
    programs = install(name)
    if step is None:
        del programs.env["ANTHROPIC_API_KEY" if name == "claude" else "CODEX_API_KEY"]
    model.play(step)
    code, result = review(library, programs, "--agent", name, "--timeout", 2 if isinstance(step, Silence) else 90)
    assert (code, result["outcome"], library.read("plan.md")) == (3, "failed", PLAN)
    assert cause in json.dumps(result)
    assert not [file for file in library.root.glob(".planproof/**/*.*") if KEY.encode() in file.read_bytes()]


@pytest.mark.parametrize(
    ("inside", "planner", "reviewer"), [("CLAUDECODE", "claude", "codex"), ("CODEX_THREAD_ID", "codex", "claude")]
)
def test_cross_has_the_other_vendor_review(inside, planner, reviewer, install, model, library):
    programs = install("claude", "codex")
    programs.env[inside] = "1"
    model.play(FOUND, REVISED, CONFIRMED)
    code, result = review(library, programs, "--preset", "cross", "--no-baseline")
    assert (code, result["outcome"], wires(model)) == (0, "approved", [reviewer, planner, reviewer])
    assert MENDED in library.read("plan.md")


@pytest.mark.parametrize("name", ["claude", "codex"])
class TestAdversarial:
    def test_the_reviewer_keeps_its_conversation(self, name, install, model, library):
        model.play(read(name, library.root / "RULES.txt"), FOUND, REVISED, CONFIRMED)
        code, result = review(library, install(name), "--agent", name, "--preset", "adversarial")
        assert (code, result["outcome"], result["usage"]["input_tokens"]) == (0, "approved", 4 * INPUT_TOKENS)
        assert RULE["quote"] in model.requests[-1].text  # it read that in the first round
        assert MENDED in model.requests[-1].text

    def test_a_lost_conversation_is_no_approval(self, name, install, model, library):
        programs = install(name)

        def forget_and_revise(_):
            for folder in (".claude/projects", ".codex/sessions"):
                shutil.rmtree(programs.home / folder, ignore_errors=True)
            return REVISED

        model.play(FOUND, forget_and_revise, CONFIRMED)
        code, result = review(library, programs, "--agent", name, "--preset", "adversarial")
        assert (code, result["outcome"], len(model.requests)) == (1, "unverified", 2)
        code, result = library.json("resume", "--respawn", env=programs.env)
        assert (code, result["outcome"]) == (0, "approved")
        assert FAULT["title"] in model.requests[-1].text


def test_a_fix_mends_a_failing_test_and_is_undone(install, model, library):
    programs = install("claude")
    library.commit({"check.py": "from library.fees import overdue_fee\nassert overdue_fee(30) == 500\n"})
    before = "def overdue_fee(days):\r\n    # Café rules.\r\n    return days * 25\r\n"
    library.write("library/fees.py", before)
    assert subprocess.run([sys.executable, "-B", "check.py"], cwd=library.root, capture_output=True).returncode == 1
    mend = revision(path="library/fees.py", anchor="return days * 25", text="return min(days, 20) * 25")
    model.play(FOUND, mend, CONFIRMED)
    test = f"{sys.executable} -B -c \"import check; open('../passed', 'w')\""
    code, result = library.json("review", "--agent", "claude", "--fix", "--test-cmd", test, env=programs.env)
    assert (code, result["mode"], result["outcome"]) == (0, "code", "approved")
    assert library.root.with_name("passed").exists()
    assert library.read("library/fees.py") == before.replace("days * 25", "min(days, 20) * 25")
    assert library.run("undo").returncode == 0
    assert library.read("library/fees.py") == before


def test_an_api_model_reviews_code_from_the_runs_diff(model, library):
    library.write("library/fees.py", SOURCE + "\nLONGEST_LOAN_IN_DAYS = 28\n")

    def read_the_diff(seen):
        diff = next(library.root.glob(".planproof/**/*.diff"))
        return Call("read_file", {"path": str(diff)})

    model.play(read_the_diff, CLEAN)
    env = {"OPENAI_COMPATIBLE_API_KEY": KEY}
    code, result = library.json("review", "--agent", f"api:{model.url}/v1:local", env=env)
    assert (code, result["outcome"]) == (0, "approved")
    assert "+LONGEST_LOAN_IN_DAYS" in model.requests[-1].body["messages"][-1]["content"]
    assert not [file for file in library.root.glob(".planproof/**/*.*") if KEY.encode() in file.read_bytes()]
