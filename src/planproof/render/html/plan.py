"""A plan as rows: a passage, the findings that stand beside it, and what follows up to the next such passage.

It is built from the document's blocks, which hold text alone, so Markdown and HTML plans come out alike.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

from markupsafe import Markup

from planproof.document import Block, Document
from planproof.render.html.inline import inline
from planproof.review.model import Fact, Finding

NUMBER = re.compile(r"(\d{1,9})[.)]\s")
DEEPEST = 12
BOXES = {
    None: "",
    True: '<span class="box ticked" role="img" aria-label="done"></span>',
    False: '<span class="box" role="img" aria-label="to do"></span>',
}


@dataclass
class Row:
    passage: Markup = field(default_factory=Markup)
    rest: Markup = field(default_factory=Markup)
    findings: list[Finding] = field(default_factory=list)
    warnings: list[Fact] = field(default_factory=list)
    """Refuted claims that are no finding."""


def plan_rows(document: Document, claims: Sequence[Fact] = (), placed: Sequence[tuple[int, Finding]] = ()) -> list[Row]:
    """`placed` gives each finding's offset in the plan. None of them is lost, even in a plan with no text."""
    layout = _Layout(document, claims, placed)
    if not layout.units:
        return [Row(findings=[finding for _, finding in placed])]
    rows = [Row()]
    for noted, units in groupby(layout.units, key=lambda unit: any(layout.notes(unit))):
        if noted:
            rows += [Row(layout.render(unit), Markup(), *layout.notes(unit)) for unit in units]
        else:
            rows[-1].rest = layout.render([block for unit in units for block in unit])
    return rows


class _Layout:
    def __init__(self, document: Document, claims: Sequence[Fact], placed: Sequence[tuple[int, Finding]]) -> None:
        self.document = document
        self.blocks = [block for block in document.blocks if _shown(block)]
        self.children: dict[Block | None, list[Block]] = defaultdict(list)
        self.claims: dict[Block, list[Fact]] = defaultdict(list)
        self.findings: dict[Block, list[Finding]] = defaultdict(list)
        self.numbers: dict[Block, int] = {}
        self.levels: list[int] = []  # of the headings that are open, so that the page's own skip no level
        self._nest(_numbers_in_view(document) if document.kind == "html" else {})
        self.units = _units(self.children[None])
        if not self.blocks:
            return
        for claim in sorted(claims, key=lambda claim: (claim.start or 0, claim.verdict != "refuted")):
            if claim.start is not None and claim.start >= self.blocks[0].start:
                self.claims[self._block_at(claim.start)].append(claim)
        for offset, finding in placed:
            self.findings[self._block_at(offset)].append(finding)

    def _nest(self, viewed: dict[int, int]) -> None:
        holders: dict[Block, Block | None] = {}
        for block in self.blocks:
            holder = block.parent if block.parent in holders and block.kind != "definition" else None
            holders[block] = holders[holder] if holder and block.depth > DEEPEST else holder
            siblings = self.children[holders[block]]
            if block.kind == "item" and (number := NUMBER.match(self.document.text, block.start)):
                previous = self.numbers.get(siblings[-1]) if siblings else None
                self.numbers[block] = int(number[1]) if previous is None else previous + 1
            elif block.kind == "item" and block.pieces and block.span(0, 1)[0] in viewed:
                self.numbers[block] = viewed[block.span(0, 1)[0]]
            siblings.append(block)

    def _block_at(self, offset: int) -> Block:
        return self.blocks[max(bisect_right(self.blocks, offset, key=lambda block: block.start) - 1, 0)]

    def _within(self, blocks: Iterable[Block]) -> Iterable[Block]:
        for block in blocks:
            yield block
            yield from self._within(self.children.get(block, ()))

    def notes(self, unit: list[Block]) -> tuple[list[Finding], list[Fact]]:
        blocks = list(self._within(unit))
        warnings = [claim for block in blocks for claim in self.claims.get(block, ()) if claim.severity == "warning"]
        return [finding for block in blocks for finding in self.findings.get(block, ())], warnings

    def render(self, blocks: list[Block]) -> Markup:
        parts = []
        for (shape, quoted), run in groupby(blocks, key=lambda block: (self._shape(block), block.quoted)):
            if shape == "table":
                html = "".join(self._table(cells) for cells in _units(list(run)))
            else:
                html = "".join(self._block(block) for block in run)
                html = f"<{shape}>{html}</{shape}>" if shape else html
            parts.append(f"<blockquote>{html}</blockquote>" if quoted else html)
        return Markup("\n".join(parts))

    def _shape(self, block: Block) -> str:
        if block.kind == "item":
            return "ol" if block in self.numbers else "ul"
        return "table" if block.kind == "cell" else ""

    def _text(self, block: Block) -> str:
        text = inline(block, self.claims.get(block, ())) if block.pieces else ""
        if not (findings := self.findings.get(block)):
            return text
        tags = "".join(
            f'<a class="ref {f.severity} {f.status}" href="#finding-{escape(f.id)}">{escape(f.id)}</a>'
            for f in findings
        )
        statuses = {finding.status for finding in findings}
        state = "open" if "open" in statuses else "mended" if "resolved" in statuses else "noted"
        return f'<span class="flagged-{state}">{text}</span> {tags}'

    def _block(self, block: Block) -> str:
        text = self._text(block)
        if block.kind == "heading":
            self.levels = [*(level for level in self.levels if level < block.level), block.level]
            tag = f"h{min(len(self.levels) + 2, 6)}"
            return f'<{tag} class="level-{block.level}">{text}</{tag}>'
        inner = self.render(self.children[block]) if block in self.children else ""
        if block.kind == "item":
            value = f' value="{self.numbers[block]}"' if block in self.numbers else ""
            task = ' class="task"' if block.ticked is not None else ""
            return f"<li{value}{task}>{BOXES[block.ticked]}{text}{inner}</li>"
        if block.kind == "code":
            return f"<pre>{text}</pre>"
        role = "" if block.kind == "paragraph" else f' class="{block.kind}"'
        return f"<p{role}>{text}</p>{inner}"

    def _table(self, cells: list[Block]) -> str:
        heads = {cell.header for cell in cells}
        rows = []
        for _, row in groupby(cells, key=lambda cell: id(cell.row)):
            tagged = (("th" if cell in heads and cell.text.strip() else "td", self._text(cell)) for cell in row)
            rows.append(f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for tag, text in tagged)}</tr>")
        return f'<div class="scroll" tabindex="0" role="group" aria-label="Table"><table>{"".join(rows)}</table></div>'


def _numbers_in_view(document: Document) -> dict[int, int]:
    """An HTML plan leaves the counting to its styles; its view spells each number out, at the item's first word."""
    numbers = re.finditer(r"^ *(\d{1,9})\. ", document.view, re.M)
    return {document.reading.source(*number.span(1))[0]: int(number[1]) for number in numbers}


def _shown(block: Block) -> bool:
    return block.kind in ("item", "cell") or (block.kind != "comment" and bool(block.text.strip()))


def _units(blocks: list[Block]) -> list[list[Block]]:
    """What cannot be split to make room for a finding: a block with all that it holds, or a table."""
    units: list[list[Block]] = []
    for block in blocks:
        last = units[-1][-1] if units else None
        same_table = last and last.kind == block.kind == "cell"
        if last and same_table and (block.row is last.row or block.header or not last.header):
            units[-1].append(block)
        else:
            units.append([block])
    return units
