"""`host` and `host:teams`: the calls are files, answered by whoever started planproof."""

import os
import re

from planproof.agents import PROGRAMS, running_inside
from planproof.agents.base import BaseAgent, Login, unfence, with_schema
from planproof.agents.protocol import AgentFailed, Answer, AwaitingHost, Permissions, Request
from planproof.errors import PlanproofError
from planproof.files import read_if_there, write_atomic

TEAMS_VARIABLE = "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"
TEAMS_VERSION = "2.1.32"


class Host(BaseAgent):
    def __init__(self, variant: str = "") -> None:
        if variant not in ("", "teams"):
            raise PlanproofError(f"there is no agent {f'host:{variant}'!r}. Use host or host:teams.")
        self.resumes = self.teams = bool(variant)
        self.spec = "host:teams" if self.teams else "host"
        inside = running_inside()
        self.vendor = PROGRAMS[inside] if inside else "host"

    def login(self) -> Login:
        return Login(True, "the host's own session")

    def require(self, permissions: Permissions) -> None:
        """Permissions are passed on in the prompt file: the host's own rules decide what really runs."""
        if self.teams:
            _require_teams()

    async def ask(self, request: Request) -> Answer:
        prompt_file, reply_file = request.folder / "prompt.md", request.folder / "reply.json"
        teammate = f"planproof-{request.lens or 'planner'}" if self.teams else None
        reply = read_if_there(reply_file)
        if reply and reply.strip():
            encoding = "utf-16" if reply.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
            asked, replied = (
                (file if file.exists() else reply_file).stat().st_mtime for file in (prompt_file, reply_file)
            )
            return Answer(unfence(reply.decode(encoding, errors="replace")), session=teammate, period=(asked, replied))
        lines = [
            *(_to_teammate(teammate, request) if teammate else []),
            with_schema(request),
            f"The repository is {request.cwd}",
            *_grants(request.permissions),
            f"Change no file but this one, and write that JSON object to it: {reply_file}\n",
        ]
        if not prompt_file.exists():  # the host may be reading it, and its date tells how long the call took
            write_atomic(prompt_file, "\n".join(lines).encode(errors="replace"), durable=False)
        raise AwaitingHost(prompt_file, reply_file)


def _to_teammate(teammate: str, request: Request) -> list[str]:
    """A run may be resumed after its team was shut down, and a later round's prompt presumes the earlier ones."""
    address = f"This task is for the teammate `{teammate}`.\n"
    prompts = sorted(request.folder.parent.glob("*/prompt.md")) if request.session else []
    earlier = [str(path) for path in prompts if (read_if_there(path) or b"").startswith(address.encode())]
    if not earlier:
        return [address]
    catch_up = "If you did not answer its earlier tasks, first read them, each with the reply.json beside it:"
    return [address, catch_up, *earlier, ""]


def _grants(permissions: Permissions) -> list[str]:
    lines = [f"You may run commands that match `{pattern}`." for pattern in permissions.run]
    if permissions.web:
        lines.append("You may search and read the web.")
    if permissions.mcp_config:
        lines.append(f"You may use the MCP servers of {permissions.mcp_config}, where you have them.")
    return lines


def _require_teams() -> None:
    from planproof.agents.claude import Claude

    if os.environ.get(TEAMS_VARIABLE) != "1":
        raise AgentFailed(
            "missing",
            f'Agent Teams is off. Set "{TEAMS_VARIABLE}": "1" under "env" in ~/.claude/settings.json '
            "and restart Claude Code, or use --agent host.",
        )
    version = Claude().version()
    if version is None or _numbers(version) < _numbers(TEAMS_VERSION):
        raise AgentFailed(
            "missing",
            f"Agent Teams needs Claude Code {TEAMS_VERSION} or later, and {version or 'none'} is on PATH. "
            "Run `claude update`, or use --agent host.",
        )


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
