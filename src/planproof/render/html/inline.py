"""The text of one block of a plan, with a mark on each claim."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import escape

from planproof.document import Block, Piece
from planproof.render.wording import clip
from planproof.review.model import Fact

Mark = tuple[int, int, Fact]
"""A claim, and where it stands in the block's text."""


def inline(block: Block, claims: Sequence[Fact]) -> str:
    """`claims` are those that begin in this block, in order."""
    marks = list(_marks(block, claims))
    return "".join(_styled(piece, _marked(piece, marks), block) for piece in block.pieces)


def _marks(block: Block, claims: Sequence[Fact]) -> Iterator[Mark]:
    done = 0
    for claim in claims:
        start, end = _offset(block, claim.start or 0), _offset(block, claim.end or 0)
        if start == end:  # a link's target is not shown, so its words carry the mark
            before = block.pieces[max(bisect_right(block.pieces, end - 1, key=lambda piece: piece.at) - 1, 0)]
            start = before.at if before.link else start
        if end > max(start, done):
            yield max(start, done), end, claim
            done = end


def _offset(block: Block, source: int) -> int:
    """An offset of the plan as one of the block's text."""
    runs = block.content.runs
    index = bisect_right(runs, source, key=lambda run: run[1]) - 1
    if index < 0:
        return 0
    at, start, end = runs[index]
    stop = runs[index + 1][0] if index + 1 < len(runs) else len(block.text)
    return stop if source >= end else min(at + source - start, stop)


def _marked(piece: Piece, marks: list[Mark]) -> str:
    parts, done, stop = [], piece.at, piece.at + len(piece.text)

    def text(start: int, end: int) -> str:
        return escape(piece.text[start - piece.at : end - piece.at], quote=False)

    for index in range(bisect_right(marks, piece.at, key=lambda mark: mark[1]), len(marks)):
        start, end, claim = marks[index]
        if start >= stop:
            break
        start, last = max(start, piece.at), min(end, stop)
        if (
            last < stop
            and piece.text[last - piece.at] == "("
            and piece.text.endswith(")")
            and _alone(marks, index, stop)
        ):
            last = end = stop  # the sign goes after a call's arguments, not before them
        title = escape(clip(f"{claim.verdict}: {claim.evidence}" if claim.evidence else claim.verdict, 120))
        kind = "claim" if last == end else "claim continued"
        parts += [text(done, start), f'<span class="{kind} {claim.verdict}" title="{title}">{text(start, last)}</span>']
        done = last
    return "".join([*parts, text(done, stop)])


def _alone(marks: list[Mark], index: int, stop: int) -> bool:
    return index + 1 == len(marks) or marks[index + 1][0] >= stop


def _styled(piece: Piece, html: str, block: Block) -> str:
    if block.kind == "code":
        return html
    for wanted, tag in ((piece.kind == "code", "code"), (piece.strong, "strong"), (piece.struck, "s")):
        if wanted:
            html = f"<{tag}>{html}</{tag}>"
    if piece.link and piece.link != piece.text:  # never a live link: the plan is somebody else's text
        html = f'<span class="link" title="{escape(clip(piece.link, 200))}">{html}</span>'
    return html
