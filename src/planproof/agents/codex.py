"""Codex in its read-only sandbox, with the user's model and provider and none of their other settings."""

import json
import os
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

from planproof.agents.base import Login
from planproof.agents.process import Finished
from planproof.agents.program import Launch, Program, events, of_type
from planproof.agents.protocol import AgentFailed, Answer, Permissions, Request, Usage
from planproof.agents.strict_schema import strict_schema

# The user's MCP servers, `notify` command and allow rules all run outside the sandbox.
HEADLESS = "exec --json -s read-only --skip-git-repo-check --ignore-user-config --ignore-rules"
LOCKED = {
    "approval_policy": "never",
    "analytics.enabled": False,
    "skills.include_instructions": False,
    "shell_environment_policy.ignore_default_excludes": False,  # its commands do not see keys and tokens
}
FEATURES_OFF = (
    *("hooks", "plugins", "apps", "browser_use", "computer_use", "image_generation", "multi_agent"),
    "unbounded_connection_retries",
)
PROVIDER_SETTINGS = (
    *("model", "model_provider", "model_reasoning_effort", "model_verbosity", "model_context_window"),
    *("model_catalog_json", "service_tier", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)


class Codex(Program):
    name = "codex"
    package = "@openai/codex"
    how_to_log_in = "Run `codex login`, or set a valid CODEX_API_KEY."
    lost_session = "no rollout found"
    running_totals = ("input_tokens", "cached_tokens", "output_tokens")

    @cached_property
    def provider_settings(self) -> dict[str, Any]:
        return _provider_settings(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "config.toml")

    @cached_property
    def features_off(self) -> list[str]:
        """Codex stops at a feature that it does not know, and versions differ."""
        known = {line.partition(" ")[0] for line in self.probe("features", "list").stdout.splitlines()}
        return [feature for feature in FEATURES_OFF if feature in known or not known]

    def find_login(self) -> Login:
        try:
            settings = self.provider_settings
        except AgentFailed:
            return Login(False, "its config.toml cannot be read")
        name = settings.get("model_provider", "openai")
        provider = settings.get("model_providers", {}).get(name, {})
        if name != "openai" and not provider.get("requires_openai_auth"):
            if variable := provider.get("env_key"):
                remedy = f"Set {variable}, the key of its provider {name}."
                return Login(bool(os.environ.get(variable)), f"API key from {variable}", remedy)
            return Login(True, f"{name} account")
        if os.environ.get("CODEX_API_KEY"):
            return Login(True, "API key from CODEX_API_KEY")
        status = self.probe("login", "status")
        if status.returncode:
            return Login(False, "not logged in")
        return Login(True, "ChatGPT login" if "ChatGPT" in status.stderr + status.stdout else "stored API key")

    def require(self, permissions: Permissions) -> None:
        _ = self.provider_settings  # a broken file is the cause to name, not the login that it hides
        super().require(permissions)
        _ = self.features_off  # asked now, it holds up no call that is under way

    def check_permissions(self, permissions: Permissions) -> None:
        self.refuse(permissions, web=False)

    def launch(self, request: Request, conversation: str | None, scratch: Path) -> Launch:
        settings, env = _secrets_to_environment(self.provider_settings)
        settings |= LOCKED | {"web_search": "live" if request.permissions.web else "disabled"}
        if self.model:
            settings["model"] = self.model
        if request.effort:
            settings["model_reasoning_effort"] = request.effort
        schema = scratch / "schema.json"
        schema.write_text(json.dumps(strict_schema(request.schema)))
        arguments = [*HEADLESS.split(), "--output-schema", str(schema)]
        for feature in self.features_off:
            arguments += ["--disable", feature]
        for key, value in settings.items():
            arguments += ["-c", f"{key}={_toml(value)}"]
        if conversation:
            arguments += ["resume", conversation]
        elif not request.keep_session:
            arguments += ["--ephemeral"]
        return Launch([*arguments, "-"], request.prompt, env)

    def read(self, done: Finished) -> Answer:
        stream = events(done.stdout)
        completed = of_type(stream, "turn.completed")
        if done.code or not completed:
            failed = of_type(stream, "turn.failed")
            raise self.failure(failed[-1]["error"]["message"] if failed else None, done)
        items = [event["item"] for event in of_type(stream, "item.completed")]
        messages = of_type(items, "agent_message")
        used = completed[-1].get("usage") or {}
        return Answer(
            messages[-1]["text"] if messages else "",
            Usage(used.get("input_tokens"), used.get("cached_input_tokens"), used.get("output_tokens")),
            self.model or self.provider_settings.get("model"),
            next((event["thread_id"] for event in of_type(stream, "thread.started")), None),
            tuple(item.get("aggregated_output") or "" for item in of_type(items, "command_execution")),
        )


def _provider_settings(file: Path) -> dict[str, Any]:
    """What says who answers and who pays. Without it, code would go to a provider that the user did not choose."""
    try:
        config = tomllib.loads(file.read_text(encoding="utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise AgentFailed("crashed", f"cannot read Codex's {file}: {error}. Mend that file.") from error
    config |= config.get("profiles", {}).get(config.get("profile"), {})
    settings = {key: config[key] for key in PROVIDER_SETTINGS if key in config}
    name = settings.get("model_provider")
    if provider := config.get("model_providers", {}).get(name):
        settings["model_providers"] = {name: provider}
    return settings


def _secrets_to_environment(settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """Settings travel as arguments, which every user of the machine can list."""
    if "model_providers" not in settings:
        return dict(settings), {}
    name = settings["model_provider"]
    provider, env = dict(settings["model_providers"][name]), {}
    if (token := provider.pop("experimental_bearer_token", None)) and "env_key" not in provider:
        provider["env_key"], env["CODEX_PROVIDER_TOKEN"] = "CODEX_PROVIDER_TOKEN", token
    for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
        variable = f"CODEX_PROVIDER_SECRET_{number}"
        provider["env_http_headers"], env[variable] = {header: variable, **provider.get("env_http_headers", {})}, value
    return settings | {"model_providers": {name: provider}}, env


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False, default=str)
