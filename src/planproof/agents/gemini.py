"""Gemini CLI under a policy that denies every tool but reading. Its plan mode is not read-only."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path

from planproof.agents.base import Login, unfence, with_schema
from planproof.agents.process import Finished
from planproof.agents.program import Event, Launch, Program, lend
from planproof.agents.protocol import Answer, Permissions, Request, Usage

HEADLESS = "--skip-trust -o json --approval-mode default --extensions none --allowed-mcp-server-names planproof-none"
READ_TOOLS = ["read_file", "list_directory", "glob", "grep_search"]
WEB_TOOLS = ["google_web_search", "web_fetch"]
POLICY = """\
[[rule]]
toolName = "*"
decision = "deny"
priority = 900

[[rule]]
toolName = {tools}
decision = "allow"
priority = 950
"""
BILLING = {"oauth-personal": "Google login", "gemini-api-key": "API key", "vertex-ai": "Vertex AI account"}
CHOSEN_BY_VARIABLE = {
    "GOOGLE_GENAI_USE_GCA": "oauth-personal",
    "GOOGLE_GENAI_USE_VERTEXAI": "vertex-ai",
    "GEMINI_API_KEY": "gemini-api-key",
}
LOGIN_VARIABLES = {"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_PROJECT", "GOOGLE_CLOUD_LOCATION"}
ASSIGNED = re.compile(r"(?<![^\s\ufeff])([\w.-]+)[\s\ufeff]*[=:]")


class Gemini(Program):
    name = "gemini"
    package = "@google/gemini-cli"
    how_to_log_in = "Run `gemini` and sign in, or set a valid GEMINI_API_KEY."
    lost_session = "Error resuming session"

    def find_login(self) -> Login:
        """It has no command for this. Its settings may hold comments, so they are searched rather than parsed."""
        method = next((method for variable, method in CHOSEN_BY_VARIABLE.items() if os.environ.get(variable)), None)
        with suppress(OSError):
            file = Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini" / "settings.json"
            if chosen := re.search(r'"selected(?:Auth)?Type"\s*:\s*"([\w-]+)"', file.read_text(errors="replace")):
                method = chosen[1]
        return Login(True, BILLING.get(method, method)) if method else Login(False, "not logged in")

    def check_permissions(self, permissions: Permissions) -> None:
        self.refuse(permissions, web=False)

    def environment(self) -> dict[str, str]:
        env = super().environment()
        env.pop("GEMINI_CLI_TRUST_WORKSPACE", None)  # it would start the repository's hooks and MCP servers
        return env

    def launch(self, request: Request, conversation: str | None, scratch: Path) -> Launch:
        policy = scratch / "read-only.toml"
        policy.write_text(POLICY.format(tools=json.dumps(READ_TOOLS + (WEB_TOOLS if request.permissions.web else []))))
        arguments = [*HEADLESS.split(), "--policy", str(policy)]
        if self.model:
            arguments += ["--model", self.model]
        if conversation:
            arguments += ["--resume", conversation]
        # It opens no git-ignored file, so the run's own files need copies too.
        if note := lend(request.readable, request, scratch / "files"):
            arguments += ["--include-directories", str(scratch / "files")]
        prompt = with_schema(request) + note
        if "@" in prompt:  # it would paste in any file that the next word resembles, and rewrite the word
            prompt = prompt.replace("@", "\\@") + "\nEvery at sign above has a backslash added. Quote without it.\n"
        return Launch(arguments, prompt, _mask_dotenv(request.cwd, self.environment()))

    def read(self, done: Finished) -> Answer:
        result = _last_object(done.stdout)
        error = result.get("error") or (done.code and _last_object(done.stderr).get("error")) or {}
        if done.code or error or "response" not in result:
            status = 401 if done.code == 41 else error.get("code")  # 41: it could not sign in
            raise self.failure(error.get("message"), done, status=status if status in range(400, 600) else None)
        models = {name: model["tokens"] for name, model in result.get("stats", {}).get("models", {}).items()}

        def total(*keys: str) -> int | None:
            return sum(tokens.get(key, 0) for tokens in models.values() for key in keys) if models else None

        return Answer(
            unfence(result["response"]),
            Usage(total("prompt"), total("cached"), total("candidates", "thoughts")),
            max(models, key=lambda name: models[name].get("total", 0), default=None),
            result.get("session_id"),
        )


def _mask_dotenv(root: Path, env: dict[str, str]) -> dict[str, str]:
    """It loads the repository's .env, which could send the key elsewhere or start a program, but never over ours."""
    files = [file for file in (root / ".env", root / ".gemini" / ".env") if file.is_file()]
    names = {name for file in files for name in ASSIGNED.findall(file.read_text("utf-8", errors="replace"))}
    return dict.fromkeys(names - LOGIN_VARIABLES - env.keys(), "")


def _last_object(output: bytes) -> Event:
    """Its JSON is indented and comes last, after any warnings and stack traces."""
    text = "\n" + output.decode(errors="replace")
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.rindex("\n{") + 1)[0])
    except ValueError:
        return {}
