"""`api:` agents through the real client libraries, against the scripted model."""

import json
import time

import anyio
import pytest
from support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, Call, Refuse, Reply, Say, Silence

from planproof.agents import billing, get_agent
from planproof.agents.api_tools import Tools
from planproof.agents.protocol import AgentFailed, Permissions
from planproof.errors import PlanproofError

KEY = "sk-test-0123456789abcdef"
FINE = {"summary": "Fine."}
SPECS = [
    "api:anthropic:claude-sonnet-5-5",
    "api:openai:gpt-6.1-sol",
    "api:google:gemini-3.8-flash",
    "api:ollama:qwen3:8b",
    "api:{url}/v1:local",
]


@pytest.fixture(autouse=True)
def providers(model, monkeypatch):
    for name in ("ANTHROPIC", "OPENAI", "GOOGLE"):
        monkeypatch.setenv(f"{name}_API_KEY", KEY)
    for name, path in {"ANTHROPIC": "", "GOOGLE_GEMINI": "", "OPENAI": "/v1", "OLLAMA": "/v1"}.items():
        monkeypatch.setenv(f"{name}_BASE_URL", model.url + path)


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, which are noted instead of taken."""
    asked, sleep = [], anyio.sleep

    async def note(seconds):
        if seconds:
            asked.append(seconds)
        await sleep(0)

    monkeypatch.setattr(anyio, "sleep", note)
    return asked


@pytest.mark.parametrize("spec", SPECS)
def test_each_provider_reads_replies_and_resumes(spec, model, project, ask):
    spec = spec.format(url=model.url)
    project.commit({"shop.py": "LIMIT = 31\n"})
    model.play(Call("read_file", {"path": "shop.py"}), Reply(FINE))
    first = ask(spec, "First question.", keep_session=True, effort="high")
    assert json.loads(first.text) == FINE
    assert "LIMIT = 31" in model.requests[1].text
    assert (first.usage.input_tokens, first.usage.output_tokens) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    has_vendor = get_agent(spec).vendor != spec
    assert bool(first.usage.cost_usd) == has_vendor
    assert (KEY in str(model.requests[0].headers)) == has_vendor

    model.play(Reply(FINE))
    second = ask(spec, "Second question.", session=first.session)
    assert "First question." in model.requests[0].text
    assert second.usage.input_tokens == INPUT_TOKENS
    assert KEY not in second.session + "".join(file.read_text() for file in project.root.glob(".planproof/*/*"))


@pytest.mark.parametrize("spec", SPECS[:3])
def test_a_refused_key_is_named_once_and_never_repeated(spec, model, ask):
    model.play(Refuse(401, f"Incorrect API key: {KEY}"))
    with pytest.raises(AgentFailed, match=r"401.*Incorrect API key.*_API_KEY") as caught:
        ask(spec)
    assert (caught.value.kind, len(model.requests)) == ("login", 1)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize("spec", SPECS[:3])
def test_retry_after_is_honoured(spec, model, ask, waits):
    model.play(Refuse(429, headers={"Retry-After": 7}), Refuse(503), Reply(FINE))
    assert json.loads(ask(spec).text) == FINE
    assert waits == [7, 3]


def test_retries_are_bounded(model, ask, waits):
    model.play(Refuse(500, "the disk is on fire"))
    with pytest.raises(AgentFailed, match="the disk is on fire"):
        ask(SPECS[1])
    assert len(model.requests) == len(waits) + 1 == 4


def test_a_long_wait_is_a_limit_with_its_reset_time(model, ask):
    model.play(Call("list_files", {}), Refuse(429, headers={"Retry-After": 3600}))
    with pytest.raises(AgentFailed) as caught:
        ask(SPECS[1])
    assert (caught.value.kind, caught.value.usage.input_tokens) == ("limit", INPUT_TOKENS)
    assert caught.value.reset_at == pytest.approx(time.time() + 3600, abs=120)


def test_a_silent_server_times_out(model, ask):
    model.play(Silence())
    with pytest.raises(AgentFailed) as caught:
        ask(SPECS[3], timeout=0.5)
    assert caught.value.kind == "timeout"


def test_a_server_that_is_down_is_named(model, ask, waits):
    model.shutdown()
    model.server_close()
    with pytest.raises(AgentFailed, match="onnection"):
        ask(SPECS[3])


def test_prose_goes_to_the_caller(model, ask):
    model.play(Say("Looks good to me!"))
    assert ask(SPECS[0]).text == "Looks good to me!"
    assert len(model.requests) == 1


@pytest.mark.parametrize("spec", SPECS[3:])
def test_after_prose_a_local_server_is_asked_to_hold_its_model_to_the_schema(spec, model, ask):
    spec = spec.format(url=model.url)
    model.play(Say("Looks good to me!"), Reply(FINE))
    assert json.loads(ask(spec).text) == FINE
    assert model.requests[1].body["response_format"]["json_schema"]["schema"]["required"] == ["summary"]
    model.play(Say("Looks good to me!"), Refuse(400, "response_format is not supported"))
    assert ask(spec).text == "Looks good to me!"


def test_a_model_that_never_replies_is_stopped(model, ask, monkeypatch):
    monkeypatch.setattr("planproof.agents.api_conversation.MOST_TURNS", 4)
    model.play(Call("write_file", {"path": "x"}))
    with pytest.raises(AgentFailed, match="never replied"):
        ask(SPECS[3])
    assert "There is no tool write_file" in model.requests[-1].text
    assert "Stop reading now" in model.requests[-1].text


@pytest.mark.parametrize("session", ["api:ollama:qwen3:8b /no/such/file", '["claude", "abc"]'])
def test_an_unknown_session_is_lost(session, ask):
    with pytest.raises(AgentFailed) as caught:
        ask(SPECS[3], session=session)
    assert caught.value.kind == "session_lost"


def test_a_missing_key_names_its_variable(monkeypatch):
    assert billing(get_agent(SPECS[0])) == "API key from ANTHROPIC_API_KEY"
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(AgentFailed, match="ANTHROPIC_API_KEY"):
        get_agent(SPECS[0]).require(Permissions())


@pytest.mark.parametrize(
    ("spec", "url", "name"),
    [
        ("api:http://localhost:8080/v1:qwen3:8b", "http://localhost:8080/v1", "qwen3:8b"),
        ("api:https://llm.example.invalid:org/model", "https://llm.example.invalid", "org/model"),
        ("api:http://[::1]:8080:small", "http://[::1]:8080", "small"),
    ],
)
def test_a_url_and_a_model_come_apart(spec, url, name):
    assert (get_agent(spec).url, get_agent(spec).model) == (url, name)


@pytest.mark.parametrize(
    "target",
    [
        "",
        "openai",
        "acme:m",
        "http://localhost:8080/v1",
        "http://me:hunter2@localhost/v1:m",
        "http://localhost?hunter2:m",
    ],
)
def test_a_bad_spec_is_refused_without_repeating_it(target):
    with pytest.raises(PlanproofError, match="api:PROVIDER:MODEL") as caught:
        get_agent(f"api:{target}")
    assert "hunter2" not in str(caught.value)


class TestTools:
    @pytest.fixture
    def tools(self, project):
        secrets = dict.fromkeys([".env", "deploy/.env.production", "deploy/site.pem", "build/out.txt"], "TOP_SECRET\n")
        project.commit(
            secrets | {".gitignore": "build/\n", ".env.example": "PORT=\n", "src/secrets.py": "a = 1\nb = 2\n"}
        )
        project.write(".planproof/other.diff", "TOP_SECRET\n")
        project.root.with_name("outside.txt").write_text("TOP_SECRET\n")
        for link, target in {"to-env": ".env", "to-build": "build/out.txt", "to-outside": "../outside.txt"}.items():
            (project.root / link).symlink_to(target)
        return Tools(project.root, [project.write(".planproof/run.diff", "+added\n")])

    @pytest.mark.parametrize(
        "path",
        [
            *(".env", "src/../.env", "deploy/.env.production", "deploy/site.pem", "build/out.txt", ".git/config"),
            *(".planproof/other.diff", "../outside.txt", "{root}/../outside.txt", "to-env", "to-build", "to-outside"),
            *("", "src", "a\0b"),
        ],
    )
    def test_what_is_secret_ignored_or_outside_stays_closed(self, tools, project, path):
        assert tools.call("read_file", {"path": path.format(root=project.root)}).startswith("Cannot read")

    def test_search_and_list_show_no_more_than_read(self, tools):
        assert tools.call("search", {"text": "top_secret"}) == "No match."
        assert tools.call("list_files", {"glob": "deploy"}) == "No file fits."
        assert tools.call("search", {"text": "B =", "glob": "**/*.py"}) == "src/secrets.py:2: b = 2"

    def test_source_and_the_runs_own_files_open(self, tools, project):
        assert tools.call("read_file", {"path": "src/secrets.py", "start_line": 2}) == "2\tb = 2"
        assert tools.call("read_file", {"path": str(project.root / ".env.example")}) == "1\tPORT="
        assert tools.call("read_file", {"path": ".planproof/run.diff"}) == "1\t+added"

    def test_results_are_bounded_and_say_so(self, project):
        project.write("long.txt", "a line of text\n" * 20_000)
        tools = Tools(project.root)
        for result in (tools.read_file("long.txt"), tools.search("line")):
            assert len(result) < 41_000
            assert result.splitlines()[-1].startswith("[There")

    def test_bad_arguments_are_explained(self, tools):
        assert "path: Missing" in tools.call("read_file", {"file": "a.py"})
