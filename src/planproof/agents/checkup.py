"""The state of each agent on this machine, and a real call to prove that one can read the repository."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio

from planproof.agents import get_agent
from planproof.agents.api_tools import SECRET
from planproof.agents.base import one_line
from planproof.agents.program import Program
from planproof.agents.protocol import AgentFailed, Permissions, Request
from planproof.errors import PlanproofError
from planproof.repo import Repo

SMOKE_SECONDS = 120
SCHEMA = {"type": "object", "properties": {"line": {"type": "string"}}, "required": ["line"]}
LOADED_UNASKED = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
"""An agent knows these without opening anything."""


@dataclass
class Checkup:
    spec: str
    version: str | None = None
    installed: bool = True
    ready: bool = False
    billing: str | None = None
    reads: bool | None = None
    """What the smoke test showed, if it ran."""
    problem: str | None = None


def examine(specs: Sequence[str]) -> list[Checkup]:
    """No model is called. The programs are slow to tell their versions, so all are asked at once."""
    with ThreadPoolExecutor() as pool:
        return list(pool.map(_examine, specs))


def _examine(spec: str) -> Checkup:
    agent = get_agent(spec)
    checkup = Checkup(agent.spec, agent.version() if isinstance(agent, Program) else None)
    try:
        agent.require(Permissions())
    except AgentFailed as failure:
        checkup.installed, checkup.problem = failure.kind != "missing", str(failure)
    else:
        checkup.ready, checkup.billing = True, agent.login().billing
    return checkup


async def smoke(checkups: Sequence[Checkup], repo: Repo, timeout: float | None = None) -> None:
    """Ask each agent for a line that it can only know by reading, and note in its checkup how that went."""
    path, number, line = _sample(repo)
    prompt = f"This tests that you can read the repository. Open {path}, and give the text of its line {number}."

    async def test(checkup: Checkup, folder: Path) -> None:
        request = Request("smoke", None, 1, prompt, SCHEMA, repo.root, folder, timeout or SMOKE_SECONDS)
        try:
            said = (await get_agent(checkup.spec).ask(request)).text
        except (AgentFailed, PlanproofError) as failure:
            checkup.reads, checkup.problem = False, str(failure)
            return
        with suppress(ValueError, KeyError, TypeError):
            said = str(json.loads(said)["line"])
        checkup.reads = " ".join(line.split()) in " ".join(said.split())
        if not checkup.reads:
            checkup.problem = (
                f"{checkup.spec} answered, but not with line {number} of {path}: {one_line(said, 120)!r}. "
                "Check that its sandbox works here and that its model can use tools."
            )

    with TemporaryDirectory(prefix="planproof-") as folder:
        async with anyio.create_task_group() as calls:
            for checkup in checkups:
                calls.start_soon(test, checkup, Path(folder))


def _sample(repo: Repo) -> tuple[str, int, str]:
    """A line near the top of a plain file, too long to guess."""
    # Hidden files and those in capitals, such as a licence, come last: they are much the same everywhere.
    for path in sorted(repo.tracked or repo.files, key=lambda path: (not path[0].islower(), path)):
        if SECRET.search(path) or path.endswith(LOADED_UNASKED) or (repo.root / path).is_symlink():
            continue
        for number, line in enumerate((repo.read(path) or "").split("\n", 50)[:50], 1):
            if 20 <= len(line.strip()) <= 200:
                return path, number, line
    raise PlanproofError(f"{repo.root} has no text for an agent to read. Run --smoke in a repository with some code.")
