"""What both readers produce, and how they fill a block."""

from dataclasses import dataclass, field
from typing import Literal

from planproof.document.model import Block, Piece
from planproof.document.text import MappedText


@dataclass(eq=False, repr=False)
class Reading:
    """All that a reader has found so far."""

    blocks: list[Block] = field(default_factory=list)
    meta: dict[str, str] = field(default_factory=dict)
    ticks: list[tuple[int, int, str]] = field(default_factory=list)  # each tick's span, and the same box empty
    view: MappedText = field(default_factory=MappedText)
    headings: list[tuple[Block, int]] = field(default_factory=list)  # with where each begins in the view


def add_text(
    block: Block,
    text: str,
    start: int,
    end: int,
    kind: Literal["text", "code"] = "text",
    link: str | None = None,
    strong: bool = False,
    struck: bool = False,
    *,
    apart: bool = False,
) -> None:
    """Append text to a block. It joins the last piece if the style is the same, unless it is to stand `apart`."""
    if not text:
        return
    last = block.pieces[-1] if block.pieces else None
    if last and not apart and (last.kind, last.link, last.strong, last.struck) == (kind, link, strong, struck):
        last.end = end
    else:
        block.pieces.append(Piece(kind, "", block.content.length, start, end, link, strong, struck))
    block.content.add(text, start, end)


def finish(block: Block) -> None:
    """Give each piece its text. Done once, at the end, so that a long paragraph is not copied again and again."""
    text, end = block.text, block.content.length
    for piece in reversed(block.pieces):
        piece.text, end = text[piece.at : end], piece.at
