"""Claude Code, with only its reading tools and nothing loaded from the repository."""

import json
import os
from pathlib import Path

from planproof.agents.base import Login
from planproof.agents.process import Finished
from planproof.agents.program import Event, Launch, Program, events, lend, of_type, outside, read_json
from planproof.agents.protocol import Answer, Permissions, Request, Usage
from planproof.errors import PlanproofError

HEADLESS = "-p --output-format stream-json --verbose --strict-mcp-config --disable-slash-commands"
READ_TOOLS = ["Read", "Grep", "Glob"]
WEB_TOOLS = ["WebFetch", "WebSearch"]
PROVIDER_SETTINGS = (
    *("env", "model", "effortLevel", "modelOverrides"),
    *(
        "apiKeyHelper",
        "awsAuthRefresh",
        "awsCredentialExport",
        "gcpAuthRefresh",
        "forceLoginMethod",
        "forceLoginOrgUUID",
    ),
)


class Claude(Program):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    how_to_log_in = "Run `claude auth login`, or set a valid ANTHROPIC_API_KEY."
    lost_session = "No conversation found"
    running_totals = ("input_tokens", "cached_tokens", "output_tokens", "cost_usd")

    def find_login(self) -> Login:
        try:
            status = dict(json.loads(self.probe("auth", "status").stdout))
        except (ValueError, TypeError):
            return Login(True, "unknown billing")  # a version without the command: the call will tell
        if not status.get("loggedIn"):
            return Login(False, "not logged in")
        if status.get("apiProvider", "firstParty") != "firstParty":
            return Login(True, f"{status['apiProvider']} account")
        if status.get("apiKeySource"):  # a key wins over a login
            return Login(True, f"API key from {status['apiKeySource']}")
        return Login(True, f"Claude {status.get('subscriptionType') or 'account'} login")

    def check_permissions(self, permissions: Permissions) -> None:
        if permissions.mcp_config and not _mcp_servers(permissions.mcp_config):
            raise PlanproofError(
                f"{permissions.mcp_config} is missing or names no MCP server. "
                'Give --mcp-config a JSON file with an "mcpServers" object.'
            )

    def launch(self, request: Request, conversation: str | None, scratch: Path) -> Launch:
        schema = {key: value for key, value in request.schema.items() if key != "$schema"}
        arguments = [*HEADLESS.split(), "--permission-mode", "dontAsk", "--json-schema", json.dumps(schema)]
        if request.permissions == Permissions():
            arguments += ["--safe-mode", "--setting-sources", "user", "--tools", ",".join(READ_TOOLS)]
        else:
            arguments += _with_permissions(request.permissions, scratch)
        if self.model:
            arguments += ["--model", self.model]
        if request.effort:
            arguments += ["--effort", request.effort]
        if conversation:
            arguments += ["--resume", conversation]
        elif not request.keep_session:
            arguments += ["--no-session-persistence"]
        if note := lend(outside(request), request, scratch / "files"):
            arguments += ["--add-dir", str(scratch / "files")]
        env = {
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # else an @path in a plan pulls that file in, from anywhere
            "CLAUDE_CODE_MAX_RETRIES": os.environ.get("CLAUDE_CODE_MAX_RETRIES", "2"),  # else a 401 takes minutes
        }
        return Launch(arguments, request.prompt + note, env)

    def read(self, done: Finished) -> Answer:
        stream = events(done.stdout)
        if not (results := of_type(stream, "result")):
            raise self.failure(None, done)
        result = results[-1]
        models = result.get("modelUsage") or {}
        usage = _usage(result, list(models.values()))
        attempts = _tool_uses(stream, "StructuredOutput")
        if result.get("subtype") == "error_max_structured_output_retries" and attempts:
            text = json.dumps(attempts[-1]["input"], ensure_ascii=False)  # the caller says what is wrong with it
        elif done.code or result.get("is_error"):
            words = result.get("result") or "; ".join(result.get("errors") or [])
            status = result.get("api_error_status")
            raise self.failure(words, done, status=status, reset_at=_limit_reset(stream), usage=usage)
        elif result.get("structured_output") is not None:
            text = json.dumps(result["structured_output"], ensure_ascii=False)
        else:
            text = result.get("result") or ""
        # The model that was asked for may have fallen back to another, so name the one that answered last.
        model = next((event["message"].get("model") for event in reversed(of_type(stream, "assistant"))), None)
        return Answer(text, usage, model, result.get("session_id"), _command_outputs(stream))


def _mcp_servers(config: Path) -> list[str]:
    servers = read_json(config).get("mcpServers")
    return list(servers) if isinstance(servers, dict) else []


def _with_permissions(permissions: Permissions, scratch: Path) -> list[str]:
    """Grant exactly this. The user's settings may allow far more, so only their provider and denials carry over."""
    web = WEB_TOOLS if permissions.web else []
    tools = [*READ_TOOLS, *web, *(["Bash"] if permissions.run else [])]
    allowed = [*web, *(f"Bash({pattern})" for pattern in permissions.run)]
    if permissions.mcp_config:
        allowed += [f"mcp__{server}" for server in _mcp_servers(permissions.mcp_config)]
        isolation = ["--mcp-config", str(permissions.mcp_config.absolute())]  # safe mode would drop these servers too
    else:
        isolation = ["--safe-mode"]
    user = read_json(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json")
    settings = {key: user[key] for key in PROVIDER_SETTINGS if key in user}
    settings["permissions"] = {"allow": allowed, "deny": (user.get("permissions") or {}).get("deny", [])}
    settings["disableAllHooks"] = True
    file = scratch / "settings.json"
    file.write_text(json.dumps(settings))
    return [*isolation, "--setting-sources", "", "--settings", str(file), "--tools", ",".join(tools)]


def _usage(result: Event, models: list[Event]) -> Usage:
    if not models:
        return Usage()

    def total(*keys: str) -> int:
        return sum(model.get(key, 0) for model in models for key in keys)

    return Usage(
        total("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
        total("cacheReadInputTokens"),
        total("outputTokens"),
        result.get("total_cost_usd"),
    )


def _blocks(stream: list[Event], role: str, kind: str) -> list[Event]:
    contents = [event["message"]["content"] for event in of_type(stream, role)]
    return [block for content in contents if isinstance(content, list) for block in of_type(content, kind)]


def _tool_uses(stream: list[Event], tool: str) -> list[Event]:
    return [block for block in _blocks(stream, "assistant", "tool_use") if block["name"] == tool]


def _command_outputs(stream: list[Event]) -> tuple[str, ...]:
    denied = {denial.get("tool_use_id") for denial in of_type(stream, "result")[-1].get("permission_denials") or []}
    ran = {block["id"] for block in _tool_uses(stream, "Bash")} - denied
    contents = [block["content"] for block in _blocks(stream, "user", "tool_result") if block["tool_use_id"] in ran]
    return tuple(
        content if isinstance(content, str) else "\n".join(part["text"] for part in of_type(content, "text"))
        for content in contents
    )


def _limit_reset(stream: list[Event]) -> float | None:
    limits = [event.get("rate_limit_info") or {} for event in of_type(stream, "rate_limit_event")]
    return next((limit.get("resetsAt") for limit in reversed(limits) if limit.get("status") == "rejected"), None)
