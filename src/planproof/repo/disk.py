"""Repositories whose files are on disk: a plain folder, and a git work tree."""

import os
import re
import stat
from functools import cached_property
from pathlib import Path
from typing import IO, NamedTuple

from planproof.repo import git
from planproof.repo.base import PRIVATE, Repo, is_public, normal
from planproof.repo.blobs import BlobReader
from planproof.repo.patterns import any_of

# What nobody means by "the project's files", even where no .gitignore says so.
_NEVER_WALKED = PRIVATE | {".hg", ".svn", ".tox", ".venv", "__pycache__", "node_modules"}
_LARGE_TREE = 3000  # files
_LONGEST_NEEDLE = 100  # its beginning narrows the search as well, and keeps the pattern shallow


class Folder(Repo):
    """A folder that git does not know, listed by walking it."""

    is_git = False

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._prefix = str(root).rstrip(os.sep) + os.sep
        self._real_folders: dict[str, str] = {}

    @property
    def files(self) -> frozenset[str]:
        return self._walked

    @cached_property
    def _walked(self) -> frozenset[str]:
        found: list[str] = []
        for folder, subfolders, names in os.walk(self.root):
            above = "" if folder == str(self.root) else Path(folder).relative_to(self.root).as_posix() + "/"
            subfolders[:] = [
                name
                for name in subfolders
                if name not in _NEVER_WALKED and not self._ignore_rules.match(f"{above}{name}/")
            ]
            found += (above + name for name in names if name not in PRIVATE)
        return frozenset(path for path in found if not self._ignore_rules.match(path))

    def _ignores(self, path: str) -> bool:
        return not _NEVER_WALKED.isdisjoint(path.split("/")) or super()._ignores(path)

    def _locate(self, path: str) -> tuple[str, os.stat_result] | None:
        """Where a path really is and what is there, unless symlinks lead it outside or into private state."""
        folder, _, name = path.rpartition("/")
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(self._prefix + folder).rstrip(os.sep)
        real = self._real_folders[folder] + os.sep + name
        try:
            status = os.lstat(real)
            if stat.S_ISLNK(status.st_mode):
                real = os.path.realpath(real)
                status = os.lstat(real)
        except OSError:
            return None
        inside = real[len(self._prefix) :].replace(os.sep, "/")
        return (real, status) if real.startswith(self._prefix) and (inside == path or normal(inside)) else None

    def _load(self, path: str, limit: int) -> bytes | None:
        found = self._locate(path)
        if not found or not stat.S_ISREG(found[1].st_mode) or found[1].st_size > limit:
            return None
        try:
            with open(found[0], "rb", buffering=0) as file:  # noqa: PTH123 - a Path for each of 60,000 files is slow
                return file.read()
        except OSError:
            return None

    def _unlisted(self, path: str) -> str | None:
        found = self._locate(path)
        return found and ("folder" if stat.S_ISDIR(found[1].st_mode) else "file")


class _Index(NamedTuple):
    files: frozenset[str]
    tracked: frozenset[str]
    submodules: frozenset[str]
    sparse: dict[str, str]  # files that a sparse checkout leaves out, and their blobs


class WorkTree(Folder):
    """A checkout as it stands, with its uncommitted work."""

    is_git = True

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._blobs = BlobReader(root)
        self._check_ignore = git.Dialogue(
            root, "check-ignore", "-z", "--stdin", "--verbose", "--non-matching", "--no-index"
        )
        self._ignored: dict[str, bool] = {}

    @property
    def files(self) -> frozenset[str]:
        return self._index.files

    @property
    def tracked(self) -> frozenset[str]:
        return self._index.tracked

    @property
    def submodules(self) -> frozenset[str]:
        return self._index.submodules

    @cached_property
    def _index(self) -> _Index:
        # Each of the two searches of the disk takes about as long as reading the index here, so all go on at once.
        with (
            git.running(self.root, "ls-files", "-z", "--deleted") as deleted,
            git.running(self.root, "ls-files", "-z", "--others", "--exclude-standard") as others,
        ):
            tracked, submodules, sparse = _read_index(git.run(self.root, "ls-files", "-z", "-t", "--stage"))
            present = frozenset(tracked.difference(git.split(deleted(b""))))
            untracked = set(filter(is_public, git.split(others(b""))))
        nested = {path for path in untracked if path.endswith("/")}
        submodules.update(path.rstrip("/") for path in nested)
        files = present | (untracked - nested) if untracked else present
        return _Index(files, present, frozenset(submodules), sparse)

    def _load(self, path: str, limit: int) -> bytes | None:
        data = super()._load(path, limit)
        if data is None and (oid := self._index.sparse.get(path)):
            return self._blobs.read(oid, limit)
        return data

    def _ignores(self, path: str) -> bool:
        if path not in self._ignored:
            self._ignored[path] = (
                not self.in_submodule(path) and self._check_ignore.ask(f"./{path}\0", _is_excluded) is True
            )
        return self._ignored[path]

    def narrow(self, paths: list[str], needles: list[bytes]) -> list[str]:
        """Git reads a large tree on all cores, several times as fast as we can."""
        if len(paths) < _LARGE_TREE or not all(needle.isascii() and b"\n" not in needle for needle in needles):
            return paths
        pattern = any_of([needle[:_LONGEST_NEEDLE] for needle in needles])
        try:
            output = git.run(self.root, "grep", "-l", "-z", "-P", "--no-full-name", "-f", "-", stdin=pattern, ok=(0, 1))
        except git.GitError:  # built without PCRE, or too many names for one pattern
            return paths
        kept = set(git.split(output)) | (self.files - self.tracked) | self._index.sparse.keys()
        return [path for path in paths if path in kept]


def _read_index(listing: bytes) -> tuple[set[str], set[str], dict[str, str]]:
    """The files, the submodules and the blobs of sparse files, from entries of "TAG MODE OID STAGE<tab>PATH"."""
    entries = os.fsdecode(b"\0" + listing)
    paths = set(re.findall(r"\t([^\0]*)", entries))
    if ".planproof/" in entries:
        paths = set(filter(is_public, paths))
    submodules = paths.intersection(re.findall(r"\0. 160000 \w+ \d\t([^\0]*)", entries))
    sparse = {path: oid for oid, path in re.findall(r"\0S 100\d+ (\w+) \d\t([^\0]*)", entries) if path in paths}
    return paths - submodules, submodules, sparse


def _is_excluded(answer: IO[bytes]) -> bool:
    """Read one answer of `check-ignore`: the source, the line, the rule and the path."""
    fields = [b"".join(iter(lambda: answer.read(1) or b"\0", b"\0")) for _ in range(4)]
    return bool(fields[2]) and not fields[2].startswith(b"!")
