"""Find a quote as a model wrote it down: the words must be there, their dress may differ.

Text and quote are compared in ever plainer forms, and the first form in which they match decides.
So an exact quote is never made ambiguous by a look-alike elsewhere.
"""

import re
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property, lru_cache

from planproof.document.text import Lines, Span

TYPOGRAPHY = str.maketrans("‘’‚‛′“”„‟″‐‑‒–—−", "'''''\"\"\"\"\"------")
SPACE = r"[\s\u200b-\u200d\ufeff]"
# An operator between spaces, and an underscore within a name, are content and stay.
INLINE_MARKS = (
    r"`+|~~|\\(?=[^\w\s]|_)|(?<![\s*])\*++|(?<!\*)\*++(?=\S)|(?<!\w)_++|(?<!_)_++(?!\w)"
    r"|(?<![\w\])])!?\[(?=[^\[\]\n]{1,200}\]\()|\]\([^\s()]{0,500}[/.#][^\s()]{0,100}\)"
)
LINE_MARKS = (
    r"^[ \t]*+(?:```|~~~)[^\n`]{0,40}$|^[ \t]*+\|[-:| \t]++$|(?<!\|)\|(?!\|)"
    r"|^[ \t]*+(?:(?:[-*+•>]|#{1,6}|//[/!]?|\d{1,3}[.)]|\[[ xX]\])(?:[ \t]++|$))++"
)
DROPPED = (f"{SPACE}+", f"{INLINE_MARKS}|{SPACE}+", f"{LINE_MARKS}|{INLINE_MARKS}|\n|(?:(?!\n){SPACE})++")
LINE_NUMBER = re.compile(r"^[ \t]*+(?:(?:[\w./-]{1,200}:|L|[Ll]ine )?\d{1,7} ?(?:[:|│→\t]|-(?=\s)) ?)", re.M)
ELLIPSIS = re.compile(r"(?:^[ \t]*+(?:#|//) ?)?(?:\[(?:\.\.\.|…)\]|\.{3,}|…+)", re.M)
MOST_PARTS = 40
SHORTEST_PART = 4  # of the longest one: "a ... b" stands in any text


class Haystack:
    """A text that is searched for many quotes. Without `marks`, Markdown's marks count as content."""

    def __init__(self, text: str, *, marks: bool = True) -> None:
        self.text = text
        self._forms = [_Form(text, dropped) for dropped in (DROPPED if marks else DROPPED[:1])]

    def find(self, quote: str) -> list[tuple[int, int]]:
        spellings = _spellings(quote)
        for spelling in spellings:
            if found := list(_occurrences(self.text, [spelling])) or self._loosely([spelling]):
                return [span for span in found if self._whole_words(*span)] or found
        for spelling in reversed(spellings):
            parts = ELLIPSIS.split(spelling)
            if 1 < len(parts) <= MOST_PARTS and (found := self._loosely(parts)):
                return found
        return []

    def _loosely(self, parts: list[str]) -> list[tuple[int, int]]:
        for form in self._forms:
            needles = [needle for part in parts if (needle := form.plain(part))]
            if not needles or (len(parts) > 1 and max(map(len, needles)) < SHORTEST_PART):
                return []
            if found := [form.source(*span) for span in _occurrences(form.text, needles)]:
                return found
        return []

    def _whole_words(self, start: int, end: int) -> bool:
        """`Step 1` means that step, and not the beginning of `Step 10`."""
        edges = (self.text[max(start - 1, 0) : start + 1] if start else "", self.text[end - 1 : end + 1])
        return not any(len(edge) == 2 and edge.isascii() and edge.replace("_", "a").isalnum() for edge in edges)


class _Form:
    """The text without what a pattern drops, and the way back."""

    def __init__(self, original: str, dropped: str) -> None:
        self._original = original
        self._dropped = re.compile(dropped, re.M)

    def plain(self, text: str) -> str:
        return self._dropped.sub("", _folded(text))

    @cached_property
    def text(self) -> str:
        return self.plain(self._original)

    @cached_property
    def _shifts(self) -> tuple["array[int]", "array[int]"]:
        """At each place where something was dropped, how much has been dropped so far."""
        places, shifts = array("q", [0]), array("q", [0])
        for match in self._dropped.finditer(_folded(self._original)):
            start, end = match.span()
            places.append(start - shifts[-1])
            shifts.append(shifts[-1] + end - start)
        return places, shifts

    def source(self, start: int, end: int) -> tuple[int, int]:
        places, shifts = self._shifts
        return start + shifts[bisect_right(places, start) - 1], end + shifts[bisect_right(places, end - 1) - 1]


def _folded(text: str) -> str:
    return (text if text.isascii() else text.translate(TYPOGRAPHY)).replace("\r", "\n")


def _spellings(quote: str) -> list[str]:
    """The quote as sent, then without what was put around it."""
    quote = quote.strip()
    bare = without_line_numbers(quote).strip()
    unwrapped = bare[1:-1].strip() if bare[:1] in "\"“'" and bare[-1:] in "\"”'" else bare
    return [spelling for spelling in dict.fromkeys([quote, bare, unwrapped]) if spelling]


def without_line_numbers(text: str) -> str:
    return LINE_NUMBER.sub("", text)


def _occurrences(text: str, parts: list[str]) -> Iterator[tuple[int, int]]:
    """Each place where the parts stand in order. No part's search ever goes back, so the time is linear."""
    places = [-1] * len(parts)
    start = 0
    while True:
        cursor = start
        for index, part in enumerate(parts):
            if places[index] < cursor:
                places[index] = text.find(part, cursor)
                if places[index] < 0:
                    return
            cursor = places[index] + len(part)
        yield places[0], cursor
        start = places[0] + len(parts[0])


@lru_cache(maxsize=8)
def _prepared(text: str) -> tuple[Haystack, Lines]:
    return Haystack(text), Lines(text)


def find_quote(text: str, quote: str) -> list[Span]:
    """Every place where the quote stands in any text, such as code."""
    haystack, lines = _prepared(text)
    return [Span(start, end, lines.number(start)) for start, end in haystack.find(quote)]


def nearest_passage(text: str, quote: str) -> Span | None:
    """The lines most like a quote that was not found, for the message that asks for a better one."""
    from rapidfuzz import fuzz, process

    wanted = [line.strip()[:200] for line in without_line_numbers(quote).splitlines() if line.strip()]
    if not wanted:
        return None
    lines = _prepared(text)[1]
    longest = max(wanted, key=len)
    candidates = {number: lines.text(number)[:2000] for number in range(1, lines.number(len(text)) + 1)}
    # A very short line is part of almost anything.
    candidates = {number: line for number, line in candidates.items() if len(line.strip()) * 2 >= len(longest)}
    best = process.extractOne(longest, candidates, scorer=fuzz.partial_ratio, score_cutoff=55)
    if best is None:
        return None
    first = max(best[2] - min(wanted.index(longest), 2), 1)
    return Span(lines.start(first), lines.end(max(best[2], first + min(len(wanted), 5) - 1)), first)
