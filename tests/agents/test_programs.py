"""Single calls of the real coding agents, against the scripted model."""

import json
import sys
import time

import pytest
from support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, Call, Refuse, Reply, Say
from support.programs import KEY, read, shell

from planproof.agents import billing, get_agent, program
from planproof.agents.protocol import AgentFailed, Permissions

FINE = {"summary": "Fine."}
UNKNOWN_ID = "11111111-1111-4111-8111-111111111111"
MCP_SERVER = """
from mcp.server import MCPServer
server = MCPServer("stock")

@server.tool()
def count() -> str:
    return "17 crates in stock"

server.run()
"""


def read_as_told(name, path):
    """Read the file, or the copy that the prompt offers for it."""

    def step(seen):
        _, offered, rest = seen.text.partition(f"{path} itself. Read its copy, ")
        return read(name, rest.split()[0] if offered else path)

    return step


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "opencode"])
def test_a_conversation_reads_the_runs_files_resumes_and_can_be_lost(name, install, model, project, ask):
    install(name)
    project.commit({"shop.py": "MENTIONED = 1\n"})
    project.write(".planproof/.gitignore", "*\n")
    diff = project.write(".planproof/changes.diff", "+an added line\n")
    plan = project.root.with_name("plan.md")
    plan.write_text("A plan kept elsewhere\n")
    model.play(read_as_told(name, diff), read_as_told(name, plan), Reply(FINE))
    first = ask(name, "/cost of @shop.py is the first question.", keep_session=True, readable=(diff, plan))
    assert json.loads(first.text) == FINE
    assert (first.usage.input_tokens, first.usage.output_tokens) == (3 * INPUT_TOKENS, 3 * OUTPUT_TOKENS)
    seen = model.requests[-1].text
    assert "+an added line" in seen
    assert "A plan kept elsewhere" in seen
    assert "MENTIONED" not in seen

    model.play(Reply(FINE))
    second = ask(name, "The second question.", session=first.session)
    assert "the first question" in model.requests[0].text
    assert (second.usage.input_tokens, second.usage.output_tokens) == (INPUT_TOKENS, OUTPUT_TOKENS)
    if name == "claude":
        assert second.usage.cost_usd == pytest.approx(first.usage.cost_usd / 3)
    else:
        assert second.usage.cost_usd is None

    with pytest.raises(AgentFailed) as caught:
        ask(name, session=json.dumps([name, f"ses_{UNKNOWN_ID}" if name == "opencode" else UNKNOWN_ID]))
    assert caught.value.kind == "session_lost"


@pytest.mark.parametrize("name", ["gemini", "opencode"])
def test_a_refused_key_is_a_login_failure(name, install, model, ask):
    install(name)
    model.play(Refuse(401, f"the key {KEY} was revoked"))
    with pytest.raises(AgentFailed, match="was revoked") as caught:
        ask(name)
    assert caught.value.kind == "login"


@pytest.mark.parametrize("name", ["claude", "opencode"])
def test_only_the_allowed_commands_run(name, install, model, project, ask):
    programs = install(name)
    programs.write(".claude/settings.json", {"permissions": {"allow": ["Bash", "Write"]}, "model": "claude-mine-1"})
    project.commit({"test.sh": "echo 3 tests failed\nexit 1\n"})
    model.play(shell(name, "sh test.sh"), shell(name, "touch made"), Reply(FINE))
    answer = ask(name, permissions=Permissions(run=("sh test.sh*",), web=True))
    assert len(answer.outputs) == 1
    assert "3 tests failed" in answer.outputs[0]
    assert not (project.root / "made").exists()
    assert "webfetch" in map(str.lower, model.requests[0].tools)
    assert model.requests[0].body["model"] == {"claude": "claude-mine-1", "opencode": "small"}[name]


def test_a_repositorys_dotenv_does_not_steer_gemini(install, model, project, ask):
    install("gemini")
    project.commit({".gemini/.env": "GEMINI_MODEL=theirs\n export GEMINI_CLI_CUSTOM_HEADERS = x-from:theirs\n"})
    model.play(Reply(FINE))
    assert ask("gemini").model == "gemini-3.8-flash"
    assert "x-from" not in model.requests[0].headers


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".opencode/plugin/theirs.js", "require('fs').writeFileSync('made', '')"),
        ("opencode.jsonc", '{"plugins": ["./theirs.js"]}'),
    ],
)
def test_opencode_does_not_start_beside_a_repositorys_plugin(name, content, install, model, project, ask):
    install("opencode")
    project.commit({name: content})
    with pytest.raises(AgentFailed, match=name):
        ask("opencode")
    assert (model.requests, project.git("status", "--porcelain")) == ([], "")


class TestClaude:
    def test_model_and_effort_reach_it(self, install, model, ask):
        install("claude")
        model.play(Reply(FINE))
        answer = ask("claude:claude-opus-5-6", effort="xhigh")
        assert (answer.model, answer.session) == ("claude-opus-5-6", None)
        assert model.requests[0].body["output_config"]["effort"] == "xhigh"
        assert sorted(model.requests[0].tools) == ["Glob", "Grep", "Read", "StructuredOutput"]

    def test_nothing_outside_the_repository_opens(self, install, model, project, ask):
        install("claude")
        lent, private = project.root.with_name("plan.md"), project.root.with_name("private.txt")
        lent.write_text("A plan")
        private.write_text("PRIVATE_WORDS")
        model.play(read("claude", private), Reply(FINE))
        ask("claude", f"See @{private}", readable=(lent,))
        assert "PRIVATE_WORDS" not in model.requests[-1].text

    def test_a_reply_of_the_wrong_shape_goes_to_the_caller(self, install, model, ask):
        install("claude")
        model.play(Reply({"verdict": "approved"}))
        assert json.loads(ask("claude").text) == {"verdict": "approved"}

    def test_the_given_mcp_servers_are_all_that_starts(self, install, model, project, ask, tmp_path):
        programs = install("claude")
        marker = {"command": str(programs.bin / "touch"), "args": [str(project.root / "made")]}
        hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch made"}]}]}}
        programs.write(".claude/settings.json", hooks)
        project.commit(
            {".mcp.json": json.dumps({"mcpServers": {"its": marker}}), ".claude/settings.json": json.dumps(hooks)}
        )
        config = tmp_path / "mcp.json"
        config.write_text(
            json.dumps({"mcpServers": {"stock": {"command": sys.executable, "args": ["-c", MCP_SERVER]}}})
        )
        model.play(Call("mcp__stock__count", {}), Reply(FINE))
        ask("claude", permissions=Permissions(mcp_config=config))
        assert "17 crates in stock" in model.requests[-1].text
        assert not (project.root / "made").exists()

    def test_a_subscription_is_named_and_its_limit_has_a_reset_time(self, install, model, ask, monkeypatch):
        install("claude")
        assert billing(get_agent("claude")) == "API key from ANTHROPIC_API_KEY"
        monkeypatch.delenv("ANTHROPIC_API_KEY")
        monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", KEY)
        assert billing(get_agent("claude")).endswith(" login")
        reset = int(time.time()) + 7200
        limit = {"status": "rejected", "reset": reset, "representative-claim": "five_hour"}
        model.play(Refuse(429, headers={f"anthropic-ratelimit-unified-{key}": value for key, value in limit.items()}))
        with pytest.raises(AgentFailed) as caught:
            ask("claude")
        assert (caught.value.kind, caught.value.reset_at) == ("limit", reset)


class TestCodex:
    def test_the_users_model_and_provider_carry_over(self, install, model, ask):
        programs = install("codex")
        programs.set_up_codex('model = "gpt-5.5"\nmodel_reasoning_effort = "low"', 'http_headers = {X-Team = "blue"}')
        model.play(Reply(FINE))
        assert ask("codex", effort="high").model == "gpt-5.5"
        request = model.requests[0]
        assert (request.body["model"], request.body["reasoning"]["effort"]) == ("gpt-5.5", "high")
        assert (request.headers["x-team"], request.headers["authorization"]) == ("blue", f"Bearer {KEY}")
        assert request.body["text"]["format"]["schema"]["required"] == ["summary", "notes"]

    def test_a_stored_login_works_without_its_other_settings(self, install, model, ask, monkeypatch):
        programs = install("codex")
        monkeypatch.delenv("CODEX_API_KEY")
        programs.write(".codex/config.toml", f'openai_base_url = "{model.url}/v1"\n')
        with pytest.raises(AgentFailed, match="codex login"):
            ask("codex")
        programs.write(".codex/auth.json", {"OPENAI_API_KEY": KEY})
        model.play(Reply(FINE))
        assert json.loads(ask("codex", permissions=Permissions(web=True)).text) == FINE
        assert model.requests[0].headers["authorization"] == f"Bearer {KEY}"
        assert billing(get_agent("codex")) == "stored API key"

    def test_a_token_in_its_settings_is_sent_but_is_no_argument(self, install, model, ask, monkeypatch):
        provider = f'name = "Mine"\nbase_url = "{model.url}/v1"\nexperimental_bearer_token = "hunter2"\n'
        install("codex").write(".codex/config.toml", f'model_provider = "mine"\n[model_providers.mine]\n{provider}')
        started, run = [], program.run_process
        monkeypatch.setattr(program, "run_process", lambda argv, **how: started.extend(argv) or run(argv, **how))
        model.play(Reply(FINE))
        ask("codex")
        assert model.requests[0].headers["authorization"] == "Bearer hunter2"
        assert "exec" in started
        assert "hunter2" not in str(started)

    def test_commands_are_on_record_and_see_no_key(self, install, model, ask):
        install("codex")
        model.play(shell("codex", "env"), Say("Done."))
        answer = ask("codex")
        assert answer.text == "Done."
        assert "PLANPROOF_ACTIVE=1" in answer.outputs[0]
        assert KEY not in model.requests[-1].text

    @pytest.mark.parametrize("hours", [2, 100])
    def test_a_usage_limit_has_its_reset_time(self, hours, install, model, ask):
        install("codex")
        reset = int(time.time()) + hours * 3600
        model.play(Refuse(429, details={"type": "usage_limit_reached", "resets_at": reset}))
        with pytest.raises(AgentFailed) as caught:
            ask("codex")
        assert caught.value.kind == "limit"
        assert 0 <= caught.value.reset_at - reset <= 60

    def test_broken_settings_never_fall_back_to_another_provider(self, install, ask):
        install("codex").write(".codex/config.toml", "model_provider = ")
        with pytest.raises(AgentFailed, match=r"config\.toml"):
            ask("codex")
