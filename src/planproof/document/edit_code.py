"""Edits to source files."""

import re
from collections.abc import Sequence

from planproof.document.edits import Applied, AppliedEdit, Edit, Patch, Replacement, apply_batch, pick
from planproof.document.indent import fitted, following, without_blank_edges
from planproof.document.quotes import Haystack, without_line_numbers
from planproof.document.text import Lines, newline_of, with_newlines


def apply_code_edits(text: str, edits: Sequence[Edit]) -> Applied:
    """Apply the whole batch, or raise EditFaults. `insert_after` goes below the anchor's last line."""
    lines, haystack = Lines(text), Haystack(text, marks=False)

    def work_out(edit: Edit) -> Patch:
        start, end = pick(text, lines, _places(haystack, edit.anchor), edit)
        new = with_newlines(edit.text)
        if edit.op == "insert_after":
            last = lines.number(end - 1)
            new = lines_after(lines, last, new)
            return patch_of(text, lines, below(text, lines, last, new), AppliedEdit(last, last, "", new))
        return patch_of(text, lines, replaced(text, lines, start, end, edit.anchor, new))

    return apply_batch(text, edits, work_out, lines)


def _places(haystack: Haystack, anchor: str) -> list[tuple[int, int]]:
    """The white space around an exact anchor may be all that tells it from its twin."""
    found = haystack.find(anchor)
    padded = with_newlines(anchor, newline_of(haystack.text))
    before = len(padded) - len(padded.lstrip())
    exact = [span for span in found if haystack.text.startswith(padded, max(span[0] - before, 0))]
    return exact or found


def patch_of(text: str, lines: Lines, replacement: Replacement, change: AppliedEdit | None = None) -> Patch:
    """A replacement whose new text uses LF, in the file's own line ends."""
    start, end, new = replacement
    old = with_newlines(text[start:end])
    change = change or AppliedEdit(lines.number(start), lines.number(max(end - 1, start)), old.strip("\n"), new)
    written = with_newlines(new, newline_of(text, start))
    # Two deletions may tidy away the same blank line.
    core = text[start:end].strip() if not new else text[start:end]
    first = text.find(core, start) if core else start
    return Patch([(start, end, written)], (first, first + len(core)), change)


def below(text: str, lines: Lines, line: int, new: str) -> Replacement:
    """Insert whole lines under a line."""
    at = lines.start(line + 1)
    return (at, at, f"{new}\n") if at > lines.end(line) else (at, at, f"\n{new}")


def lines_after(lines: Lines, line: int, new: str) -> str:
    next_line = next((text for number in range(line + 1, line + 6) if (text := lines.text(number)).strip()), "")
    return following(lines.text(line), next_line, new.removesuffix("\n"))


def replaced(text: str, lines: Lines, start: int, end: int, anchor: str, new: str) -> Replacement:
    """A match leaves out the white space around its anchor, so the new text gives up as much."""
    first, last = lines.number(start), lines.number(end - 1)
    lead, rest = text[lines.start(first) : start], text[end : lines.end(last)]
    if not new.strip():
        whole_lines = not lead.strip() and not rest.strip()
        return (lines.start(first), lines.start(last + 1), "") if whole_lines else (start, end, "")
    anchor = with_newlines(anchor)
    if without_line_numbers(anchor) != anchor and anchor.strip() not in text:
        anchor, new = without_line_numbers(anchor), without_line_numbers(new)
    new = new.removeprefix(anchor[: anchor.find(without_blank_edges(anchor))])
    new = new.removesuffix(anchor[len(anchor.rstrip()) :])
    if not rest.strip():
        new = re.sub(r"(?<=\S)\n\Z", "", new)
    if lead.strip():
        return start, end, new.lstrip(" \t") if lead[-1] in " \t" else new
    whole = fitted(lead, with_newlines(text[start:end]), anchor, new)
    return (start, end, whole[len(lead) :]) if whole.startswith(lead) else (lines.start(first), end, whole)
