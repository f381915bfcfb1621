"""The code under review: which files, in which parts, and whether they are still what they were."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from planproof.document import is_plan_name
from planproof.repo import Repo, git
from planproof.repo.changes import Change, list_changes
from planproof.review.events import Started
from planproof.review.model import ChangedFile
from planproof.review.run import Run

PART_BYTES = 160_000
"""About 40,000 tokens: a reviewer can read that much and still have room for the code around it."""
LARGEST_BYTES = 400_000
MOST_PARTS = 12
REPORT_MARK = b'<meta name="generator" content="planproof"'


def digest(repo: Repo, path: str) -> str | None:
    data = repo.read_bytes(path)
    if data is None:
        return "there" if repo.exists(path) else None
    return hashlib.sha256(data).hexdigest()


def digests(repo: Repo, paths: Iterable[str | None]) -> dict[str, str | None]:
    return {path: digest(repo, path) for path in sorted(set(filter(None, paths)))}


def code_changes(repo: Repo, changes: Sequence[Change], plans: Iterable[str], folders: Sequence[str]) -> list[Change]:
    """The changes without plans, planproof's reports, and a file that its own output is going to."""
    names = set(plans)
    return [
        change
        for change in changes
        if not (change.path in names or _is_plan(repo, change.path, folders) or _is_our_output(repo.root / change.path))
    ]


def is_report(path: Path) -> bool:
    """Whether it is the page that a review wrote beside its plan."""
    if not (path.name.endswith("-review.html") and path.is_file()) or path.is_symlink():
        return False
    with suppress(OSError), path.open("rb") as file:
        return REPORT_MARK in file.read(2000)
    return False


def _is_plan(repo: Repo, path: str, folders: Sequence[str]) -> bool:
    name = PurePosixPath(path)
    if is_report(repo.root / path):
        return True
    words = name.stem.lower().replace("_", "-").replace(".", "-").split("-")
    by_name = name.suffix == ".md" and ("plan" in words or "plans" in name.parts or words == ["tasks"])
    return is_plan_name(path) and (by_name or any(name.is_relative_to(folder) for folder in folders))


def _is_our_output(path: Path) -> bool:
    try:
        return any(os.path.samestat(path.stat(), os.fstat(stream)) for stream in (1, 2))
    except OSError:
        return False


def _stored(path: str) -> str:
    """A file's name as the journal keeps it, which differs where it is not UTF-8."""
    return path.encode(errors="replace").decode()


class Snapshot:
    """The code as it is at this moment."""

    def __init__(self, repo: Repo, start: Started, edited: Iterable[str] = ()) -> None:
        self.repo = repo
        self.everything = list_changes(repo, start.base)
        whole = list(dict.fromkeys([*start.whole_files, *edited])) if start.whole_files else []
        plans = [plan.name for plan in start.plans]
        self.changes = [] if whole else code_changes(repo, self.everything, plans, start.plan_folders)
        self.tree = digests(repo, [*whole, *(change.path for change in self.everything)])
        self.files = [ChangedFile(path=path, status="whole", digest=self.tree[path] or "") for path in whole]
        sizes = [len(repo.read_bytes(path) or b"") for path in whole]
        for change in self.changes:
            file = ChangedFile(path=change.path, status=change.status, digest=self.tree[change.path] or "")
            file.old_path = change.old_path
            file.skipped = "binary" if change.binary else "generated" if change.generated else None
            self.files.append(file)
            sizes.append(len(change.patch.encode(errors="replace")))
        _share_out(self.files, sizes)

    @classmethod
    def of(cls, run: Run) -> "Snapshot":
        return cls(run.repo, run.state.start, [write.name for write in run.state.writes])

    @property
    def removed(self) -> dict[str, str]:
        """For each file under review, the lines that were taken out of it."""
        by_old_name = {change.old_path: change.removed for change in self.changes if change.old_path}
        return by_old_name | {file.path: "" for file in self.files} | {c.path: c.removed for c in self.changes}

    def changed_since(self, files: Sequence[ChangedFile]) -> list[str]:
        then, now = ({_stored(file.path): file.digest for file in each} for each in (files, self.files))
        return sorted(path for path in then | now if then.get(path) != now.get(path))

    def diff_file(self, run: Run, part: int | None) -> Path | None:
        """The part's diff, in the run's folder. A file that is named as a whole has none."""
        paths = {file.path for file in run.state.files if file.part == (part or file.part) and not file.skipped}
        text = "".join(change.patch for change in self.changes if _stored(change.path) in paths)
        name = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
        return run.folder.put(f"diffs/{name}.diff", text) if text else None


def _share_out(files: list[ChangedFile], sizes: list[int]) -> None:
    """Fill parts in the files' order, so that neighbours stay together."""
    part, filled = 1, 0
    for file, size in zip(files, sizes, strict=True):
        if file.skipped:
            continue
        overflows = bool(filled) and filled + size > PART_BYTES
        if size > LARGEST_BYTES or (overflows and part == MOST_PARTS):
            file.skipped = "too large"
            continue
        part, filled = (part + 1, size) if overflows else (part, filled + size)
        file.part = part


def half_staged(repo: Repo) -> list[str]:
    """Files whose staged text is neither that of HEAD nor that of the work tree."""
    staged = git.attempt(repo.root, "diff-index", "--cached", "--relative", "--name-only", "-z", "HEAD") or b""
    return sorted(set(git.split(staged)) & (set(tracked_state(repo)) - {"HEAD"})) if staged else []


def tracked_state(repo: Repo) -> dict[str, str | None]:
    """HEAD, and each tracked file that differs from the index. A reviewer's call should leave all of it alone."""
    if not repo.is_git:
        return {}
    modified = git.split(git.attempt(repo.root, "ls-files", "-z", "--modified") or b"")
    return {"HEAD": repo.head(), **{path: found or "gone" for path, found in digests(repo, modified).items()}}
