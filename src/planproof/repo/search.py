"""Find many names in one pass over the repository, holding one file in memory at a time."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from planproof.repo.base import Repo, as_text
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_searchable

LARGEST_SEARCHED = 2 << 20  # anything larger is generated or data
MOST_FILES = 500
MOST_LINES = 50

_WORD_BYTES = frozenset(b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_")


@dataclass(eq=False, repr=False)
class Hits:
    """Where one name stands: lines by file, in the files' order. Both are capped, and `more` says if files were cut."""

    lines: dict[str, list[int]] = field(default_factory=dict)
    more: bool = False

    def __bool__(self) -> bool:
        return bool(self.lines)


def search(repo: Repo, names: Iterable[str], paths: Iterable[str] | None = None) -> dict[str, Hits]:
    """Where each name stands as a whole word, in `paths` (default: every text file that people write)."""
    found = {name: Hits() for name in names}
    wanted = [name for name in found if name]
    if not wanted:
        return found
    from ahocorasick_rs import BytesAhoCorasick

    needles = [name.encode(errors="replace") for name in wanted]
    automaton = BytesAhoCorasick(needles)
    chosen = sorted(filter(is_searchable, repo.files)) if paths is None else list(paths)
    for path, data in repo.read_many(repo.narrow(chosen, needles), LARGEST_SEARCHED):
        if data and b"\0" in data[:8000]:
            data = (as_text(data) or "").encode()  # UTF-16, or binary
        if not data:
            continue
        line, counted = 1, 0
        for index, start, end in automaton.find_matches_as_indexes(data, overlapping=True):
            hits = found[wanted[index]]
            if hits.more or not _stands_alone(data, start, end):
                continue
            if path not in hits.lines and len(hits.lines) == MOST_FILES:
                hits.more = True
                continue
            line += data.count(b"\n", counted, end)  # matches come in the order of their ends
            counted = end
            lines, first = hits.lines.setdefault(path, []), line - needles[index].count(b"\n")
            if len(lines) < MOST_LINES and first not in lines[-1:]:
                lines.append(first)
    return found


def _stands_alone(data: bytes, start: int, end: int) -> bool:
    joined_before = start > 0 and data[start - 1] in _WORD_BYTES and data[start] in _WORD_BYTES
    joined_after = end < len(data) and data[end] in _WORD_BYTES and data[end - 1] in _WORD_BYTES
    return not (joined_before or joined_after)


def places_of(text: str, name: str) -> list[int]:
    """The offsets at which `name` stands in one text as a whole word."""
    places, at = [], text.find(name) if name else -1
    while at >= 0:
        end = at + len(name)
        if not (at and _JOINED.match(text, at - 1)) and not _JOINED.match(text, end - 1):
            places.append(at)
        at = text.find(name, end)
    return places


def lines_of(text: str, name: str) -> list[int]:
    """The lines on which `name` stands in one text as a whole word."""
    lines, line, counted = [], 1, 0
    for at in places_of(text, name):
        line += text.count("\n", counted, at)
        counted = at
        lines.append(line)
    return list(dict.fromkeys(lines))


_JOINED = lazy_pattern(r"\w\w", re.ASCII)
