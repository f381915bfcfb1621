"""What the loop asks of an agent, and what it gets back."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

Effort = Literal["low", "medium", "high", "xhigh"]
Failure = Literal["missing", "login", "limit", "timeout", "session_lost", "crashed"]


@dataclass(frozen=True)
class Permissions:
    """What the user lets a reviewer do beyond reading."""

    run: tuple[str, ...] = ()
    web: bool = False
    mcp_config: Path | None = None


@dataclass(frozen=True)
class Request:
    role: str
    lens: str | None
    round: int
    prompt: str
    schema: dict[str, Any]
    """JSON Schema of the reply. An agent that cannot enforce one adds it to the prompt."""
    cwd: Path
    folder: Path
    """This attempt's own folder inside the run. It may not exist yet, and is the same again on resume."""
    timeout: float = 600
    session: str | None = None
    """An earlier `Answer.session`: continue that conversation."""
    keep_session: bool = False
    """The conversation may be continued later."""
    effort: Effort | None = None
    permissions: Permissions = field(default_factory=Permissions)
    readable: tuple[Path, ...] = ()
    """Files of this run that the prompt names and the agent must be able to read, such as the diff."""


@dataclass(frozen=True)
class Usage:
    """One call's own use, never a running total. None is unknown."""

    input_tokens: int | None = None
    """All input, cached or not."""
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None


@dataclass(frozen=True)
class Answer:
    text: str
    """The reply as the model gave it. The caller validates it."""
    usage: Usage = field(default_factory=Usage)
    model: str | None = None
    session: str | None = None
    """Opaque to the caller, and safe to store."""
    outputs: tuple[str, ...] = ()
    """Output of the commands that the call's own record shows it ran."""
    period: tuple[float, float] | None = None
    """When the work began and ended, where that was not while `ask` ran."""


class AgentFailed(Exception):
    """The call gave no reply. The message names the real cause and the remedy."""

    def __init__(self, kind: Failure, message: str, *, reset_at: float | None = None, usage: Usage | None = None):
        super().__init__(message)
        self.kind = kind
        self.reset_at = reset_at
        """When a usage limit ends, in seconds since the epoch."""
        self.usage = usage or Usage()


class AwaitingHost(Exception):
    """The prompt is on disk, and the host has not replied yet."""

    def __init__(self, prompt_file: Path, reply_file: Path) -> None:
        super().__init__(str(prompt_file))
        self.prompt_file = prompt_file
        self.reply_file = reply_file


class Agent(Protocol):
    @property
    def spec(self) -> str:
        """As the user would type it, such as `claude:opus`."""

    @property
    def vendor(self) -> str:
        """Whose model answers: `anthropic`, `openai`, `google`, or the spec where that is not known."""

    @property
    def resumes(self) -> bool:
        """Whether `Request.session` continues a conversation."""

    def require(self, permissions: Permissions) -> None:
        """Raise `AgentFailed` if the agent cannot be had, `PlanproofError` if it cannot honour the permissions."""

    async def ask(self, request: Request) -> Answer:
        """Make one call. Raises `AgentFailed` or `AwaitingHost`; cancelling it ends whatever it started."""
