"""Specs, the choice of an agent, `cmd:` and `host`."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from planproof.agents import available_agents, billing, get_agent, pick_agent, running_inside
from planproof.agents.protocol import AgentFailed, AwaitingHost, Permissions
from planproof.errors import PlanproofError


def command(source):
    return "cmd:" + shlex.join([sys.executable, "-c", source])


@pytest.mark.parametrize(
    "spec", ["", "cursor", "cmd:", "cmd:'open", "host:alone", "claude:--help", "codex:a b", "cmd:\0"]
)
def test_a_bad_spec_is_refused(spec):
    with pytest.raises(PlanproofError):
        get_agent(spec)


def test_vendors_tell_whose_model_answers(monkeypatch):
    specs = ["claude:opus", "api:anthropic:x", "opencode:anthropic/x", "codex", "gemini", "cmd:a", "cmd:b", "host"]
    vendors = ["anthropic", "anthropic", "anthropic", "openai", "google", "cmd:a", "cmd:b", "host"]
    assert [get_agent(spec).vendor for spec in specs] == vendors
    assert [get_agent(spec).spec for spec in specs] == specs
    monkeypatch.setenv("CODEX_THREAD_ID", "1")
    assert (running_inside(), get_agent("host").vendor) == ("codex", "openai")


@pytest.mark.parametrize("spec", ["claude", "codex", "gemini", "opencode", "cmd:no-such-program"])
def test_a_missing_program_is_a_hard_stop(spec):
    with pytest.raises(AgentFailed, match=r"npm install|no such program") as caught:
        get_agent(spec).require(Permissions())
    assert caught.value.kind == "missing"


@pytest.mark.parametrize(
    ("spec", "permissions", "flag"),
    [
        ("codex", Permissions(run=("pytest *",)), "--allow-run"),
        ("gemini", Permissions(run=("pytest *",)), "--allow-run"),
        ("opencode", Permissions(mcp_config=Path("mcp.json")), "--mcp-config"),
        ("claude", Permissions(mcp_config=Path("missing.json")), "--mcp-config"),
        ("api:ollama:x", Permissions(web=True), "--allow-web"),
        ("cmd:git", Permissions(web=True), "--allow-web"),
    ],
)
def test_what_cannot_be_honoured_is_refused(spec, permissions, flag):
    with pytest.raises(PlanproofError, match=flag):
        get_agent(spec).require(permissions)


def test_the_pick_is_logged_in_and_the_one_we_run_inside(install, monkeypatch):
    assert pick_agent() is None
    programs = install("claude", "codex", "gemini", "opencode")
    assert [agent.spec for agent in available_agents()] == ["claude", "codex", "gemini", "opencode"]
    monkeypatch.setenv("GEMINI_CLI", "1")
    assert (pick_agent().spec, billing(pick_agent())) == ("gemini", "API key")

    for name in ("ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.delenv(name)
    for name in (".gemini/settings.json", ".config/opencode/opencode.json"):
        programs.write(name, {})
    assert [(agent.spec, billing(agent)) for agent in available_agents()] == [("codex", "API key from CODEX_API_KEY")]


class TestCommand:
    def test_it_gets_the_request_in_the_repository(self, project, ask):
        project.write("here.txt", "in the repository")
        spec = command("import json, sys; print(json.dumps([json.load(sys.stdin), open('here.txt').read()]))")
        request, text = json.loads(ask(spec, "检查 $(this)").text)
        assert text == "in the repository"
        assert request.pop("schema")["required"] == ["summary"]
        assert request == {"role": "review", "lens": "risk", "round": 1, "prompt": "检查 $(this)"}

    @pytest.mark.parametrize(
        ("source", "kind", "cause"),
        [
            ("raise SystemExit('out of \\x1b[31mpaper\\n\\a')", "crashed", "code 1: out of paper"),
            ("import time; time.sleep(100)", "timeout", "no reply within 2 s"),
            ("print('x' * 9_000_000)", "crashed", "flooded"),
        ],
    )
    def test_a_failure_names_its_cause(self, source, kind, cause, ask):
        with pytest.raises(AgentFailed, match=cause) as caught:
            ask(command(source), timeout=2 if kind == "timeout" else 60)
        assert caught.value.kind == kind
        assert str(caught.value).isprintable()


class TestHost:
    def test_it_waits_until_the_reply_is_there(self, project, ask):
        folder = project.root / ".planproof" / "task"
        options = {"folder": folder, "permissions": Permissions(run=("pytest *",))}
        for _ in range(2):
            with pytest.raises(AwaitingHost) as waiting:
                ask("host", "Find the fault.", **options)
            waiting.value.reply_file.touch()
        prompt = waiting.value.prompt_file.read_text()
        assert all(part in prompt for part in ("Find the fault.", '"summary"', "pytest *", str(folder / "reply.json")))
        waiting.value.reply_file.write_text('{"summary": "好"}', encoding="utf-16")
        answer = ask("host", **options)
        assert (answer.text, answer.session, get_agent("host").resumes) == ('{"summary": "好"}', None, False)

    def test_teams_keep_a_teammate_for_each_lens(self, install, project, ask, monkeypatch):
        install("claude")
        with pytest.raises(AgentFailed, match="CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"):
            ask("host:teams")
        monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
        with pytest.raises(AwaitingHost) as waiting:
            ask("host:teams")
        assert "`planproof-risk`" in waiting.value.prompt_file.read_text()
        waiting.value.reply_file.write_text("{}")
        assert ask("host:teams", folder=waiting.value.reply_file.parent).session == "planproof-risk"

    def test_a_new_teammate_is_shown_the_earlier_tasks(self, install, project, ask, monkeypatch, tmp_path):
        install("claude")
        monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
        prompts = []
        for number, options in enumerate([{}, {"lens": "ux"}, {"session": "planproof-risk"}]):
            with pytest.raises(AwaitingHost) as waiting:
                ask("host:teams", folder=tmp_path / "calls" / str(number), **options)
            prompts.append(waiting.value.prompt_file)
        assert [str(path) in prompts[2].read_text() for path in prompts] == [True, False, False]

    def test_teams_need_a_recent_claude_code(self, project, monkeypatch):
        monkeypatch.setenv("CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS", "1")
        (project.bin / "claude").write_text("#!/bin/sh\necho '2.1.9 (Claude Code)'\n")
        (project.bin / "claude").chmod(0o755)
        with pytest.raises(AgentFailed, match=r"2\.1\.32 or later, and 2\.1\.9"):
            get_agent("host:teams").require(Permissions())
