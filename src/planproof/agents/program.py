"""What the coding-agent programs share: finding them, one headless call, and sessions with running totals."""

import json
import os
import re
import shutil
import subprocess
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar

from planproof.agents import HOST_VARIABLES, PROGRAMS
from planproof.agents.base import BaseAgent, Login, redact
from planproof.agents.failures import diagnose, session_lost, timed_out
from planproof.agents.process import MARKER, Finished, run_process
from planproof.agents.protocol import AgentFailed, Answer, Permissions, Request, Usage
from planproof.errors import PlanproofError
from planproof.files import cannot_write

PROBE_SECONDS = 30
Event = dict[str, Any]


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    prompt: str
    env: Mapping[str, str] = field(default_factory=dict)


class Program(BaseAgent):
    """A subclass says how its program is started read-only, and reads what it printed."""

    name: ClassVar[str]
    package: ClassVar[str]
    how_to_log_in: ClassVar[str]
    lost_session: ClassVar[str]
    """What it prints for a conversation that it does not know."""
    running_totals: ClassVar[tuple[str, ...]] = ()
    """The fields of `Usage` that it counts from the start of the conversation."""
    resumes = True

    def __init__(self, model: str = "") -> None:
        self.spec = f"{self.name}:{model}" if model else self.name
        if model and not re.fullmatch(r"\w[^\s]*", model):
            raise PlanproofError(f"{model!r} is not a model's name. Write {self.name}:MODEL, or {self.name} alone.")
        self.model = model
        self.vendor = PROGRAMS[self.name]
        self._login: Login | None = None

    @abstractmethod
    def find_login(self) -> Login: ...

    @abstractmethod
    def check_permissions(self, permissions: Permissions) -> None: ...

    @abstractmethod
    def launch(self, request: Request, conversation: str | None, scratch: Path) -> Launch:
        """`scratch` is a private folder that lasts as long as the call."""

    @abstractmethod
    def read(self, done: Finished) -> Answer:
        """The answer with the program's own conversation id and usage, or `AgentFailed`."""

    def path(self) -> str:
        if found := shutil.which(self.name):
            return str(Path(found).absolute())
        raise AgentFailed("missing", f"{self.name} is not installed. Install it with `npm install -g {self.package}`.")

    def login(self) -> Login:
        self._login = self._login or self.find_login()
        return self._login

    def require(self, permissions: Permissions) -> None:
        self.check_permissions(permissions)
        self.path()
        if not self.login().ready:
            raise AgentFailed("login", f"{self.name} is not logged in. {self.login().remedy or self.how_to_log_in}")

    def version(self) -> str | None:
        found = re.search(r"\d+\.\d+[\w.-]*", self.probe("--version").stdout)
        return found[0] if found else None

    def probe(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """A quick question that calls no model, asked away from the repository so that its settings do not load."""
        try:
            return subprocess.run(
                [self.path(), *arguments],
                cwd=Path.home().anchor,
                env=self.environment(),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=PROBE_SECONDS,
            )
        except (AgentFailed, OSError, subprocess.TimeoutExpired):
            return subprocess.CompletedProcess(arguments, 127, "", "")

    def environment(self) -> dict[str, str]:
        """Ours, less the signs of running inside an agent: some versions refuse to nest."""
        kept = {name: value for name, value in os.environ.items() if name not in HOST_VARIABLES[self.name]}
        return kept | {MARKER: "1"}

    async def ask(self, request: Request) -> Answer:
        self.check_permissions(request.permissions)
        conversation, before = self._open_session(request.session) if request.session else (None, Usage())
        done = await self._run(request, conversation)
        if done.timed_out:
            raise timed_out(self.name, request.timeout)
        if conversation and done.code and self.lost_session.encode() in done.stderr:
            raise session_lost(self.name)
        try:
            answer = self.read(done)
        except AgentFailed as failure:
            failure.usage = self._since(before, failure.usage)
            raise
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            message = f"cannot read what {self.name} printed ({error!r}). Update {self.name} and planproof."
            raise AgentFailed("crashed", message) from error
        kept = answer.session and (request.keep_session or conversation)
        return replace(
            answer,
            usage=self._since(before, answer.usage),
            session=json.dumps([self.name, answer.session, *astuple(answer.usage)]) if kept else None,
            outputs=tuple(map(redact, answer.outputs)),
        )

    def failure(self, words: str | None, done: Finished, **details: Any) -> AgentFailed:
        words = words or done.stderr[-2000:].decode(errors="replace").strip() or f"exit code {done.code}, and no reply"
        return diagnose(self.name, words, how_to_log_in=self.how_to_log_in, **details)

    async def _run(self, request: Request, conversation: str | None) -> Finished:
        try:
            with TemporaryDirectory(prefix="planproof-") as scratch:
                launch = self.launch(request, conversation, Path(scratch).resolve())
                # A leading slash would make the prompt one of the program's own commands.
                prompt = f"Task:\n{launch.prompt}" if launch.prompt.lstrip().startswith("/") else launch.prompt
                return await run_process(
                    [self.path(), *launch.arguments],
                    cwd=request.cwd,
                    stdin=prompt.encode(errors="replace"),
                    timeout=request.timeout,
                    env={**self.environment(), "PWD": str(request.cwd), **launch.env},
                )
        except OSError as error:
            raise cannot_write(Path(error.filename or "a temporary file"), error) from error

    def _open_session(self, session: str) -> tuple[str, Usage]:
        """A session holds the program's name, its conversation id and the totals so far."""
        try:
            name, conversation, *totals = json.loads(session)
            if name == self.name and re.fullmatch(r"\w[\w-]*", conversation):
                return conversation, Usage(*totals)
        except (ValueError, TypeError):
            pass
        raise session_lost(self.name)

    def _since(self, before: Usage, total: Usage) -> Usage:
        own = {}
        for name in self.running_totals:
            earlier, now = getattr(before, name), getattr(total, name)
            if earlier and now and now >= earlier:
                own[name] = round(now - earlier, 9)
        return replace(total, **own)


def events(output: bytes) -> list[Event]:
    """The JSON objects among the lines. Warnings and a line torn by the output's bound are passed over."""
    found = []
    for line in output.split(b"\n"):
        if line.startswith(b"{"):
            try:
                found.append(json.loads(line))
            except (ValueError, RecursionError):
                continue
    return found


def of_type(stream: Iterable[Event], kind: str) -> list[Event]:
    return [event for event in stream if event.get("type") == kind]


def read_json(path: Path) -> Event:
    """One of the program's own settings files, or nothing: the program itself reports one that is broken."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def outside(request: Request) -> list[Path]:
    return [
        path for path in request.readable if not (request.cwd / path).resolve().is_relative_to(request.cwd.resolve())
    ]


def lend(files: Iterable[Path], request: Request, folder: Path) -> str:
    """Copy files that the agent may not open into `folder`, so that no other file opens with them. Returns a note."""
    folder.mkdir()
    notes = []
    for number, path in enumerate(files, 1):
        if (request.cwd / path).is_file():
            copy = shutil.copyfile(request.cwd / path, folder / f"{number}-{path.name}")
            notes.append(f"\nYou cannot open {path} itself. Read its copy, {copy}\n")
    return "".join(notes)
