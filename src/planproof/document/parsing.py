"""Text to a Document: pick the reader, then find the plan's sections, title, goal and status."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from planproof.document.blocks import Reading
from planproof.document.markdown import read_markdown
from planproof.document.marker import find_review_block
from planproof.document.model import Block, Document, Section
from planproof.document.source import HTML_SUFFIXES, MARKDOWN_SUFFIXES
from planproof.document.text import Lines
from planproof.repo.patterns import lazy_pattern

# The surest words first.
GOAL_WORDS = (
    lazy_pattern(r"(?:\d+\W*)?(?:the |project )?(?:goals?|objectives?|purpose|aim|目标|目的)\s*(?:[:：]|$)", re.I),
    lazy_pattern(r"(?:\d+\W*)?(?:overview|summary|why|problem(?: statement| frame)?|概述|背景)\s*(?:[:：]|$)", re.I),
)
STATUS = lazy_pattern(r"^\W{0,4}(?:status|状态)\s?[:：](.*)", re.I | re.M)
FINISHED = lazy_pattern(
    r"\W*(?:completed?|done|implemented|shipped|finished|archived|superseded|已完成|完成)"
    r"(?:\s*$|\s*[^\w\s]|\s+(?:on|in|by|\d))",
    re.I,
)


def parse(text: str, name: str) -> Document:
    """Read a plan. `name` is its place in the repository, or its absolute path when it lives outside."""
    found = find_review_block(text)
    hidden = found[:2] if found and found[2] else None
    is_html = _is_html(text, name)
    if is_html:
        from planproof.document.html import read_html

        reading = read_html(text, hidden)
    else:
        reading = read_markdown(text, hidden)

    lines = Lines(text)
    sections = _sections(reading, len(text), lines)
    place = 0
    for block in reading.blocks:
        block.line, block.end_line = lines.number(block.start), lines.number(max(block.end - 1, block.start))
        while place + 1 < len(sections) and sections[place + 1].start <= block.start:
            place += 1
        block.section = sections[place]
    return Document(
        name=name,
        kind="html" if is_html else "markdown",
        text=text,
        title=_title(reading),
        goal=_goal(reading.blocks, reading.meta),
        meta=reading.meta,
        completed=_completed(reading.blocks, reading.meta),
        blocks=reading.blocks,
        sections=sections,
        reading=reading.view,
        lines=lines,
        bookkeeping=[*reading.ticks, *([(*hidden, "")] if hidden else [])],
    )


def _is_html(text: str, name: str) -> bool:
    if name.lower().endswith(HTML_SUFFIXES + MARKDOWN_SUFFIXES):
        return name.lower().endswith(HTML_SUFFIXES)
    return text.lstrip()[:14].lower().startswith(("<!doctype html", "<html"))


def _sections(reading: Reading, length: int, lines: Lines) -> list[Section]:
    view = reading.view.text
    heads = [(" ".join(block.text.split()), block.level, block.start, at) for block, at in reading.headings]
    if heads and not view[: heads[0][3]].strip():
        heads[0] = (*heads[0][:2], 0, 0)
    else:
        heads.insert(0, ("", 0, 0, 0))
    return [
        Section(title, level, start, end, lines.number(start), view[at:stop])
        for (title, level, start, at), (_, _, end, stop) in pairwise([*heads, ("", 0, length, len(view))])
    ]


def _title(reading: Reading) -> str | None:
    headings = [block for block, _ in reading.headings if block.text.strip()]
    top = next((block.text for block in headings[:3] if block.level == 1), None)
    named = top or reading.meta.get("title") or reading.meta.get("name") or (headings[0].text if headings else "")
    return " ".join(named.split()) or None


def _goal(blocks: Sequence[Block], meta: Mapping[str, str]) -> str | None:
    stated = meta.get("goal") or meta.get("objective")
    if stated and stated not in ("|", ">", "|-", ">-"):
        return stated
    for words in GOAL_WORDS:
        for index, block in enumerate(blocks[:200]):
            if block.kind in ("code", "comment", "cell") or not (label := words.match(block.text)):
                continue
            if goal := _labelled(block.text[label.end() :], blocks[index + 1 : index + 9]):
                return goal
    return meta.get("overview") or meta.get("description") or None


def _labelled(rest: str, following: Sequence[Block]) -> str:
    """What a label such as "Goal:" introduces: the rest of its paragraph, or the paragraph or list below it."""
    parts = [re.split(r"\n(?=[\w -]{2,24}[:：])", rest)[0]] if rest.strip() else []
    for block in () if parts else following:
        if block.kind not in ("paragraph", "item", "definition") or (parts and block.kind != "item"):
            break
        parts.append(block.text)
    return " ".join(" ".join(parts).split())


def _completed(blocks: Sequence[Block], meta: Mapping[str, str]) -> bool:
    status = meta.get("plan-status") or meta.get("status")
    if status is None:
        # Only the plan's own header: further down, a status belongs to one step.
        for index, block in enumerate(blocks[:12]):
            if block.kind == "heading" and index and block.level > 1:
                break
            if block.kind != "code" and (line := STATUS.search(block.text)):
                return bool(FINISHED.match(line[1]))
    return bool(status and FINISHED.match(status))
