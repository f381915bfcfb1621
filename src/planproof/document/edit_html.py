"""Edits to an HTML plan. They are made to the view, as to Markdown, and the difference is carried to the page."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

from planproof.document.edit_code import lines_after
from planproof.document.edit_markdown import heading_level, looks_like_code
from planproof.document.edits import Applied, AppliedEdit, Edit, Fault, Patch, Replacement, apply_batch, pick
from planproof.document.html import read_page
from planproof.document.html_chunks import STEP_LABEL, aligned, cells_of, chunks_of, code_of, unflattened
from planproof.document.html_contents import with_contents_updated
from planproof.document.html_shapes import Shapes, as_definitions, lead_of, plain_html, renumbered
from planproof.document.html_tree import Element
from planproof.document.html_view import ASIDE, Row
from planproof.document.html_words import recoded, reworded
from planproof.document.marker import find_review_block
from planproof.document.model import Document
from planproof.document.replacing import FENCE, Replacer, marker_of, without_marker
from planproof.document.text import Lines, newline_of, with_newlines

CONTAINERS = ("", "html", "body", "main", "section", "article", "dd", "td", "th", "li")


class HtmlEditor:
    def __init__(self, document: Document) -> None:
        self.document, self.text, self.view = document, document.text, document.view
        block = find_review_block(self.text)
        page = read_page(self.text, block[:2] if block and block[2] else None)
        self.rows, self.shapes = page.rows, Shapes(self.text, page.root)
        self.lines = Lines(self.view)
        self.replacer = Replacer(self.view, self.lines)
        self.steps_changed = False

    def apply(self, edits: Sequence[Edit]) -> Applied:
        applied = apply_batch(self.text, edits, self._work_out, self.lines)
        text = renumbered(applied.text) if self.steps_changed else applied.text
        return replace(applied, text=with_contents_updated(self.text, text, recount=self.steps_changed))

    def _work_out(self, edit: Edit) -> Patch:
        start, end = pick(self.view, self.lines, self.document.haystack.find(edit.anchor), edit)
        new, last = with_newlines(edit.text), self._row_at(end - 1)
        row = self.rows[last]
        in_code = row.kind == "code" and self.view.find("\n", row.start) < start < end <= self.view.rfind(
            "\n", 0, row.end
        )
        first_line, last_line = map(self.document.line_of, self.document.reading.source(start, end))
        if edit.op == "replace":
            start, end, new = self.replacer.replace(start, end, edit.anchor, new, in_code=in_code)
            old = self.view[start:end].strip("\n")
            changes = self._replace(start, end, new)
            start += len(self.view[start:end]) - len(self.view[start:end].lstrip())
            end = start + len(old.strip())
        elif in_code and looks_like_code(new):
            line, old = self.lines.number(end - 1), ""
            start = end = self.lines.end(line)
            changes = self._replace(start, end, f"\n{lines_after(self.lines, line, new)}")
        else:
            start, end, old = row.end, row.end, ""
            changes = self._insert(last, chunks_of(new))
        newline = newline_of(self.text)
        written = [(at, stop, with_newlines(html, newline)) for at, stop, html in changes]
        return Patch(written, (start, end), AppliedEdit(first_line, last_line, old, new.strip("\n")))

    def _row_at(self, offset: int) -> int:
        return max(bisect_right(self.rows, offset, key=lambda row: row.start) - 1, 0)

    def _replace(self, start: int, end: int, new: str) -> list[Replacement]:
        inner = self.view[start:end]
        first = self._row_at(start + len(inner) - len(inner.lstrip()))
        rows = self.rows[first : max(self._row_at(start + len(inner.rstrip()) - 1), first) + 1]
        chunks = chunks_of((self.view[rows[0].start : start] + new + self.view[end : rows[-1].end]).replace(ASIDE, ""))
        texts = [self.view[row.start : row.end] for row in rows]
        labels = {row.label.strip() for row in rows[1:] if row.kind == "paragraph" and row.label}
        terms = {text.strip() for row, text in zip(rows, texts, strict=True) if row.kind == "term"}
        chunks = unflattened(chunks, terms, labels) if len(rows) > 1 else chunks
        changes: list[Replacement] = []
        gone: list[Row] = []
        for old, added in aligned(texts, chunks):
            if len(old) == len(added):
                for index, chunk in zip(old, added, strict=True):
                    changes += self._rewrite(first + index, chunk)
                continue
            gone += rows[old.start : old.stop]
            if added:
                changes += self._insert(first + max(old.stop - 1, 0), added, before=old.stop == 0)
        return changes + self._delete(gone)

    def _rewrite(self, index: int, chunk: str) -> list[Replacement]:
        row = self.rows[index]
        block, old = row.blocks[0], self.view[row.start : row.end]
        if without_marker(chunk) == without_marker(old):
            return []
        if row.kind == "code":
            return recoded(block, code_of(old), code_of(chunk) if FENCE.match(chunk) else chunk)
        if row.kind == "cell":
            cells = cells_of(chunk)
            if len(cells) != len(row.cells):
                raise Fault(f"That table has {len(row.cells)} columns. Keep as many in the row.")
            return [
                it for cell in zip(row.blocks, row.cells, cells, strict=True) for it in reworded(*cell[:2], 0, cell[2])
            ]
        if row.item and row.kind == "item" and (entry := self.shapes.file(row, row.item, chunk)):
            if entry[1]:
                return [(row.item.start, row.item.end, entry[0])]
            return [*self._delete([row]), *self._insert(index, [chunk])]
        new = without_marker(chunk).strip().removeprefix(row.label.strip()).strip()
        if row.kind == "term" and not block.text.endswith(":"):
            new = new.removesuffix(":")
        if row.folder and not row.label:
            new = new.replace(row.folder, "", 1)
        return reworded(block, row.owner, len(row.label), new)

    def _delete(self, gone: list[Row]) -> list[Replacement]:
        """Remove the largest elements that hold nothing else."""
        changes: list[Replacement] = []
        doomed = set(gone)
        starts = [row.blocks[0].start for row in self.rows if row not in doomed]
        for row in gone:
            if changes and row.blocks[-1].end <= changes[-1][1]:
                continue
            largest = None
            for element in row.owner.upward():
                survivor = bisect_right(starts, element.start - 1)
                holds_more = survivor < len(starts) and starts[survivor] < element.end
                if (
                    holds_more
                    or element.matches("", "html", "body", "main", "ul", "ol")
                    or element.find("script", "style")
                ):
                    break
                largest = element
                if element is row.item:
                    break
            if largest:
                self.steps_changed |= largest.matches(".step-card")
                changes.append((largest.start - len(lead_of(self.text, largest)), largest.end, ""))
            elif row.kind == "item" and row.owner.matches(".step-card"):
                raise Fault("To delete a step, cover all of its lines with the anchor; `...` may stand for the middle.")
            else:
                changes += reworded(row.blocks[0], row.owner, len(row.label), "")
        return changes

    def _insert(self, index: int, chunks: list[str], *, before: bool = False) -> list[Replacement]:
        row, shapes = self.rows[index], self.shapes
        if not chunks:
            raise Fault("There is nothing to insert. Send the new text.")
        if heading_level(chunks[0]):
            return self._insert_section(index, chunks, before=before)
        if row.kind == "cell" and "|" in chunks[0] and (model := row.owner.closest("tr")):
            return [self._beside(model, [shapes.table_row(row, model, chunk) for chunk in chunks], before=before)]
        if item := row.item:
            if item.matches(".step-card"):
                if STEP_LABEL.match(without_marker(chunks[0])):
                    raise Fault("A step has one Why and one Verify. Replace that line, or insert a whole new step.")
                self.steps_changed = True
                return [self._beside(item, shapes.steps(item, chunks), before=before)]
            head = next(it for it in self.rows if it.item is item)
            return [self._next_item(head, item, chunk, before=before) for chunk in chunks]
        following = self.rows[index + 1] if index + 1 < len(self.rows) else None
        if following and following.kind == "item" and marker_of(chunks[0]) and not before:
            return self._insert(index + 1, chunks, before=True)
        is_leaf = row.kind == "paragraph" and row.owner.tag == "p"
        if is_leaf and not any(marker_of(chunk) or FENCE.match(chunk) for chunk in chunks):
            return [self._beside(row.owner, [shapes.like(row, row.owner, chunk) for chunk in chunks], before=before)]
        return [self._near(row, plain_html(chunks), before=before)]

    def _next_item(self, row: Row, item: Element, chunk: str, *, before: bool) -> Replacement:
        html, inside = self.shapes.file(row, item, chunk) or (self.shapes.like(row, item, chunk), True)
        at_top = [element for element in item.upward() if element.parent and element.parent.matches("ul", "ol")]
        return self._beside(item if inside or not at_top else at_top[-1], [html], before=before)

    def _insert_section(self, index: int, chunks: list[str], *, before: bool) -> list[Replacement]:
        """After the section or unit that holds the anchor, in a copy of its frame if it has one."""
        level = heading_level(chunks[0])
        headings = (it for it in reversed(self.rows[: index + 1]) if it.kind == "heading")
        peer = next((it for it in headings if it.blocks[0].level <= level), None)
        if peer is None or peer.blocks[0].level < level:
            return [self._near(self.rows[index], plain_html(chunks), before=before)]
        heading, body = self.shapes.like(peer, peer.owner, chunks[0]), plain_html(chunks[1:])
        frame = peer.owner.closest("section", "article")
        peers = [it for it in self.rows if it.kind == "heading" and it.blocks[0].level <= level]
        if frame and sum(frame.holds(it.owner) for it in peers) == 1:
            inner = as_definitions(chunks[1:]) if frame.find("dl") else body
            return [self._beside(frame, [self.shapes.around(frame, "".join([heading, *inner]))], before=before)]
        if self.rows[index] is peer and not before:
            stop = next((it.start for it in peers if it.start > peer.start), len(self.view))
            index = self._row_at(stop - 1)
        return [self._near(self.rows[index], [heading, *body], before=before)]

    def _near(self, row: Row, elements: list[str], *, before: bool) -> Replacement:
        """Beside the row, at the nearest place where a paragraph may stand."""
        outer = row.owner.closest("table") if row.kind == "cell" else row.item and row.item.closest("ul", "ol")
        if outer or row.item or not (row.owner.matches(*CONTAINERS, "dt") or row.owner.find("p", "div", "ul", "ol")):
            return self._beside(outer or row.item or row.owner, elements, before=before)
        edge = row.blocks[0].span(0, 1)[0] if before else row.blocks[0].end
        child = next((it for it in row.owner.children if isinstance(it, Element) and it.start < edge < it.end), None)
        at = edge if child is None else child.start if before else child.end
        return at, at, "".join(elements)

    def _beside(self, element: Element, elements: list[str], *, before: bool) -> Replacement:
        lead = lead_of(self.text, element)
        if before:
            return element.start, element.start, "".join(html + lead for html in elements)
        return element.end, element.end, "".join(lead + html for html in elements)
