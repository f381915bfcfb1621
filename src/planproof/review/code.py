"""The code under review: which files, in which parts, and whether they are still what they were."""

import hashlib
from collections.abc import Iterable, Sequence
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


def digest(repo: Repo, path: str) -> str | None:
    data = repo.read_bytes(path)
    if data is None:
        return "there" if repo.exists(path) else None
    return hashlib.sha256(data).hexdigest()


def digests(repo: Repo, paths: Iterable[str | None]) -> dict[str, str | None]:
    return {path: digest(repo, path) for path in sorted(set(filter(None, paths)))}


def is_plan(path: str, folders: Sequence[str]) -> bool:
    """Whether a changed file is a plan, or a plan's review, and so no part of the code."""
    name = PurePosixPath(path)
    words = name.stem.lower().replace("_", "-").replace(".", "-").split("-")
    by_name = "plan" in words or "plans" in name.parts or words == ["tasks"]
    in_folder = any(name.is_relative_to(folder) for folder in folders)
    return is_plan_name(path) and (in_folder or (by_name and name.suffix == ".md") or path.endswith("-review.html"))


def code_changes(changes: Sequence[Change], plans: Iterable[str], folders: Sequence[str]) -> list[Change]:
    names = set(plans)
    return [change for change in changes if change.path not in names and not is_plan(change.path, folders)]


class Snapshot:
    """The code as it is at this moment."""

    def __init__(self, repo: Repo, start: Started, edited: Iterable[str] = ()) -> None:
        self.repo = repo
        self.everything = list_changes(repo, start.base)
        whole = list(dict.fromkeys([*start.whole_files, *edited])) if start.whole_files else []
        plans = [plan.name for plan in start.plans]
        self.changes = [] if whole else code_changes(self.everything, plans, start.plan_folders)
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

    def differs_from(self, files: Sequence[ChangedFile]) -> bool:
        return {file.path: file.digest for file in files} != {file.path: file.digest for file in self.files}

    def diff_file(self, run: Run, part: int | None) -> Path | None:
        """The part's diff, in the run's folder. A file that is named as a whole has none."""
        paths = {file.path for file in run.state.files if file.part == (part or file.part) and not file.skipped}
        text = "".join(change.patch for change in self.changes if change.path in paths)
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


def tracked_state(repo: Repo) -> dict[str, str | None]:
    """HEAD, and each tracked file that differs from the index. A reviewer's call should leave all of it alone."""
    if not repo.is_git:
        return {}
    modified = git.split(git.attempt(repo.root, "ls-files", "-z", "--modified") or b"")
    return {"HEAD": repo.head(), **{path: found or "gone" for path, found in digests(repo, modified).items()}}
