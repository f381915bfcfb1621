"""Offsets and lines: the arithmetic that the readers and the editors share."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from planproof.repo.patterns import lazy_pattern

LINE_END = lazy_pattern(r"\r\n?|\n")


class Span(NamedTuple):
    start: int
    end: int
    line: int


class Lines:
    """Line numbers as an editor counts them: unlike `str.splitlines`, a form feed ends no line."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._starts = [0, *(match.end() for match in LINE_END.finditer(text))]

    def number(self, offset: int) -> int:
        return bisect_right(self._starts, offset)

    def start(self, line: int) -> int:
        return self._starts[max(line, 1) - 1] if line <= len(self._starts) else len(self._text)

    def end(self, line: int) -> int:
        """Where the line's text stops, before its line end."""
        start, end = self.start(line), self.start(line + 1)
        while end > start and self._text[end - 1] in "\r\n":
            end -= 1
        return end

    def text(self, line: int) -> str:
        return self._text[self.start(line) : self.end(line)]


class MappedText:
    """Text put together from stretches of a source, which remembers where each came from."""

    __slots__ = ("_parts", "length", "runs")

    def __init__(self) -> None:
        self._parts: list[str] = []
        self.runs: list[tuple[int, int, int]] = []  # where each stretch begins here; its start and end in the source
        self.length = 0

    def add(self, text: str, start: int, end: int) -> None:
        """Append text that stands for `source[start:end]`. Text of our own has an empty span."""
        if text:
            self._parts.append(text)
            self.runs.append((self.length, start, end))
            self.length += len(text)

    @property
    def text(self) -> str:
        if len(self._parts) != 1:
            self._parts = ["".join(self._parts)]
        return self._parts[0]

    def source(self, start: int, end: int) -> tuple[int, int]:
        """The span of the source that `self.text[start:end]` stands for."""
        if not self.runs:
            return 0, 0
        first = self._character(start)[0]
        return first, max(first, self._character(end - 1)[1]) if end > start else first

    def stretches(self, start: int, end: int) -> Iterable[tuple[int, int, int, int]]:
        """Each stretch of `self.text[start:end]`: its start and end here, then in the source."""
        for index in range(self._run(start), len(self.runs)):
            first, last = max(self.runs[index][0], start), min(self._run_end(index), end)
            if first >= last:
                break
            yield first, last, *self.source(first, last)

    def _run(self, index: int) -> int:
        return max(bisect_right(self.runs, (index + 1,)) - 1, 0)

    def _run_end(self, run: int) -> int:
        return self.runs[run + 1][0] if run + 1 < len(self.runs) else self.length

    def _character(self, index: int) -> tuple[int, int]:
        run = self._run(index)
        at, start, end = self.runs[run]
        if index >= self.length:
            return end, end
        if self._run_end(run) - at != end - start:  # an entity, a line end or our own text: all of it or nothing
            return start, end
        return start + index - at, start + index - at + 1


def splice(text: str, replacements: Iterable[tuple[int, int, str]]) -> str:
    """Replace spans that do not overlap. Insertions at one place keep their order."""
    parts, done = [], 0
    for start, end, new in sorted(replacements, key=lambda replacement: replacement[:2]):
        parts += [text[done:start], new]
        done = max(done, end)
    return "".join([*parts, text[done:]])


def newline_of(text: str, near: int = 0) -> str:
    """The line end in use at an offset."""
    match = LINE_END.search(text, near - (text[near - 1 : near + 1] == "\r\n")) or LINE_END.search(text)
    return match.group() if match else "\n"


def with_newlines(text: str, newline: str = "\n") -> str:
    return LINE_END.sub(newline, text)
