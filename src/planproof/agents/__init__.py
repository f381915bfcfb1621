"""Agents by their spec, and the choice of one. Each kind is loaded only when it is asked for."""

import os
import shutil
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from planproof.errors import PlanproofError

if TYPE_CHECKING:
    from planproof.agents.base import BaseAgent
    from planproof.agents.protocol import Agent

__all__ = ["available_agents", "billing", "get_agent", "pick_agent", "running_inside"]

PROGRAMS = {"claude": "anthropic", "codex": "openai", "gemini": "google", "opencode": "opencode"}
"""The coding agents, in the order in which one is picked, with their vendors."""

HOST_VARIABLES = {
    "claude": ("CLAUDECODE",),
    "codex": ("CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"),
    "gemini": ("GEMINI_CLI",),
    "opencode": ("OPENCODE",),
}
"""What each program sets for the commands that it runs."""

_KINDS = {
    "claude": ("claude", "Claude"),
    "codex": ("codex", "Codex"),
    "gemini": ("gemini", "Gemini"),
    "opencode": ("opencode", "Opencode"),
    "api": ("api", "Api"),
    "cmd": ("command", "Command"),
    "host": ("host", "Host"),
}


def get_agent(spec: str) -> "BaseAgent":
    """The agent that a spec names, whether or not it is installed: its `require` tells that."""
    kind, _, rest = spec.strip().partition(":")
    if kind not in _KINDS or "\0" in spec:
        raise PlanproofError(
            f"there is no agent {spec!r}. Use claude, codex, gemini or opencode (each with an optional :MODEL), "
            "api:PROVIDER:MODEL, cmd:COMMAND or host."
        )
    module, name = _KINDS[kind]
    agent: BaseAgent = getattr(import_module(f"{__name__}.{module}"), name)(rest)
    return agent


def running_inside() -> str | None:
    """The coding agent whose shell started planproof, if any."""
    return next((name for name, variables in HOST_VARIABLES.items() if any(map(os.environ.get, variables))), None)


def pick_agent() -> "Agent | None":
    """One coding agent that is installed and logged in, the one that we run inside first."""
    return next(_ready(), None)


def available_agents() -> "list[Agent]":
    """Every coding agent that is installed and logged in, the one that we run inside first."""
    return list(_ready())


def billing(agent: "Agent") -> str:
    """A short phrase for what pays for this agent's calls."""
    from planproof.agents.base import BaseAgent

    return agent.login().billing if isinstance(agent, BaseAgent) else "unknown billing"


def _ready() -> "Iterator[Agent]":
    inside = running_inside()
    for name in sorted(PROGRAMS, key=lambda name: name != inside):
        if shutil.which(name) and (agent := get_agent(name)).login().ready:
            yield agent
