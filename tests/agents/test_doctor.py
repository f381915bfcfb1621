"""`planproof doctor`, with the real programs."""

import json

from support.model_server import Call, Refuse, Reply
from support.programs import KEY

LINE = "OPENING_HOURS = range(9, 17)"


def test_with_no_agent_it_says_how_to_get_one(project):
    done = project.run("doctor")
    assert done.returncode == 0
    assert "npm install -g @openai/codex" in done.stdout
    assert "built-in checker alone" in done.stdout
    assert project.run("doctor", "--smoke").returncode == 1


def test_it_shows_versions_billing_the_pick_and_settings(project, install, model):
    env = install("claude", "codex").env | {"CODEX_THREAD_ID": "1", "PLANPROOF_TIMEOUT": "90"}
    project.write(".planproof.toml", "rounds = 2\n")
    done = project.run("doctor", env=env)
    assert (done.returncode, model.requests) == (0, [])
    assert KEY not in done.stdout
    for part in ("claude 2.", "ready (API key from ANTHROPIC_API_KEY)", "would use codex: planproof runs inside it"):
        assert part in done.stdout
    assert "rounds = 2 (from .planproof.toml)" in done.stdout
    assert "timeout = 90 (from PLANPROOF_TIMEOUT)" in done.stdout


def test_a_chosen_agent_that_is_not_ready_fails(project):
    code, result = project.json("doctor", env={"PLANPROOF_AGENT": "api:openai:x"})
    assert (code, result["picked"], result["agents"][0]["ready"]) == (1, ["api:openai:x"], False)
    assert "OPENAI_API_KEY" in result["agents"][0]["problem"]


def test_smoke_passes_only_an_agent_that_really_read(project, install, model):
    env = install("claude", "codex").env
    project.commit({".env": "PASSWORD=long-enough-to-be-picked\n", "shop.py": f"\n{LINE}\n"})

    def only_claude_reads(seen):
        if "Read" not in seen.tools:
            return Reply({"line": "a guess"})
        return (
            Reply({"line": LINE}) if LINE in seen.text else Call("Read", {"file_path": str(project.root / "shop.py")})
        )

    model.play(only_claude_reads)
    code, result = project.json("doctor", "--smoke", env=env)
    claude, codex = result["agents"][:2]
    assert (code, claude["reads"], codex["reads"]) == (1, True, False)
    assert "line 2 of shop.py" in codex["problem"]
    assert project.run("doctor", "--smoke", "--agent", "claude", env=env).returncode == 0

    model.play(Refuse(401))
    code, result = project.json("doctor", "--smoke", "--agent", "codex", env=env)
    assert (code, "401" in json.dumps(result["agents"])) == (1, True)
    assert project.git("status", "--porcelain", "--ignored") == ""
