"""What the commits tell: where a file went, which files change together, and when something stopped being true."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from planproof.repo import git
from planproof.repo.base import Repo

_FORMAT = "--format=%H%x00%cs%x00%s"
_DEPTH = 3000  # a file that never existed would otherwise cost a walk to the first commit
_MOST_MOVES = 5


@dataclass(frozen=True)
class Commit:
    id: str
    date: str
    subject: str

    def __str__(self) -> str:
        return f"{self.id[:8]} ({self.date}, {self.subject})"


class Fate(NamedTuple):
    """How a file left: the commit that removed it, and its name today if it was moved."""

    commit: Commit
    moved_to: str | None


class Changeset(NamedTuple):
    files: frozenset[str]
    added: frozenset[str]


def fates(repo: Repo, paths: Iterable[str]) -> dict[str, Fate]:
    """What became of those of the paths that once were files. Ask for many at once: it is one walk."""
    found = _removals(repo, sorted(set(paths)))
    for _ in range(_MOST_MOVES):
        moved_on = {fate.moved_to for fate in found.values() if fate.moved_to and fate.moved_to not in repo.files}
        later = _removals(repo, sorted(moved_on))
        if not later:
            break
        found = {path: later.get(fate.moved_to or "", fate) for path, fate in found.items()}
    return {path: fate if fate.moved_to in repo.files else Fate(fate.commit, None) for path, fate in found.items()}


def _removals(repo: Repo, paths: list[str]) -> dict[str, Fate]:
    head = repo.head() if paths else None
    if not head:
        return {}
    recent = git.attempt(repo.root, "rev-list", "--no-merges", f"-n{_DEPTH}", head, "--") or b""
    listing = ("diff-tree", "--stdin", "-r", "-z", "--relative", "--name-status")
    literal = [f":(literal){path}" for path in paths]
    fields = iter(git.split(git.attempt(repo.root, *listing, "--diff-filter=D", "--", *literal, stdin=recent) or b""))
    removed_by: dict[str, str] = {}
    commit = ""
    for field in fields:
        if field == "D":
            removed_by.setdefault(next(fields), commit)
        else:
            commit = field
    found: dict[str, Fate] = {}
    for commit in {removed_by[path] for path in paths if path in removed_by}:
        output = git.attempt(repo.root, *listing, "-M", "--diff-filter=R", stdin=f"{commit}\n".encode())
        renames = git.split(output or b"")[1:]
        moves = dict(zip(renames[1::3], renames[2::3], strict=True))
        described = _log(repo, "-n1", commit)[0]
        found |= {path: Fate(described, moves.get(path)) for path in paths if removed_by.get(path) == commit}
    return found


def recent_changesets(repo: Repo, count: int = 600) -> list[Changeset]:
    """The files of each recent commit, newest first."""
    head = repo.head()
    options = ["--no-merges", "--no-renames", "--name-status", "--relative", "-z", "--format=%x00%x00", f"-n{count}"]
    output = git.attempt(repo.root, "-c", "log.showRoot=false", "log", *options, head, "--") if head else None
    found = []
    for record in os.fsdecode(output or b"").split("\0\0\0"):
        fields = record.strip("\0").removeprefix("\n").split("\0")
        entries = list(zip(fields[::2], fields[1::2], strict=False))
        if entries:
            added = frozenset(path for status, path in entries if status == "A")
            found.append(Changeset(frozenset(path for _, path in entries), added))
    return found


def commits_since(repo: Repo, start: str) -> list[Commit]:
    """The commits after `start` along the first parents, oldest first. Merged work counts as its merge."""
    head = repo.head()
    return _log(repo, "--first-parent", "--reverse", f"{start}..{head}") if head else []


def first_broken(commits: Sequence[Commit], broken: Callable[[Commit], bool]) -> Commit | None:
    """The commit at which `broken` turns true, by bisection; None if it is not true at the last."""
    if not commits or not broken(commits[-1]):
        return None
    low, high = 0, len(commits) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if broken(commits[middle]) else (middle + 1, high)
    return commits[low]


def _log(repo: Repo, *args: str) -> list[Commit]:
    fields = git.run(repo.root, "log", "-z", _FORMAT, *args, "--").decode(errors="replace").split("\0")[:-1]
    return [Commit(*fields[at : at + 3]) for at in range(0, len(fields), 3)]
