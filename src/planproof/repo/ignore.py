"""`.gitignore` rules for where git cannot be asked: at a revision, and in a plain folder."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from planproof.repo.patterns import lazy_pattern

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


_WILDCARD = lazy_pattern(r"\[.*\]|\\.|[*?/!\s]")


class IgnoreRules:
    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._read = read
        self._rules: dict[str, list[tuple[str, str]]] = {}

    def cover(self, path: str) -> bool:
        """Whether the path, or a folder above it, is ignored. A folder's path ends in a slash."""
        return any(self.match(path[: part.end()]) for part in re.finditer(r"[^/]+/?", path))

    def match(self, path: str) -> bool:
        """Whether the path itself is ignored. The nearest file with a rule for it decides."""
        starts = [0, *(slash.end() for slash in re.finditer("/(?=.)", path))]
        for start in reversed(starts):
            # Few rules have their letters in the path at all, and only those are worth compiling.
            rules = tuple(rule for rule, letters in self._rules_in(path[:start]) if letters in path)
            if rules and (ignored := _compile(rules).check_file(path[start:]).include) is not None:
                return ignored
        return False

    def _rules_in(self, folder: str) -> list[tuple[str, str]]:
        """Each rule of the folder's file, with the longest run of letters that it spells out."""
        if folder not in self._rules:
            lines = (self._read(f"{folder}.gitignore") or "").splitlines()
            rules = (line for line in lines if line and not line.startswith("#"))
            self._rules[folder] = [(rule, max(_WILDCARD.split(rule), key=len)) for rule in rules]
        return self._rules[folder]


@lru_cache(maxsize=1024)
def _compile(rules: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for rule in rules:
        with suppress(ValueError, re.error):  # git passes over a rule that it cannot read, too
            patterns += GitIgnoreSpec.from_lines([rule]).patterns
    return GitIgnoreSpec(patterns)
