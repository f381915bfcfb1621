"""Replies to a run's tasks from a host that may not write files, as in plan mode or behind MCP."""

from collections.abc import Mapping
from pathlib import Path

from planproof.api.managing import status
from planproof.errors import PlanproofError
from planproof.files import write_atomic
from planproof.repo import open_repo


def hand_in(
    run: str | None, replies: Mapping[str, str], *, repo: Path | str | None = None, state_dir: Path | str | None = None
) -> str:
    """Put each reply where its task expects it, and name the run. A key is a task's place in `tasks`, from 1."""
    result = status(run, repo=repo, state_dir=state_dir)
    tasks = {str(number): task for number, task in enumerate(result.tasks, 1)}
    if not tasks:
        raise PlanproofError(f"{result.run} waits for no reply. See `planproof status {result.run}`.")
    for number, reply in replies.items():
        if number not in tasks:
            raise PlanproofError(f"{result.run} has no task {number!r}. Give a number from 1 to {len(tasks)}.")
        if not reply.strip():
            raise PlanproofError(f"the reply to task {number} is empty. Give the JSON that its prompt asks for.")
    root = open_repo(None if repo is None else Path(repo)).root
    for number, reply in replies.items():
        write_atomic(root / tasks[number].reply_file, reply.encode(errors="replace"))
    return result.run
