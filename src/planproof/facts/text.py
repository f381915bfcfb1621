"""A plan as the checker reads it: sentences and code blocks that remember where they stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from planproof.document.text import Lines, MappedText


class Excerpt(NamedTuple):
    """Words of a plan. `start` and `end` count in Document.text; `at` and `to` in their passage's text."""

    text: str
    start: int
    end: int
    line: int
    at: int
    to: int


class Step(NamedTuple):
    """A task, phase or unit of the plan. Step 0 is whatever stands outside all of them."""

    number: int
    title: str
    line: int


@dataclass(eq=False, kw_only=True, repr=False)
class Passage:
    """A stretch of the plan in which claims are looked for."""

    text: str
    source: MappedText  # its whole block, with the way back to Document.text
    base: int = 0  # where `text` begins in `source`
    lines: Lines
    step: Step
    headings: tuple[str, ...]  # the titles above it, outermost first
    lead: Sentence | None = None  # what introduces it: the parent item, a label above its list, a table's header
    done: bool = False  # ticked off

    def excerpt(self, at: int, to: int) -> Excerpt:
        start, end = self.source.source(self.base + at, self.base + to)
        return Excerpt(self.text[at:to], start, end, self.lines.number(start), at, to)

    @property
    def line(self) -> int:
        return self.excerpt(0, 0).line


@dataclass(eq=False, kw_only=True, repr=False)
class Fence(Passage):
    """A block of code. Its `lead` is the sentence or heading just above it."""

    language: str = ""


@dataclass(eq=False, kw_only=True, repr=False)
class Sentence(Passage):
    """One sentence, on one line, without Markdown marks except the backticks around inline code."""

    kind: Literal["heading", "paragraph", "item", "cell"]
    code_spans: Sequence[tuple[int, int]] = ()  # inside the backticks
    links: Sequence[tuple[int, int]] = ()  # link targets, which follow their text in brackets
    has_box: bool = False  # its own item has a checkbox
    previous: Sentence | None = None  # in the same paragraph, item or cell
    row: list[Sentence] = field(default_factory=list)  # every sentence of its table row

    @cached_property
    def codes(self) -> list[Excerpt]:
        return [self.excerpt(at, to) for at, to in self.code_spans]

    def is_code(self, at: int) -> bool:
        """Whether this character is inline code. An underscore is taken for code wherever it stands."""
        return self.prose[at] == "_"

    @cached_property
    def prose(self) -> str:
        """The text with inline code blanked by `_`, so that cue words are never found in code. Same length."""
        parts, last = [], 0
        for at, to in self.code_spans:
            parts += [self.text[last:at], "_" * (to - at)]
            last = to
        return "".join([*parts, self.text[last:]])
