"""An agent's text as HTML. It is escaped: only backticks and double stars become tags."""

import re
from html import escape

from planproof.document.edits import Replacement
from planproof.document.html import CODE
from planproof.document.html_tree import Element
from planproof.document.model import Block

MARKED = re.compile(r"`([^`]+)`|\*\*(?=\S)((?:[^*`]|`[^`]+`){1,300})\*\*")
FORMATTING = frozenset({*CODE, "strong", "b", "em", "i", "a", "del", "s", "mark", "u"})
Letter = tuple[str, int]  # a character, and the number of its code span: 0 outside any


def inline_html(text: str) -> str:
    parts, done = [], 0
    for match in MARKED.finditer(text):
        marked = f"<code>{_escaped(match[1])}</code>" if match[1] else f"<strong>{inline_html(match[2])}</strong>"
        parts += [_escaped(text[done : match.start()]), marked]
        done = match.end()
    return "".join([*parts, _escaped(text[done:])])


def _escaped(text: str) -> str:
    return escape(text, quote=False)


def reworded(block: Block, owner: Element, skip: int, new: str) -> list[Replacement]:
    """Make a block read `new` after its first `skip` characters. Only the words that differ are touched."""
    old = [
        (letter.replace("\n", " "), number * (piece.kind == "code"))
        for number, piece in enumerate(block.pieces, 1)
        for letter in piece.text
    ][skip:]
    letters = _letters(new)
    head = _shared(old, letters)
    tail = _shared(old[head:][::-1], letters[head:][::-1])
    gone, added = old[head : len(old) - tail], letters[head : len(letters) - tail]
    if not gone and not added:
        return []
    first, last = skip + head, skip + len(old) - tail
    start, end = block.span(first, last) if old else (owner.inner_end, owner.inner_end)
    if not gone and head:
        start = end = block.span(first - 1, first)[1]
    cuts = [(source_start, source_end, "") for *_, source_start, source_end in block.content.stretches(first, last)]
    words = "".join(letter for letter, _ in added)
    spans = {span for _, span in added}
    one_span = len({span for _, span in gone}) == 1 and gone[0][1]
    if one_span and len(spans) == 1 and (spans != {0} or " " not in words):
        return [(start, start, _escaped(words)), *cuts]  # new words in the same code element

    for element in owner.descendants():
        if element.tag not in FORMATTING or element.inner_start > end or element.inner_end < start:
            continue
        covered = gone and start <= element.inner_start and element.inner_end <= end
        if covered and (element.tag in CODE or start < element.inner_start or element.inner_end < end or not added):
            cuts += [(element.start, element.inner_start, ""), (element.inner_end, element.end, "")]
        elif not gone and element.inner_end == start:
            start = end = element.end
        elif not gone and element.inner_start == start:
            start = end = element.start
    return [(start, start, _html(added)), *cuts]


def recoded(block: Block, old: str, new: str) -> list[Replacement]:
    """Change only the middle of a code block, so that the highlighting of the rest stays."""
    skip = len(block.text) - len(block.text.lstrip("\n"))
    head = _common(old, new)
    tail = _common(old[head:][::-1], new[head:][::-1])
    first, last = skip + head, skip + len(old) - tail
    at = block.span(first - 1, first)[1] if head else block.span(first, first)[0]
    cuts = [(start, end, "") for *_, start, end in block.content.stretches(first, last)]
    return [(at, at, _escaped(new[head : len(new) - tail])), *cuts]


def _common(old: str, new: str) -> int:
    length = min(len(old), len(new))
    return next((at for at in range(length) if old[at] != new[at]), length)


def _letters(text: str) -> list[Letter]:
    text = MARKED.sub(lambda match: match[2] or match[0], text).replace("~~", "")
    parts = re.split(r"`([^`]+)`", text)
    return [(letter, number * (number % 2)) for number, part in enumerate(parts) for letter in part]


def _html(letters: list[Letter]) -> str:
    parts, previous = [], 0
    for letter, span in [*letters, ("", 0)]:
        if span != previous:
            parts.append("</code>" * bool(previous) + "<code>" * bool(span))
        parts.append(_escaped(letter))
        previous = span
    return "".join(parts)


def _shared(old: list[Letter], new: list[Letter]) -> int:
    """How many letters both begin with, never ending inside a word or a code span. Backticks may be left out."""
    length = _common("".join(letter for letter, _ in old), "".join(letter for letter, _ in new))
    length = next((index for index in range(length) if new[index][1] and not old[index][1]), length)
    while length and (_splits(old, length) or _splits(new, length)):
        length -= 1
    return length


def _splits(letters: list[Letter], index: int) -> bool:
    if index >= len(letters):
        return False
    (before, span), (after, next_span) = letters[index - 1], letters[index]
    return span == next_span and (span != 0 or ((before + after).isascii() and (before + after).isalnum()))
