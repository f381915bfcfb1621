"""Fit new lines to the indentation of the place where they go. Models send them with it, or without."""

import re
import textwrap

OPENS_BLOCK = re.compile(r"(?:[:{(\[]|\bdo|\bthen)$")
CLOSES_BLOCK = re.compile(r"[)\]}]|(?:else|elif|elsif|except|finally|catch|case|end|fi|done)\b")


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def without_blank_edges(text: str) -> str:
    """Drop blank lines at either end, but not the indentation of the first line that has text."""
    first = len(text) - len(text.lstrip())
    return text[text.rfind("\n", 0, first) + 1 :].rstrip()


def reindented(text: str, indent: str) -> str:
    return textwrap.indent(textwrap.dedent(text), indent)


def fitted(lead: str, old: str, anchor: str, new: str) -> str:
    """What replaces `lead + old`, where `lead` is the indentation before the match. All texts use LF."""
    anchor = without_blank_edges(anchor)
    given, sent = indent_of(anchor), indent_of(new)
    pairs = zip(*([line for line in text.split("\n") if line.strip()] for text in (lead + old, anchor)), strict=False)
    # What each indentation of the anchor stands for. A first line without any may just have been trimmed.
    levels = {indent_of(quoted): indent_of(real) for row, (real, quoted) in enumerate(pairs) if row or given}
    if levels and all(quoted == real for quoted, real in levels.items()):
        return new if sent or given else lead + new
    if levels:
        levels.setdefault(given, lead)
        return "\n".join(_translated(line, levels) for line in new.split("\n"))
    if sent:
        return new
    return textwrap.indent(new, lead) if _starts_from_margin(new, lead) else lead + new


def _translated(line: str, levels: dict[str, str]) -> str:
    """Swap a line's indentation, by the deepest level of the anchor that it begins with."""
    known = max((quoted for quoted in levels if line.startswith(quoted)), key=len, default=None)
    return line if known is None or not line.strip() else levels[known] + line[len(known) :]


def _starts_from_margin(new: str, lead: str) -> bool:
    """Whether the later lines are indented from the first one, and not from the file's margin."""
    first, second = [*new.split("\n", 2), ""][:2]
    if not second.strip():
        return False
    if OPENS_BLOCK.search(first.rstrip()):
        return len(indent_of(second)) <= len(lead) and not CLOSES_BLOCK.match(second.lstrip())
    return len(indent_of(second)) < len(lead) and not CLOSES_BLOCK.match(second.lstrip())


def following(line: str, next_line: str, new: str) -> str:
    """New lines that go between two lines of code."""
    indent = indent_of(line)
    opens = OPENS_BLOCK.search(line.rstrip()) and len(indent_of(next_line)) > len(indent)
    if indent_of(new.lstrip("\n")) or CLOSES_BLOCK.match(new.lstrip()):
        return new
    # After the last line of an indented block, text without indentation may well be meant for the margin.
    stays_inside = len(indent_of(next_line)) >= len(indent) or CLOSES_BLOCK.match(next_line.lstrip())
    if not opens and not stays_inside and (new.startswith("\n") or OPENS_BLOCK.search(new.split("\n")[0])):
        return new
    return textwrap.indent(new, indent_of(next_line) if opens else indent)
