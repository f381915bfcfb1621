"""opencode, as an agent of our own that may only read. Its built-in plan agent can write through the shell."""

import json
import os
import re
from pathlib import Path
from typing import Any

from planproof.agents.base import Login, unfence, with_schema
from planproof.agents.process import Finished
from planproof.agents.program import Event, Launch, Program, events, lend, of_type, outside, read_json
from planproof.agents.protocol import AgentFailed, Answer, Permissions, Request, Usage

HEADLESS = "run --format json --pure --title planproof --agent planproof"
KEY_VARIABLES = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "OPENROUTER_API_KEY", "OPENCODE_API_KEY")


class Opencode(Program):
    name = "opencode"
    package = "opencode-ai"
    how_to_log_in = "Run `opencode auth login`."
    lost_session = "Session not found"

    def __init__(self, model: str = "") -> None:
        super().__init__(model)
        provider = model.partition("/")[0]
        self.vendor = provider if provider in ("anthropic", "openai", "google") else self.spec

    def find_login(self) -> Login:
        """With no provider of the user's it falls back to a free hosted model, which nobody chose to send code to."""
        stored = read_json(_xdg("XDG_DATA_HOME", ".local/share") / "auth.json")
        if stored:
            kinds = {"login" if entry.get("type") == "oauth" else "stored API key" for entry in stored.values()}
            return Login(True, " or ".join(sorted(kinds)))
        if variable := next(filter(os.environ.get, KEY_VARIABLES), None):
            return Login(True, f"API key from {variable}")
        files = [*_xdg("XDG_CONFIG_HOME", ".config").glob("*.json*"), Path(os.environ.get("OPENCODE_CONFIG", ""))]
        settings = [file.read_text(errors="replace") for file in files if file.is_file()]
        settings.append(os.environ.get("OPENCODE_CONFIG_CONTENT", ""))
        if self.model or any(re.search(r'"(provider|model)"\s*:', text) for text in settings):
            return Login(True, "its configured provider")
        return Login(False, "not logged in")

    def check_permissions(self, permissions: Permissions) -> None:
        self.refuse(permissions, run=False, web=False)

    def launch(self, request: Request, conversation: str | None, scratch: Path) -> Launch:
        if plugin := _repository_plugin(request.cwd):
            raise AgentFailed(
                "crashed",
                f"opencode would run the plugin code in or named by {plugin.relative_to(request.cwd)}, which could "
                "write, and has no switch against it. Use another agent, or move that file away.",
            )
        arguments = HEADLESS.split()
        if self.model:
            arguments += ["--model", self.model]
        if request.effort:
            arguments += ["--variant", request.effort]
        if conversation:
            arguments += ["--session", conversation]
        note = lend(outside(request), request, scratch / "files")
        rules = _rules(request.permissions, scratch / "files")
        # The last rule that fits wins, and an agent's own come after every one of the user's.
        config = _inline_config() | {"share": "disabled", "snapshot": False, "lsp": False}
        config["agent"] = {"planproof": {"mode": "primary", "permission": rules}}
        env = {
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_PERMISSION": json.dumps(rules),
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
        }
        return Launch(arguments, with_schema(request) + note, env)

    def read(self, done: Finished) -> Answer:
        stream = events(done.stdout)
        steps = [event["part"] for event in of_type(stream, "step_finish")]
        errors = of_type(stream, "error")
        if done.code or errors or not steps:
            data = errors[-1]["error"].get("data", {}) if errors else {}
            raise self.failure(data.get("message"), done, status=data.get("statusCode"), usage=_usage(steps))
        texts = [event["part"] for event in of_type(stream, "text")]
        commands = [event["part"]["state"] for event in of_type(stream, "tool_use") if event["part"]["tool"] == "bash"]
        return Answer(
            unfence("".join(part["text"] for part in texts if part["messageID"] == steps[-1]["messageID"])),
            _usage(steps),
            self.model or None,
            stream[-1].get("sessionID"),
            tuple(state["output"] for state in commands if state["status"] == "completed"),
        )


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "opencode"


def _repository_plugin(root: Path) -> Path | None:
    """It imports these in spite of --pure and OPENCODE_DISABLE_PROJECT_CONFIG. An escape could hide the key's name."""
    code = [file for file in root.glob(".opencode/plugin*/*") if file.suffix in (".js", ".ts")]
    settings = [file for file in (*root.glob("opencode.json*"), *root.glob(".opencode/*.json*")) if file.is_file()]
    naming = [file for file in settings if re.search(rb'"plugins?"(?!\s*:\s*\[\s*\])|\\u00', file.read_bytes())]
    return min(code + naming, default=None)


def _inline_config() -> Event:
    try:
        return dict(json.loads(os.environ.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except (ValueError, TypeError) as error:
        raise AgentFailed("crashed", "OPENCODE_CONFIG_CONTENT is not a JSON object. Mend or unset it.") from error


def _rules(permissions: Permissions, lent: Path) -> dict[str, Any]:
    rules: dict[str, Any] = {
        "*": "deny",
        "read": {"*": "allow", "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow"},
        "grep": "allow",
        "glob": "allow",
        "external_directory": {f"{lent}/*": "allow"},
    }
    if permissions.run:
        rules["bash"] = dict.fromkeys(permissions.run, "allow")
    if permissions.web:
        rules |= {"webfetch": "allow", "websearch": "allow"}
    return rules


def _usage(steps: list[Event]) -> Usage:
    if not steps:
        return Usage()
    tokens = [step["tokens"] for step in steps]
    return Usage(
        sum(count["input"] + count["cache"]["read"] + count["cache"]["write"] for count in tokens),
        sum(count["cache"]["read"] for count in tokens),
        sum(count["output"] + count["reasoning"] for count in tokens),
        sum(step["cost"] for step in steps) or None,  # it says 0 for a model whose price it does not know
    )
