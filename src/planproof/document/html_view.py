"""The Markdown-like text that agents read in place of an HTML plan."""

import re
from dataclasses import dataclass, field

from planproof.document.blocks import Reading
from planproof.document.html_tree import Element
from planproof.document.model import Block
from planproof.document.text import MappedText

ASIDE = " (not part of this plan's work)"


@dataclass(eq=False)
class Row:
    """One line of the view: a block, or the cells of a table row. A code block takes several lines."""

    blocks: list[Block]
    owner: Element  # the element that began it
    item: Element | None  # the list item or step that it stands in
    cells: list[Element] = field(default_factory=list)
    label: str = ""  # words of ours at its start, for what the page says with a badge or a style
    folder: str = ""  # of the folder entries above it in a list of files
    number: int = 0
    aside: bool = False
    start: int = 0  # in the view
    end: int = 0

    @property
    def is_blank(self) -> bool:
        return self.blocks[-1].content.length == len(self.label)

    @property
    def kind(self) -> str:
        return self.blocks[0].kind


def write_view(rows: list[Row], reading: Reading) -> None:
    view = reading.view
    indents: dict[Block | None, str] = {}
    previous = None
    for row in rows:
        block = row.blocks[0]
        at = block.span(0, 1)[0] if block.pieces else block.start
        if previous:
            view.add("\n" if _is_close(previous, row) else "\n\n", at, at)
        row.start = view.length
        if row.kind == "heading":
            reading.headings.append((block, view.length))
        indent = indents.get(block.parent, "")
        marker = _marker(row)
        indents[block] = indent + " " * (len(marker.split()[0]) + 1) if row.kind == "item" else indent
        view.add(("" if row.kind in ("heading", "code") else indent) + marker, at, at)
        _write_row(row, view)
        row.end = view.length
        if row.aside and row.kind == "heading" and not (previous and previous.aside):
            view.add(ASIDE, block.end, block.end)
        previous = row
    if previous:
        view.add("\n", previous.blocks[-1].end, previous.blocks[-1].end)


def _is_close(previous: Row, row: Row) -> bool:
    if previous.kind == row.kind == "cell":
        return row.blocks[0].header is not None
    return previous.kind == "term" or bool(previous.item and row.item and row.kind not in ("heading", "code"))


def _marker(row: Row) -> str:
    block = row.blocks[0]
    if row.kind == "heading":
        return "#" * block.level + " "
    if row.kind != "item":
        return ""
    box = {True: "[x] ", False: "[ ] ", None: ""}[block.ticked]
    return (f"{row.number}. " if row.number else "- ") + box


def _write_row(row: Row, view: MappedText) -> None:
    block = row.blocks[0]
    if row.kind == "code":
        fence = "`" * max(3, *(len(run) + 1 for run in ["", *re.findall("`+", block.text)]))
        first, last = len(block.text) - len(block.text.lstrip("\n")), len(block.text.rstrip())
        view.add(f"{fence}{block.info}\n", *block.span(first, first))
        for start, end, *source in block.content.stretches(first, last):
            view.add(block.text[start:end], *source)
        view.add(f"\n{fence}", block.end, block.end)
    elif row.kind == "cell":
        for cell in row.blocks:
            view.add("| ", cell.start, cell.start)
            _write_pieces(cell, view)
            view.add(" ", cell.end, cell.end)
        view.add("|", row.blocks[-1].end, row.blocks[-1].end)
    else:
        _write_pieces(block, view)
        if row.kind == "term" and not block.text.endswith((":", "：", "?")):
            view.add(":", block.end, block.end)


def _write_pieces(block: Block, view: MappedText) -> None:
    for piece in block.pieces:
        mark = "`" if piece.kind == "code" else "~~" if piece.struck else ""
        view.add(mark, piece.start, piece.start)
        for start, end, *source in block.content.stretches(piece.at, piece.at + len(piece.text)):
            view.add(block.text[start:end].replace("\n", " "), *source)
        view.add(mark, piece.end, piece.end)
