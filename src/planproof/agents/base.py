"""What every kind of agent shares: its state on this machine, and the framing of prompts and replies."""

import json
import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass

from planproof.agents.protocol import Answer, Permissions, Request
from planproof.errors import PlanproofError

FENCED = re.compile(r"\A(`{3,})(?:json)?[ \t]*\r?\n(.*)\n\1\Z", re.DOTALL | re.IGNORECASE)
SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)


@dataclass(frozen=True)
class Login:
    """What can be known without a call. Only a call proves that a key is valid."""

    ready: bool
    billing: str
    remedy: str = ""
    """Where the agent's usual way to log in would not help."""


class BaseAgent(ABC):
    """An `Agent` that can also describe itself to the user."""

    spec: str
    vendor: str
    resumes = False

    @abstractmethod
    def login(self) -> Login: ...

    @abstractmethod
    def require(self, permissions: Permissions) -> None: ...

    @abstractmethod
    async def ask(self, request: Request) -> Answer: ...

    def refuse(self, permissions: Permissions, *, run: bool = True, web: bool = True, mcp: bool = True) -> None:
        """Stop if the user granted something that this agent cannot be held to."""
        granted = {
            "--allow-run": run and permissions.run,
            "--allow-web": web and permissions.web,
            "--mcp-config": mcp and permissions.mcp_config,
        }
        if flags := [flag for flag, given in granted.items() if given]:
            raise PlanproofError(
                f"{self.spec} cannot honour {' or '.join(flags)}. Leave that out, or review with --review-with claude."
            )


def with_schema(request: Request) -> str:
    """The prompt for an agent that has no other way to be given the schema."""
    schema = json.dumps(request.schema, ensure_ascii=False, separators=(",", ":"))
    return (
        f"{request.prompt.rstrip()}\n\nReply with one JSON object, and nothing else, that fits this schema:\n{schema}\n"
    )


def unfence(text: str) -> str:
    """One code fence around the whole reply is how chat models deliver JSON. Nothing else is ever repaired."""
    fenced = FENCED.match(text.strip())
    return fenced[2] if fenced else text


def redact(text: str) -> str:
    """Take out the environment's keys: servers repeat them in errors, and errors are stored and shared."""
    for name, value in os.environ.items():
        if SECRET_NAME.search(name) and len(value) >= (6 if name.endswith("API_KEY") else 16):
            text = text.replace(value, f"[{name}]")
    return text


def one_line(text: str | bytes, limit: int = 300) -> str:
    """Another program's words, made fit for a one-line message. The cause tends to be first or last."""
    if isinstance(text, bytes):
        text = text.decode(errors="replace")
    line = " ".join(re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", redact(text)).split())
    if len(line) > limit:
        line = f"{line[: limit // 2]} ... {line[-limit // 2 :]}"
    return "".join(filter(str.isprintable, line)).rstrip(".")
