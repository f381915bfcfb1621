"""A plan as blocks and sections. Every offset counts characters of `Document.text`; lines count from 1."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from planproof.document.text import Lines, MappedText, Span

if TYPE_CHECKING:
    from planproof.document.quotes import Haystack

BlockKind = Literal["heading", "paragraph", "item", "cell", "code", "term", "definition", "comment"]


@dataclass(eq=False, repr=False)
class Piece:
    """A stretch of a block's text in one style. A link is a piece of either kind that has a target."""

    kind: Literal["text", "code"]
    text: str
    at: int  # where it begins in `Block.text`
    start: int  # its place in the plan, without backticks or other marks
    end: int
    link: str | None = None
    strong: bool = False
    struck: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Block:
    """One run of text. An item holds only its first paragraph; what else it contains names it as `parent`."""

    kind: BlockKind
    start: int  # with its bullet, fence or tag
    end: int
    outer_end: int = 0  # the end of an item with all that it contains, or of a cell's row
    line: int = 0
    end_line: int = 0
    content: MappedText = field(default_factory=MappedText)
    pieces: list[Piece] = field(default_factory=list)
    parent: Block | None = None  # the item or definition that holds it; for a definition, its term
    depth: int = 0  # how many list items hold it, itself included
    level: int = 0  # of a heading
    ticked: bool | None = None  # None: it has no box
    info: str = ""  # what follows a code fence
    quoted: bool = False  # inside a block quote
    row: Sequence[Block] = ()  # all cells of a cell's row, itself included
    column: int = 0
    header: Block | None = None  # the cell at the top of its column; None in the header row
    section: Section | None = None

    @property
    def text(self) -> str:
        """The pieces joined: no marks, no tags, and line breaks as `\\n`."""
        return self.content.text

    @property
    def language(self) -> str:
        return self.info.replace(",", " ").split(maxsplit=1)[0].lower() if self.info.strip(", \t") else ""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `self.text[start:end]` stands in the plan.

        The plan may spell it otherwise (an entity, an escape, a folder that an HTML list names further up),
        so compare the two before rewriting that span.
        """
        return self.content.source(start, end)

    def __repr__(self) -> str:
        return f"Block({self.kind}, line {self.line}, {self.text[:60]!r})"


class Section(NamedTuple):
    """From one heading to the next, of any level. What precedes the first heading has level 0 and no title."""

    title: str
    level: int
    start: int
    end: int
    line: int
    view: str


@dataclass(frozen=True, eq=False, repr=False)
class Document:
    """One plan, read."""

    name: str
    kind: Literal["markdown", "html"]
    text: str
    title: str | None
    goal: str | None
    meta: Mapping[str, str]
    completed: bool
    blocks: Sequence[Block]
    sections: Sequence[Section]
    reading: MappedText  # the view, with the way back to `text`
    lines: Lines
    bookkeeping: Sequence[tuple[int, int, str]]  # ticks and the review block, and their blank forms

    @property
    def view(self) -> str:
        """What agents read."""
        return self.reading.text

    @property
    def markdown_source(self) -> str | None:
        """The Markdown file that an HTML plan says it was made from."""
        return (self.meta.get("plan-md") or None) if self.kind == "html" else None

    @cached_property
    def fingerprint(self) -> str:
        """Stays the same while boxes are ticked and planproof's own review block comes and goes."""
        import hashlib

        from planproof.document.text import splice

        blank = splice(self.text, self.bookkeeping).rstrip()
        return hashlib.sha256(blank.encode("utf-8", "surrogatepass")).hexdigest()

    @cached_property
    def haystack(self) -> Haystack:
        from planproof.document.quotes import Haystack

        return Haystack(self.view)

    def locate(self, quote: str) -> list[Span]:
        """Every place where the quote stands in what agents read."""
        found = (self.reading.source(start, end) for start, end in self.haystack.find(quote))
        return [Span(start, end, self.line_of(start)) for start, end in found]

    def line_of(self, offset: int) -> int:
        return self.lines.number(offset)

    def line_text(self, line: int) -> str:
        return self.lines.text(line)

    def section_at(self, line: int) -> Section:
        return self.sections[max(bisect_right(self.sections, line, key=lambda section: section.line) - 1, 0)]
