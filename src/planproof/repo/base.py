"""What every kind of repository answers, whatever holds its files."""

import codecs
import os
import posixpath
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from planproof.repo import git
from planproof.repo.ignore import IgnoreRules

LARGEST_FILE = 64 << 20
PRIVATE = frozenset({".git", ".planproof"})


def normal(path: str) -> str | None:
    """The plain spelling of a relative path ("" for the top), or None where it points outside or at private state."""
    path = posixpath.normpath(path)
    parts = path.lower().split("/")
    if parts[0] in ("", "..") or "\0" in path or not PRIVATE.isdisjoint(parts):
        return None
    try:
        os.fsencode(path)
    except UnicodeEncodeError:
        return None
    return "" if path == "." else path


def is_public(listed: str) -> bool:
    """Whether a path that git lists is outside planproof's own state."""
    return ".planproof/" not in listed or normal(listed) is not None


def parents(path: str) -> Iterator[str]:
    """The folders above a path, nearest first, without the top."""
    while path := path.rpartition("/")[0]:
        yield path


def as_text(data: bytes | None) -> str | None:
    """A file's text, or None where it is binary. Bytes that are not UTF-8 become U+FFFD."""
    if data is None:
        return None
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    return None if b"\0" in data[:8000] else data.decode("utf-8-sig", errors="replace")


class Repo(ABC):
    """Paths are posix and relative to `root`. Listings are taken once: open the repository again to see changes."""

    is_git = True
    rev: str | None = None

    def __init__(self, root: Path) -> None:
        self.root = root

    @property
    @abstractmethod
    def files(self) -> frozenset[str]:
        """Tracked files, and untracked ones that are not ignored."""

    @property
    def tracked(self) -> frozenset[str]:
        return self.files

    @property
    def submodules(self) -> frozenset[str]:
        """Folders that hold another repository. Their files are not listed, so their absence proves nothing."""
        return frozenset()

    @cached_property
    def folders(self) -> frozenset[str]:
        """Every folder that holds a listed file, and the submodules."""
        nearest = {path.rpartition("/")[0] for path in self.files} | self.submodules
        return frozenset((nearest | {parent for folder in nearest for parent in parents(folder)}) - {""})

    @abstractmethod
    def _load(self, path: str, limit: int) -> bytes | None:
        """The bytes at a normal path, unless there are more than `limit`."""

    @abstractmethod
    def _unlisted(self, path: str) -> str | None:
        """ "file" or "folder" for a normal path that is there without being listed, as behind a symlink."""

    def exists(self, path: str) -> bool:
        """Whether there is a file or a folder of that name."""
        name = normal(path)
        return name is not None and (name in self.files or self.is_dir(name) or self._unlisted(name) is not None)

    def is_dir(self, path: str) -> bool:
        name = normal(path)
        return name is not None and (not name or name in self.folders or self._unlisted(name) == "folder")

    def in_submodule(self, path: str) -> bool:
        return any(folder in self.submodules for folder in parents(normal(path) or ""))

    def is_ignored(self, path: str) -> bool:
        """Whether the ignore rules cover an untracked path, there or not. A trailing slash asks about a folder."""
        name = normal(path)
        if not name or name in self.tracked:
            return False
        return self._ignores(f"{name}/" if path.endswith("/") else name)

    def _ignores(self, path: str) -> bool:
        return self._ignore_rules.cover(path)

    @cached_property
    def _ignore_rules(self) -> IgnoreRules:
        return IgnoreRules(self.read)

    def read_bytes(self, path: str) -> bytes | None:
        """None for what is missing, huge, private or outside the repository, through a symlink too."""
        name = normal(path)
        return self._load(name, LARGEST_FILE) if name else None

    def read(self, path: str) -> str | None:
        """The text, with its own line ends. None as for `read_bytes`, and for a binary file."""
        return as_text(self.read_bytes(path))

    def read_many(self, paths: Iterable[str], limit: int = LARGEST_FILE) -> Iterator[tuple[str, bytes | None]]:
        """Listed files with their bytes (None beyond `limit`), one at a time and as fast as this kind allows."""
        return ((path, self._load(path, limit) if path in self.files else None) for path in paths)

    def narrow(self, paths: list[str], needles: list[bytes]) -> list[str]:
        """The paths, less any that are quickly known to hold none of the needles."""
        return paths

    def relative(self, path: Path | str) -> str | None:
        """The repository's name for a path ("." for the top), or None if it is outside.

        A relative path starts at the working directory, as on a command line.
        """
        try:
            spelled = Path(os.path.normpath(Path(path).absolute()))
            candidates = (spelled, Path(os.path.realpath(spelled.parent), spelled.name), Path(os.path.realpath(path)))
        except (OSError, ValueError):
            return None
        return next((it.relative_to(self.root).as_posix() for it in candidates if it.is_relative_to(self.root)), None)

    def head(self) -> str | None:
        """The commit that is being read or worked on; None before the first one, and without git."""
        return self.rev or (git.commit_of(self.root, "HEAD") if self.is_git else None)
