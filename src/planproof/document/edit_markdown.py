"""Edits to a Markdown plan. An insertion takes the form of the block that it follows."""

import re
import textwrap
from bisect import bisect_right

from planproof.document.edit_code import below, lines_after, patch_of
from planproof.document.edits import AppliedEdit, Edit, Fault, Patch, pick
from planproof.document.indent import indent_of, reindented, without_blank_edges
from planproof.document.model import Block, Document
from planproof.document.replacing import FENCE, Replacer, marker_of
from planproof.document.text import Lines, with_newlines

PROSE = re.compile(r"#{2,6} |[-*+] |\d+[.)] |\*\*|`|>|\||[A-Z][a-z]*:? [^=(\n]*+(?:\n|$|\(.*\.$)|[\u4e00-\u9fff]", re.M)


def looks_like_code(text: str) -> bool:
    """Whether text that follows a line of code belongs inside its block."""
    return not FENCE.search(text) and (bool(indent_of(text)) or not PROSE.match(text))


def heading_level(text: str) -> int:
    return marker_of(text).count("#")


class MarkdownEditor:
    def __init__(self, document: Document) -> None:
        self.document, self.text, self.lines = document, document.text, document.lines
        self.view_lines = Lines(document.view)
        self.blocks = [block for block in document.blocks if block.kind != "comment"]
        self.replacer = Replacer(self.text, self.lines)

    def work_out(self, edit: Edit) -> Patch:
        document = self.document
        found = pick(document.view, self.view_lines, document.haystack.find(edit.anchor), edit)
        start, end = document.reading.source(*found)
        index = bisect_right(self.blocks, end - 1, key=lambda block: block.start) - 1
        block = self.blocks[index] if index >= 0 and end <= self.blocks[index].outer_end else None
        new = with_newlines(edit.text)
        in_code = block is not None and block.kind == "code" and _is_inside(block, start, end)
        if edit.op == "replace":
            return patch_of(self.text, self.lines, self.replacer.replace(start, end, edit.anchor, new, in_code=in_code))

        if len(FENCE.findall(new)) % 2:
            raise Fault("Its text opens a code fence and does not close it. Close the fence.")
        line, new = self.lines.number(end - 1), without_blank_edges(new)
        if in_code and looks_like_code(new):
            new = lines_after(self.lines, line, with_newlines(edit.text))
        elif block is not None:
            line, new = self._after(index, new)
        elif index >= 0:
            new = self._set_off(line, new)
        change = AppliedEdit(line, line, "", new.strip("\n"))
        return patch_of(self.text, self.lines, below(self.text, self.lines, line, new), change)

    def _after(self, index: int, new: str) -> tuple[int, str]:
        """The line that the new text goes under, and the text as it will stand there."""
        block = self.blocks[index]
        if block.kind == "cell" and "|" in new and not marker_of(new):
            rows = [row if row.startswith("|") else f"| {row} |" for row in map(str.strip, new.split("\n")) if row]
            line = block.line + (block.header is None)  # past the dashes under a header row
            return line, textwrap.indent("\n".join(rows), indent_of(self.lines.text(block.line)))
        if heading_level(new):
            line = self._last_line(self._end_for_heading(index, heading_level(new)))
            return line, self._set_off(line, textwrap.dedent(new))
        if block.kind == "item" and not FENCE.match(new) and not new.lstrip().startswith("|"):
            return self._next_item(index, new)
        if block.parent and _is_numbered(marker_of(new)) and _is_numbered(self._marker(block.parent)):
            return self._next_item(self.blocks.index(block.parent), new)

        line = block.end_line
        while block.kind == "cell" and "|" in self.lines.text(line + 1):
            line += 1
        holder = block if block.kind == "item" else block.parent
        new = reindented(new, self._content_indent(holder) if holder else "")
        if block.kind == "paragraph" and marker_of(new) and marker_of(self.lines.text(line + 1)):
            return line, new  # the first item of the list that this paragraph introduces
        return line, self._set_off(line, new)

    def _end_for_heading(self, index: int, level: int) -> Block:
        """A new section must take over neither the body of the heading that it follows, nor the rest of a list."""
        block = self.blocks[index]
        whole_section = block.kind == "heading" and level <= block.level
        for later in self.blocks[index + 1 :]:
            within_section = whole_section and not (later.kind == "heading" and later.level <= level)
            if not (within_section or (block.depth and later.depth) or block.kind == later.kind == "cell"):
                break
            block = later
        return block

    def _next_item(self, index: int, new: str) -> tuple[int, str]:
        item = self.blocks[index]
        own, lead = self._marker(item), self.text[self.lines.start(item.line) : item.start]
        line = self._last_line(item)
        if marker_of(new) and len(indent_of(new)) >= len(self._content_indent(item)):
            return line, new  # indented on purpose, as a child
        new = textwrap.dedent(new)
        if not marker_of(new):
            marker = _next_marker(own)
            new = marker + new.replace("\n", "\n" + " " * (len(marker.split()[0]) + 1))
            new = re.sub(r"(?m)^ +$", "", new)
        elif marker_of(new).startswith("["):
            new = f"{_next_marker(own).split()[0]} {new}"
        elif own[0] in "-*+" and not FENCE.search(new):
            new = re.sub(r"(?m)^[-*+](?= )", own[0], new)  # another bullet character would begin another list
        if item.ticked is not None and "[" in marker_of(new) and all(piece.strong for piece in item.pieces):
            line = max(line, self._end_of_step(index))
        new = textwrap.indent(new, re.sub(r"[^\s>]", " ", lead))
        loose = not self.lines.text(line + 1).strip() and self._is_sibling(line + 2, item)
        loose |= item.line > 2 and not self.lines.text(item.line - 1).strip() and self._follows_sibling(index)
        return line, f"\n{new}" if loose or line > self._last_line(item) else new

    def _end_of_step(self, index: int) -> int:
        """A bold step title with a box owns the unindented paragraphs and code below it."""
        last = self.blocks[index]
        for later in self.blocks[index + 1 :] if last.depth == 1 else ():
            if later.kind == "heading" or (later.depth == 1 and later.ticked is not None):
                break
            last = later
        return self._last_line(last)

    def _is_sibling(self, line: int, item: Block) -> bool:
        text = self.lines.text(line)
        return marker_of(text)[:1] not in ("", "#") and indent_of(text) == indent_of(self.lines.text(item.line))

    def _follows_sibling(self, index: int) -> bool:
        return index > 0 and self.blocks[index - 1].depth >= self.blocks[index].depth

    def _set_off(self, line: int, new: str) -> str:
        return f"\n{new}\n" if self.lines.text(line + 1).strip() else f"\n{new}"

    def _last_line(self, block: Block) -> int:
        return self.lines.number(max(block.outer_end - 1, block.start))

    def _marker(self, item: Block) -> str:
        return marker_of(self.text[item.start : item.start + 20].replace("\t", " ").replace("\n", " ") + " ") or "- "

    def _content_indent(self, item: Block) -> str:
        lead = self.text[self.lines.start(item.line) : item.start]
        return re.sub(r"\S", " ", lead) + " " * (len(self._marker(item).split()[0]) + 1)


def _is_inside(block: Block, start: int, end: int) -> bool:
    first, last = block.span(0, len(block.text))
    return first <= start and end <= last


def _is_numbered(marker: str) -> bool:
    return marker[:1].isdigit()


def _next_marker(marker: str) -> str:
    counted = re.sub(r"\d+", lambda number: str(int(number[0]) + 1), marker.split()[0])
    return f"{counted} [ ] " if "[" in marker else f"{counted} "
