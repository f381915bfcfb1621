"""What changed since a commit, file by file. Only git's plumbing is used, which never writes the index."""

import difflib
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from planproof.errors import PlanproofError
from planproof.repo import git
from planproof.repo.base import Repo, as_text, normal
from planproof.repo.generated import is_generated
from planproof.repo.patterns import lazy_pattern
from planproof.repo.revision import Revision

Status = Literal["added", "modified", "deleted", "renamed"]

_STATUS: dict[str, Status] = {"A": "added", "D": "deleted", "R": "renamed"}
_ESCAPES = dict(zip('\a\b\t\n\v\f\r"\\', 'abtnvfr"\\', strict=True))
_LINE = lazy_pattern(r"[^\n]*\n|[^\n]+")
_SAME_FILE = 0.5  # the share of lines that a renamed file keeps, as in git
_MOST_PAIRS = 2500


@dataclass(frozen=True)
class Change:
    path: str
    status: Status
    old_path: str | None = None  # of a renamed file
    binary: bool = False
    generated: bool = False
    patch: str = ""  # a unified diff with git's header
    added: str = ""  # the new lines, without their +
    removed: str = ""


def list_changes(repo: Repo, base: str | None = None) -> list[Change]:
    """The changes from commit `base` to `repo.rev`, or to the work tree with its staged, unstaged and untracked files.

    `base` defaults to HEAD, and to nothing before a first commit. A folder without git has no changes.
    """
    if not repo.is_git and base is None:
        return []
    start = repo.head() if base is None else _commit(repo, base)
    changes = {change.path: change for change in _diff(repo, start)} if start else {}
    if repo.rev is None:
        _add_new_files(repo, start, changes)
    attributes = repo.read(".gitattributes") or ""
    readable = [path for path, change in changes.items() if change.status != "added" and not change.binary]
    heads = {path: (data or b"")[:1000].decode(errors="replace") for path, data in repo.read_many(readable)}
    return [
        replace(change, generated=is_generated(path, heads.get(path) or change.added or change.removed, attributes))
        for path, change in sorted(changes.items())
    ]


def merge_base(repo: Repo, rev: str) -> str:
    """The commit at which the work being read left `rev`."""
    commit = _commit(repo, rev)
    found = git.attempt(repo.root, "merge-base", commit, repo.head() or commit)
    if not found:
        raise PlanproofError(
            f"{rev!r} shares no history with this work. Name the branch that it started from, "
            "or run `git fetch --unshallow` in a shallow clone."
        )
    return found.decode().strip()


def _commit(repo: Repo, rev: str) -> str:
    if not repo.is_git:
        raise PlanproofError(f"{repo.root} is not a git repository, so it has no {rev!r}. Name one with --repo.")
    return git.require_commit(repo.root, rev)


def _diff(repo: Repo, start: str) -> Iterator[Change]:
    ends = ["diff-tree", start, repo.rev] if repo.rev else ["diff-index", start]
    command = [*ends, "-r", "-z", "--relative", "--ignore-submodules=dirty"]
    output = git.attempt(repo.root, *command, "-M", "--raw", "-p", "--")
    if output is None:
        yield from _diff_each(repo, command)
        return
    listing, _, body = output.partition(b"\0\0")
    patches: dict[str, str] = {}
    for patch in re.split(rb"(?m)^(?=diff --git )", body):
        header = os.fsdecode(patch.partition(b"\n")[0])  # a file that became a symlink has two patches
        patches[header] = patches.get(header, "") + patch.decode(errors="replace")
    for path, status, old in _entries(listing):
        if text := patches.get(_header(old, path)):  # a file that was only touched is listed, and has no patch
            yield _change(path, status, old, text)


def _diff_each(repo: Repo, command: list[str]) -> Iterator[Change]:
    """In a partial clone one absent blob fails the whole diff. Asked alone, only its file is unreadable."""
    for path, status, old in _entries(git.run(repo.root, *command, "-M100%", "--raw", "--")):
        patch = git.attempt(repo.root, *command, "-M100%", "-p", "--", f":(literal){old}", f":(literal){path}")
        if patch is None:
            yield _compared(path, status, old, None, None)
        elif patch:
            yield _change(path, status, old, patch.decode(errors="replace"))


def _entries(listing: bytes) -> Iterator[tuple[str, Status, str]]:
    """The path, status and old path of each line of `--raw -z`."""
    fields = iter(os.fsdecode(listing).split("\0"))
    for details in filter(None, fields):
        status = _STATUS.get(details.rpartition(" ")[2][0], "modified")
        old = next(fields)
        path = next(fields) if status == "renamed" else old
        if normal(path):
            yield path, status, old


def _change(path: str, status: Status, old: str, patch: str) -> Change:
    lines: dict[str, list[str]] = {"+": [], "-": []}
    in_hunk = binary = False
    for line in _LINE.findall(patch):
        in_hunk = line.startswith("@@") or (in_hunk and not line.startswith("diff --git "))
        if in_hunk and line[0] in lines:
            lines[line[0]].append(line[1:])
        binary = binary or line.startswith("Binary files ")
    old_path = old if status == "renamed" else None
    return Change(path, status, old_path, binary, False, patch, "".join(lines["+"]), "".join(lines["-"]))


def _quoted(name: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\\x7f]', lambda it: "\\" + _ESCAPES.get(it[0], f"{ord(it[0]):03o}"), name)
    return name if escaped == name else f'"{escaped}"'


def _header(old: str, new: str) -> str:
    return f"diff --git {_quoted(f'a/{old}')} {_quoted(f'b/{new}')}"


def _add_new_files(repo: Repo, start: str | None, changes: dict[str, Change]) -> None:
    """Add the files that git has not been told of. One that resembles a deleted file was moved without `git mv`."""
    new = {path: _content(repo, path) for path in sorted(repo.files - repo.tracked if start else repo.files)}
    deleted = [path for path, change in changes.items() if change.status == "deleted"] if new else []
    before = Revision(repo.root, start) if start else repo
    gone = {path: before.read_bytes(path) for path in deleted}
    compare = len(gone) * len(new) <= _MOST_PAIRS
    for path, data in new.items():
        old = path if path in gone else _origin(data, {p: d for p, d in gone.items() if p not in new}, compare)
        if old is None:
            changes[path] = _compared(path, "added", path, b"", data)
            continue
        del changes[old]
        if (old, old_data := gone.pop(old)) != (path, data):
            changes[path] = _compared(path, "modified" if old == path else "renamed", old, old_data, data)


def _content(repo: Repo, path: str) -> bytes | None:
    """What git would store: for a symlink, where it points."""
    file = repo.root / path
    return os.fsencode(file.readlink()) if file.is_symlink() else repo.read_bytes(path)


def _origin(data: bytes | None, gone: dict[str, bytes | None], compare: bool) -> str | None:
    if not data or not gone:
        return None
    same = next((path for path, old in gone.items() if old == data), None)
    if same or not compare:
        return same
    lines = _counted(data)
    shares = {}
    for path, old in gone.items():
        old_lines = _counted(old or b"")
        shares[path] = (lines & old_lines).total() / max(lines.total(), old_lines.total(), 1)
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] >= _SAME_FILE else None


def _counted(data: bytes) -> Counter[bytes]:
    return Counter(filter(bytes.strip, data.splitlines()))


def _compared(path: str, status: Status, old: str, old_data: bytes | None, data: bytes | None) -> Change:
    source, target = "/dev/null" if status == "added" else _quoted(f"a/{old}"), _quoted(f"b/{path}")
    lines = [_header(old, path) + "\n"]
    if status == "added":
        lines.append("new file mode 100644\n")
    elif status == "renamed":
        lines += [f"rename from {_quoted(old)}\n", f"rename to {_quoted(path)}\n"]
    was, now = as_text(old_data), as_text(data)
    if was is None or now is None:
        lines.append(f"Binary files {source} and {target} differ\n")
    else:
        hunks = difflib.unified_diff(_LINE.findall(was), _LINE.findall(now), source, target)
        lines += [line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in hunks]
    return _change(path, status, old, os.fsencode("".join(lines)).decode(errors="replace"))
