"""A repository as it was at one commit. Nothing is checked out, so a bare clone will do."""

import os
import posixpath
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from planproof.repo import git
from planproof.repo.base import LARGEST_FILE, Repo, is_public, normal, parents
from planproof.repo.blobs import BlobReader, stream_blobs

_SYMLINK, _SUBMODULE = "120000", "160000"
_MOST_LINKS = 16


class Revision(Repo):
    rev: str

    def __init__(self, root: Path, commit: str) -> None:
        super().__init__(root)
        self.rev = commit
        self._blobs = BlobReader(root)

    @cached_property
    def _entries(self) -> dict[str, str]:
        """ "MODE TYPE OID" by path."""
        listing = git.split(git.run(self.root, "ls-tree", "-r", "-z", self.rev))
        entries = (entry.partition("\t") for entry in listing)
        return {path: details for details, _, path in entries if is_public(path)}

    @cached_property
    def _listed(self) -> tuple[frozenset[str], frozenset[str]]:
        submodules = frozenset(path for path, details in self._entries.items() if details.startswith(_SUBMODULE))
        return frozenset(self._entries.keys() - submodules), submodules

    @property
    def files(self) -> frozenset[str]:
        return self._listed[0]

    @property
    def submodules(self) -> frozenset[str]:
        return self._listed[1]

    def _oid(self, path: str) -> str:
        return self._entries[path].rpartition(" ")[2]

    def _follow(self, path: str) -> str | None:
        """The path with its symlinks resolved inside the commit, or None where they lead out or in a circle."""
        for _ in range(_MOST_LINKS):
            link = next((it for it in (path, *parents(path)) if self._entries.get(it, "").startswith(_SYMLINK)), None)
            if link is None:
                return path
            target = os.fsdecode(self._blobs.read(self._oid(link), 4096) or b"/")
            followed = normal(posixpath.join(posixpath.dirname(link), target) + path[len(link) :])
            if followed is None:
                break
            path = followed
        return None

    def _load(self, path: str, limit: int) -> bytes | None:
        real = self._follow(path)
        return self._blobs.read(self._oid(real), limit) if real and real in self.files else None

    def _unlisted(self, path: str) -> str | None:
        real = self._follow(path)
        return "file" if real in self.files else "folder" if real in self.folders else None

    def read_many(self, paths: Iterable[str], limit: int = LARGEST_FILE) -> Iterator[tuple[str, bytes | None]]:
        plain = []
        for path in paths:
            if self._entries.get(path, "").startswith("100"):
                plain.append(path)
            else:
                yield path, self._load(path, limit) if path in self.files else None
        if plain:
            yield from zip(plain, stream_blobs(self.root, [self._oid(path) for path in plain], limit), strict=True)
