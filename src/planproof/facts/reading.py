"""Reads a document of either kind into sentences and code blocks, each with its step and what introduces it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from planproof.document import Block, Document
from planproof.document.text import MappedText
from planproof.facts.cues import cue
from planproof.facts.text import Fence, Sentence, Step
from planproof.repo.patterns import lazy_pattern

Spans = list[tuple[int, int]]

_OUTSIDE = Step(0, "", 1)
# The mark comes first, so that the search skips straight to it.
_SENTENCE_END = lazy_pattern(
    r"\.(?<=\d\d\.)\s+(?=[A-Z])|[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!\bcf.)(?<![\d.].)\s+(?![a-z])|[。！？]\s*"
)
_NUMBERED = lazy_pattern(r"[A-Z]{0,2}-?\d+[a-z]?(?:\.\d+)*(?:[.:：、)]|\s)")
_STEP_NUMBER = lazy_pattern(r"\s*(?:\d|[A-Z]\b|[一二三四五六七八九十])")
_LABEL_LINE = lazy_pattern(r"\n(?=[^\W\d_a-z][\w -]{0,24}[:：])")
_LONGEST_SENTENCE = 4000
_LONGEST_TITLE = 120


def read_passages(document: Document) -> tuple[list[Sentence], list[Fence]]:
    reader = _Reader(document)
    for block in document.blocks:
        if block.kind != "comment" and block.text.strip():
            reader.read(block)
    reader.mark_finished_steps()
    return reader.sentences, reader.fences


class _Reader:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences: list[Sentence] = []
        self.fences: list[Fence] = []
        self.outline: list[tuple[int, str]] = []
        self.step, self.step_level, self.steps = _OUTSIDE, 0, 0
        headings = (it for it in document.blocks if it.kind == "heading" and it.level > 1)
        self.has_step_headings = any(_names_step(it.text.strip()) for it in headings)
        self.label: Sentence | None = None  # the paragraph above the list that is being read
        self.last: dict[Block, Sentence] = {}
        self.rows: dict[Block, list[Sentence]] = {}
        self.ticks: dict[Step, list[bool]] = {}
        self.boxed: set[Sentence | Fence] = set()

    def read(self, block: Block) -> None:
        if block.kind == "heading":
            self._enter(block)
        elif not block.parent and not self.step_level:
            self._enter_list(block)
        if block.ticked is not None:
            self.ticks.setdefault(self.step, []).append(block.ticked)
        ticked = _ticked(block)
        shared: dict[str, Any] = {
            "lines": self.document.lines,
            "step": self.step,
            "headings": tuple(title for _, title in self.outline),
            "done": bool(ticked),
        }
        if block.kind == "code":
            above = self.sentences[-1] if self.sentences else None
            if above and self.fences and self.fences[-1].lead is above:
                above = None
            self.fences.append(
                Fence(text=block.text, source=block.content, language=block.language, lead=above, **shared)
            )
            made: list[Any] = self.fences[-1:]
        else:
            made = list(self._sentences(block, shared))
            self.sentences += made
        if ticked is not None:
            self.boxed.update(made)
        if made and block.kind != "code":
            self.last[block] = made[-1]
        if not block.parent and block.kind not in ("item", "cell"):
            self.label = made[-1] if made and block.kind == "paragraph" and _introduces(block) else None

    def _enter(self, heading: Block) -> None:
        title = " ".join(heading.text.split())[:200]
        while self.outline and self.outline[-1][0] >= heading.level:
            self.outline.pop()
        self.outline.append((heading.level, title))
        if heading.level <= self.step_level or not self.step_level:
            self.step, self.step_level = _OUTSIDE, 0
        if heading.level > 1 and (_names_step(title) or _NUMBERED.match(title)):
            self.steps += 1
            self.step = Step(self.steps, title, heading.line)
            self.step_level = self.step_level or heading.level

    def _enter_list(self, block: Block) -> None:
        """Outside a step's heading, a boxed item is a step, as is a paragraph like "Step 2".

        So is a numbered item, unless the plan has headings for its steps: then it is one of a list of goals or reasons.
        """
        words = " ".join(block.text[: 2 * _LONGEST_TITLE].split())
        numbered = self.document.text[block.start].isdigit() and not self.has_step_headings
        if (block.kind == "item" and (block.ticked is not None or numbered)) or _names_step(words):
            self.steps += 1
            title = words if len(words) <= _LONGEST_TITLE else words[:_LONGEST_TITLE].rsplit(" ", 1)[0] + "…"
            self.step = Step(self.steps, title, block.line)

    def _sentences(self, block: Block, shared: dict[str, Any]) -> Iterator[Sentence]:
        source, codes, links = _spell(block, self.document.text)
        above = block.header or block.parent
        lead = self.last.get(above) if above else self.label if block.kind == "item" else None
        row = self.rows.setdefault(block.row[0], []) if block.row else []
        kind = block.kind if block.kind in ("heading", "item", "cell") else "paragraph"
        previous = None
        for start, end in _split(source.text, sorted(codes + links), block):
            previous = Sentence(
                text=source.text[start:end].replace("\n", " "),
                source=source,
                base=start,
                kind=kind,
                code_spans=_within(codes, start, end),
                links=_within(links, start, end),
                lead=lead,
                has_box=block.ticked is not None,
                previous=previous,
                row=row,
                **shared,
            )
            if block.row:
                row.append(previous)
            yield previous

    def mark_finished_steps(self) -> None:
        """What has no box of its own, such as a step's list of files, is done once all boxes of its step are."""
        finished = {step for step, ticks in self.ticks.items() if step.number and all(ticks)}
        for passage in (*self.sentences, *self.fences) if finished else ():
            passage.done |= passage.step in finished and passage not in self.boxed


def _names_step(title: str) -> bool:
    named = cue("step").match(title)
    return bool(named and _STEP_NUMBER.match(title[named.end() :]))


def _ticked(block: Block | None) -> bool | None:
    while block and block.ticked is None:
        block = block.parent
    return block.ticked if block else None


def _introduces(block: Block) -> bool:
    return block.text.rstrip().endswith((":", "：")) or all(piece.strong for piece in block.pieces)


def _spell(block: Block, plan: str) -> tuple[MappedText, Spans, Spans]:
    """A block's text with backticks around code and each link's target after it. What is struck out is left out."""
    spelled = MappedText()
    codes: Spans = []
    links: Spans = []
    text = block.text
    for index, piece in enumerate(block.pieces):
        if piece.struck:
            continue
        tick = "`" if piece.kind == "code" else ""
        spelled.add(tick, piece.start, piece.start)
        begins = spelled.length
        if plan[piece.start : piece.end] == piece.text:
            spelled.add(piece.text, piece.start, piece.end)
        else:
            for first, last, start, end in block.content.stretches(piece.at, piece.at + len(piece.text)):
                spelled.add(text[first:last], start, end)
        if tick:
            codes.append((begins, spelled.length))
        spelled.add(tick, piece.end, piece.end)
        target = piece.link
        goes_on = index + 1 < len(block.pieces) and block.pieces[index + 1].link == target
        if target and not goes_on and not re.match(r"#|(?!file:)[a-z]+:", target):
            found = plan.find(target, piece.end, piece.end + len(target) + 8)
            start, end = (found, found + len(target)) if found >= 0 else (piece.start, piece.start)
            spelled.add(" (", start, start)
            links.append((spelled.length, spelled.length + len(target)))
            spelled.add(target, start, end)
            spelled.add(")", end, end)
    return spelled, codes, links


def _split(text: str, literal: Spans, block: Block) -> Iterator[tuple[int, int]]:
    """Sentences end at a full stop, and at a line break before a label such as "Run:", but never inside code."""
    cuts = [match.end() for match in _SENTENCE_END.finditer(text)] if block.kind != "heading" else []
    cuts += (match.end() for match in _LABEL_LINE.finditer(text))
    if len(text) > _LONGEST_SENTENCE:
        cuts += (
            text.find(" ", at, at + 400) + 1 or at for at in range(_LONGEST_SENTENCE, len(text), _LONGEST_SENTENCE)
        )
    start = 0
    for cut in (*sorted(cuts), len(text)):
        inside = bisect_left(literal, (cut + 1,)) - 1
        if cut < len(text) and inside >= 0 and cut <= literal[inside][1]:
            continue
        if words := text[start:cut].rstrip():
            yield start, start + len(words)
        start = cut


def _within(spans: Spans, start: int, end: int) -> Spans:
    chosen = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
    return [(at - start, min(to, end) - start) for at, to in chosen if to > at]
