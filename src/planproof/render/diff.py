"""Two texts as hunks of lines, for the terminal and the report alike."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from rapidfuzz.distance import Indel, Levenshtein

from planproof.document import parse
from planproof.document.text import LINE_END
from planproof.review.result import FileVersions

Kind = Literal["same", "removed", "added"]
Words = list[tuple[str, bool]]
"""A line in stretches, each with whether it changed."""

SIGNS: dict[Kind, str] = {"same": " ", "removed": "-", "added": "+"}
MOST_PAIRS = 400_000_000  # beyond this, the neater alignment would need too much memory


@dataclass(frozen=True, slots=True)
class Line:
    kind: Kind
    text: str
    old: int
    new: int
    """Its number in each text; where one lacks it, the number of the line that follows."""


def readable(file: FileVersions) -> tuple[str, str]:
    """Both versions as a person would compare them: an HTML plan as its text, anything else as it is."""
    if file.is_plan and (final := parse(file.final, file.name)).kind == "html":
        return parse(file.original, file.name).view, final.view
    return file.original, file.final


def compare(old: str, new: str, first: int = 1) -> list[Line]:
    before, after = _lines(old), _lines(new)
    lines = []
    for same, gone, come in _align(before, after):
        if same:
            lines += [Line("same", before[a], a + first, b + first) for a, b in zip(gone, come, strict=True)]
        else:
            lines += [Line("removed", before[a], a + first, come.start + first) for a in gone]
            lines += [Line("added", after[b], gone.stop + first, b + first) for b in come]
    return lines


def hunks(lines: list[Line], context: int = 2) -> list[list[Line]]:
    changed = (index for index, line in enumerate(lines) if line.kind != "same")
    shown = {near for index in changed for near in range(index - context, index + context + 1)}
    runs = groupby(enumerate(lines), key=lambda pair: pair[0] in shown)
    return [[line for _, line in run] for kept, run in runs if kept]


def with_words(lines: list[Line]) -> Iterator[tuple[Line, Words]]:
    """Each line, with the words that changed where it is a rewording of its counterpart."""
    for changed, run in groupby(lines, key=lambda line: line.kind != "same"):
        group = list(run)
        words: list[Words] = [[(line.text, False)] for line in group]
        removed = sum(line.kind == "removed" for line in group)
        for index in range(min(removed, len(group) - removed) if changed else 0):
            if pair := _reworded(group[index].text, group[removed + index].text):
                words[index], words[removed + index] = pair
        yield from zip(group, words, strict=True)


def _reworded(old: str, new: str) -> tuple[Words, Words] | None:
    before, after = re.findall(r"\S+\s*|\s+", old), re.findall(r"\S+\s*|\s+", new)
    runs = _align([word.strip() for word in before], [word.strip() for word in after])
    if sum(len(gone) for same, gone, _ in runs if same) * 3 < min(len(before), len(after)):
        return None
    return (
        [("".join(before[gone.start : gone.stop]), not same) for same, gone, _ in runs if gone],
        [("".join(after[come.start : come.stop]), not same) for same, _, come in runs if come],
    )


def _align(before: Sequence[str], after: Sequence[str]) -> list[tuple[bool, range, range]]:
    """Alternating runs that are the same and that differ. difflib is quadratic on a plan's many like lines."""
    codes: dict[str, int] = {}
    old, new = ([codes.setdefault(item, len(codes)) for item in side] for side in (before, after))
    steps = (
        Indel.opcodes(old, new) if len(old) * len(new) < MOST_PAIRS else Levenshtein.opcodes(old, new, score_hint=64)
    )
    runs = [(same, list(run)) for same, run in groupby(steps, key=lambda step: step.tag == "equal")]
    return [
        (same, range(run[0].src_start, run[-1].src_end), range(run[0].dest_start, run[-1].dest_end))
        for same, run in runs
    ]


def _lines(text: str) -> list[str]:
    lines = LINE_END.split(text)
    return lines if lines[-1] else lines[:-1]
