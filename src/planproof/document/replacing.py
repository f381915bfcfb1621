"""Replace a passage of Markdown so that the marks around it stay in order."""

import re
from bisect import bisect_left
from functools import cached_property

from planproof.document.edit_code import replaced
from planproof.document.edits import Fault, Replacement
from planproof.document.indent import without_blank_edges
from planproof.document.markdown import inline_marks
from planproof.document.text import Lines, with_newlines

MARKER = re.compile(r"[ \t]*(?:> ?)*(?P<marker>#{1,6} +|(?:[-*+]|\d{1,9}[.)]) +(?:\[[ xX]\] +)?|\[[ xX]\] +)?")
FENCE = re.compile(r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?(?:`{3,}+[^`\n]*|~{3,}+.*)$", re.M)


def marker_of(line: str) -> str:
    """The bullet, number, box or hashes that a line begins with."""
    match = MARKER.match(line)
    return (match["marker"] or "") if match else ""


def without_marker(line: str) -> str:
    return MARKER.sub("", line, count=1)


def unfenced(text: str) -> str:
    """The code alone, where the whole text is one fenced block."""
    lines = text.strip("\n").split("\n")
    wrapped = len(FENCE.findall(text)) == 2 and FENCE.match(lines[0]) and FENCE.match(lines[-1])
    return "\n".join(lines[1:-1]) if wrapped else text


class Replacer:
    """Works on Markdown, and on the Markdown-like view of an HTML plan. New texts use LF."""

    def __init__(self, text: str, lines: Lines) -> None:
        self.text, self.lines = text, lines

    @cached_property
    def _marks(self) -> list[tuple[int, int, int, int]]:
        return inline_marks(self.text)

    def replace(self, start: int, end: int, anchor: str, new: str, *, in_code: bool) -> Replacement:
        if in_code:
            replacement = replaced(self.text, self.lines, start, end, anchor, unfenced(new))
        else:
            start, end, new = self._balanced(start, end, without_blank_edges(new) if "\n" in new else new)
            start, end, new = self._with_row_edges(start, end, new)
            if not new.strip():
                replacement = self._deletion(start, end)
            else:
                start, new = self._with_one_marker(start, anchor, new)
                replacement = replaced(self.text, self.lines, start, end, anchor, new)
        self._check_fences(*replacement)
        return replacement

    def _around(self, start: int, end: int) -> tuple[str, str]:
        """The rest of the first line before a span, and of the last line after it."""
        first, last = self.lines.number(start), self.lines.number(max(end - 1, start))
        return self.text[self.lines.start(first) : start], self.text[end : self.lines.end(last)]

    def _balanced(self, start: int, end: int, new: str) -> Replacement:
        """A match may take in one mark of a pair, or stop short of marks that the new text brings again."""
        nearby = self._marks[max(bisect_left(self._marks, (start,)) - 50, 0) : bisect_left(self._marks, (end,))]
        sent = new
        for opens, first, last, closes in reversed(nearby):
            if closes <= start or (start <= opens and closes <= end):
                continue
            opener, closer = self.text[opens:first], self.text[last:closes]
            if opens < start and end < closes:
                start, end, new = self._within((opens, first, last, closes), start, end, new)
            elif _carries_one(sent, opener):
                continue
            elif opens < start <= first:
                start = opens
            elif opens < start:
                kept = len(self.text[first:start].rstrip())
                start, new = first + kept, closer + self.text[first + kept : start] + new
            elif end >= last:
                end = closes
            else:
                kept = len(self.text[end:last].lstrip())
                end, new = last - kept, new + self.text[end : last - kept] + opener
        return start, end, new

    def _within(self, pair: tuple[int, int, int, int], start: int, end: int, new: str) -> Replacement:
        opens, first, last, closes = pair
        opener = self.text[opens:first]
        brings_marks = "](" in new if opener == "[" else opener in new and not _carries_one(new, opener)
        if start <= first and end >= last and (brings_marks or not new.strip()):
            inner = new.split(opener)
            # "a` and `b" closes the pair and opens another, on purpose.
            if not (len(inner) > 2 and inner[1][:1].isspace() and inner[1][-1:].isspace()):
                return opens, closes, new
        elif brings_marks and opener != "[" and not new.split(opener)[1][:1].isspace():
            return start, end, new.replace(opener, "")
        return start, end, new

    def _with_one_marker(self, start: int, anchor: str, new: str) -> tuple[int, str]:
        """New text that brings a bullet or hashes must not land behind the line's own."""
        lead = self._around(start, start)[0]
        own = marker_of(lead)
        if not own or without_marker(lead) or not marker_of(new):
            return start, new
        if marker_of(anchor.lstrip("\n")) in ("", marker_of(new)) and ("#" in own) == ("#" in marker_of(new)):
            return start, without_marker(new)
        return start - len(own), new.lstrip()

    def _with_row_edges(self, start: int, end: int, new: str) -> Replacement:
        lead, rest = self._around(start, end)
        if not (lead + self.text[start : start + 1]).lstrip().startswith("|"):
            return start, end, new
        whole_row = lead.strip() in ("", "|") and rest.strip() in ("", "|")
        if lead.strip() == "|" and (new.lstrip().startswith("|") or (whole_row and not new.strip())):
            start -= len(lead.lstrip())
        if rest.strip() == "|" and (new.rstrip().endswith("|") or (whole_row and not new.strip())):
            end += len(rest.rstrip())
        return start, end, new if "|" in new else new.replace("\n", " ")

    def _deletion(self, start: int, end: int) -> Replacement:
        """Leave no bare bullet, doubled blank line or doubled space behind."""
        lead, rest = self._around(start, end)
        if without_marker(lead).strip() or rest.strip():
            if rest[:1] == " " and lead[-1:] in ("", " "):
                return start, end + 1, ""
            return start - (lead[-1:] == " " and rest[:1] in ("", ".", ",", ";")), end, ""
        lines = self.lines
        first, last = lines.number(start), lines.number(end - 1)
        if (first == 1 or not lines.text(first - 1).strip()) and not lines.text(last + 1).strip():
            if lines.start(last + 1) < len(self.text):
                last += 1
            elif first > 1:
                first -= 1
        return lines.start(first), lines.start(last + 1), ""

    def _check_fences(self, start: int, end: int, new: str) -> None:
        lead, rest = self._around(start, end)
        before, after = (len(FENCE.findall(lead + with_newlines(part) + rest)) for part in (self.text[start:end], new))
        if (before - after) % 2:
            raise Fault("It would leave a code fence unpaired. Cover both fences of the block, or neither.")


def _carries_one(new: str, opener: str) -> bool:
    """Whether the new text has a mark of its own for the half of the pair that stays."""
    if opener == "[":
        return new.count("[") != new.count("]")
    if opener[0] != "`":
        new = re.sub(r"`[^`\n]*`|^[ \t]*\* |(?<=[^\W_])_(?=[^\W_])", "", new, flags=re.M)
    return (new.replace(opener * 2, "") if len(opener) == 1 and opener != "`" else new).count(opener) % 2 == 1
