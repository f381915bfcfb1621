"""`.gitignore` rules for where git cannot be asked: at a revision, and in a plain folder."""

import re
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class IgnoreRules:
    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._specs: dict[str, GitIgnoreSpec | None] = {}

    def cover(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored. A folder's path ends in a slash."""
        return any(self.match(path[: part.end()]) for part in re.finditer(r"[^/]+/?", path))

    def match(self, path: str) -> bool:
        """Whether the path itself is ignored. The nearest file with a rule for it decides."""
        starts = [0, *(slash.end() for slash in re.finditer("/(?=.)", path))]
        for start in reversed(starts):
            spec = self._spec(path[:start])
            if spec and (ignored := spec.check_file(path[start:]).include) is not None:
                return ignored
        return False

    def _spec(self, folder: str) -> "GitIgnoreSpec | None":
        if folder not in self._specs:
            text = self._read(f"{folder}.gitignore")
            self._specs[folder] = _compile(text) if text else None
        return self._specs[folder]


def _compile(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        with suppress(ValueError, re.error):  # git passes over a rule that it cannot read, too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
