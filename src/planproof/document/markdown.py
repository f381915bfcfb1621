"""Markdown to blocks, from pyromark's events and their byte ranges."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, Literal

import pyromark

from planproof.document.blocks import Reading, add_text, finish
from planproof.document.model import Block, BlockKind
from planproof.document.text import MappedText
from planproof.repo.patterns import lazy_pattern

OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS | pyromark.Options.ENABLE_STRIKETHROUGH
FRONT_MATTER = lazy_pattern(r"\A(---|\+\+\+)[ \t]*\r?\n(?=[\w\"'#])(.*?)^(?:\1|\.\.\.)[ \t]*\r?$", re.S | re.M)
FRONT_LINE = lazy_pattern(r"[ \t#\[\]{}-]|\s*$|[\w\"'.-]+[ \t]*[:=]")
SETTING = lazy_pattern(r"^([\w-]+)[ \t]*[:=](.*)$", re.M)
# Only real tags: `<name>` in `src/<name>/x.py` is a placeholder, and stays text.
TAG = lazy_pattern(
    r"</?(?:a|b|br|code|dd|del|details|div|dl|dt|em|h[1-6]|hr|i|img|kbd|li|ol|p|pre|s|span|strong|sub|summary|sup"
    r"|table|tbody|td|th|thead|tr|u|ul)(?:\s[^<>]*)?/?>",
    re.I,
)
COMMENT = lazy_pattern(r"<!--(.*?)(?:-->|\Z)", re.S)
COLOUR = lazy_pattern(r"^(?:\x1b\[[\d;]{0,20}m){1,4}(?P<hashes>#{1,6} )|(?<!^)\x1b\[[\d;]{0,20}m", re.M)
HALF_CHARACTER = lazy_pattern("[\ud800-\udfff]")
DUNDER = lazy_pattern(r"__[a-z]\w*__")


def read_markdown(text: str, hidden: tuple[int, int] | None) -> Reading:
    """Read everything but the `hidden` span."""
    reader = _Reader(text)
    body = 0
    if (front := FRONT_MATTER.match(reader.text)) and _is_front_matter(front[2]):
        body = front.end()
        reader.reading.meta = {key.lower(): value.strip().strip("\"'") for key, value in SETTING.findall(front[2])}
    cut, resume = hidden or (len(text), len(text))
    reader.read(body, max(body, cut))
    reader.read(max(body, resume), len(text))

    reading = reader.reading
    _copy(text, 0, cut, reading.view)
    _copy(text, resume, len(text), reading.view)
    places = range(reading.view.length)
    for block in reading.blocks:
        finish(block)
        if block.kind == "heading" and not block.parent and not block.quoted:
            at = bisect_left(places, block.start, key=lambda index: reading.view.source(index, index)[0])
            reading.headings.append((block, at))
    return reading


def _is_front_matter(text: str) -> bool:
    """A plan may also just open with a rule, and have another further down."""
    if not SETTING.search(text) or re.search(r"^## |^- \[[ xX]\]", text, re.M):
        return False
    return all(map(FRONT_LINE.match, text.split("\n")))


def inline_marks(text: str) -> list[tuple[int, int, int, int]]:
    """Each pair of marks, outer ones first: where it opens, where its content starts and ends, where it closes."""
    pairs = []
    for name, value, start, end in _events(_parsable(text), 0):
        tag = _named(value)[0] if name == "Start" else name
        if tag in ("Code", "Strong", "Emphasis", "Strikethrough"):
            source = text[start:end]
            width = {"Strong": 2, "Emphasis": 1}.get(tag) or len(source) - len(source.lstrip(source[0]))
            pairs.append((start, start + width, end - width, end))
        elif tag == "Link" and (target := text.rfind("](", start, end)) > 0:
            pairs.append((start, start + 1, target, end))
    return pairs


def _parsable(text: str) -> str:
    """Swap what the parser would misread, character for character, so that every offset stays.

    That is a lone carriage return, half a character, and what pasting brings: no-break spaces and terminal colours.
    """
    text = re.sub(r"\r(?!\n)", "\n", text)
    if "\x1b" in text:
        text = COLOUR.sub(lambda match: (match["hashes"] or "").ljust(len(match[0])), text)
    return text if text.isascii() else HALF_CHARACTER.sub("\ufffd", text).replace("\u00a0", " ")


def _copy(text: str, start: int, end: int, view: MappedText) -> None:
    for match in re.compile(r"\r\n?").finditer(text, start, end):
        view.add(text[start : match.start()], start, match.start())
        view.add("\n", *match.span())
        start = match.end()
    view.add(text[start:end], start, end)


def _events(text: str, base: int) -> Iterator[tuple[str, Any, int, int]]:
    """Each event's name and value, and its span in characters."""
    trailing = array("L")  # the bytes that continue a character
    if not text.isascii():
        trailing.extend(match.start() for match in re.finditer(rb"[\x80-\xbf]", text.encode()))
    events: Any = pyromark.events_with_range(text, options=OPTIONS)
    for event, span in events:
        start, end = span["start"], span["end"]
        if trailing:
            start, end = start - bisect_left(trailing, start), end - bisect_left(trailing, end)
        yield *_named(event), start + base, end + base


def _named(value: Any) -> tuple[str, Any]:
    return (value, None) if isinstance(value, str) else next(iter(value.items()))


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = _parsable(text)
        self.reading = Reading()
        self.block: Block | None = None  # the one that takes text
        self.items: list[Block] = []
        self.links: list[str] = []
        self.row: list[Block] = []
        self.row_end = 0
        self.head: list[Block] = []
        self.open = {"Strong": 0, "Strikethrough": 0, "BlockQuote": 0}

    def read(self, start: int, end: int) -> None:
        for name, value, first, last in _events(self.text[start:end], start):
            if name == "Text":
                self.on_text(value, first, last)
            elif name == "Start":
                self.on_start(*_named(value), first, last)
            elif name == "End":
                self.on_end(_named(value)[0], first, last)
            elif name == "Code":
                self.on_code(first, last)
            elif name in ("SoftBreak", "HardBreak"):
                self.add("\n", first, last)
            elif name == "InlineHtml":
                self.on_html(first, last)
            elif name == "Rule":
                self.block = None
            elif name == "TaskListMarker" and self.items:
                self.items[-1].ticked = value
                self.reading.ticks.append((last - 2, last - 1, " "))

    def begin(self, kind: BlockKind, start: int, end: int) -> Block:
        end = self.trimmed(start, end)
        parent = self.items[-1] if self.items else None
        block = Block(kind, start, end, end, parent=parent, depth=len(self.items), quoted=self.open["BlockQuote"] > 0)
        self.reading.blocks.append(block)
        return block

    def trimmed(self, start: int, end: int) -> int:
        while end > start and self.text[end - 1] in " \t\r\n":
            end -= 1
        return end

    def on_start(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "BlockQuote":
            self.open[tag] += 1
        if tag in ("Strong", "Emphasis", "Strikethrough"):
            self.on_mark(tag, start, end, opening=True)
        elif tag in ("Link", "Image"):
            self.links.append(detail["dest_url"])
        elif tag == "Paragraph":
            if not (self.block and self.block.kind == "item" and not self.block.pieces):
                self.block = self.begin("paragraph", start, end)
        elif tag == "Item":
            end = self.trimmed(start, end)
            while start < end and self.text[start] in " \t\r\n":
                start += 1
            self.block = self.begin("item", start, end)
            self.block.end = start + 1
            self.block.depth += 1
            self.items.append(self.block)
        elif tag == "Heading":
            self.block = self.begin("heading", start, end)
            self.block.level = int(detail["level"][1])
        elif tag == "CodeBlock":
            self.block = self.begin("code", start, end)
            self.block.info = (_named(detail)[1] or "").strip()
        elif tag == "TableCell":
            self.block = cell = self.begin("cell", start, end)
            cell.row, cell.column, cell.outer_end = self.row, len(self.row), self.row_end
            cell.header = self.head[cell.column] if cell.column < len(self.head) else None
            self.row.append(cell)
        elif tag in ("TableHead", "TableRow"):
            self.row, self.row_end = [], self.trimmed(start, end)
        else:
            self.block = None
            if tag == "Table":
                self.head = []
            elif tag == "HtmlBlock":
                self.on_html(start, end)

    def on_end(self, tag: str, start: int, end: int) -> None:
        if tag in ("Strong", "Emphasis", "Strikethrough"):
            self.on_mark(tag, start, end, opening=False)
        elif tag in ("Link", "Image"):
            self.links.pop()
            self.reach(end)
        else:
            self.block = None
            if tag == "Item":
                self.items.pop()
            elif tag == "TableHead":
                self.head = self.row
        if tag == "BlockQuote":
            self.open[tag] -= 1

    def on_mark(self, tag: str, start: int, end: int, *, opening: bool) -> None:
        """`__init__.py` and `src/*/x/*.py` read as emphasis, but their writer meant the characters."""
        width = 2 if tag == "Strong" else 1
        literal = DUNDER.fullmatch(self.text, start, end) or (
            tag != "Strikethrough" and self.text[max(start - 1, 0)] == "/" and self.text[start + width] in "/."
        )
        if literal:
            at = start if opening else end - width
            self.add(self.text[at : at + width], at, at + width)
        elif tag in self.open:
            self.open[tag] += 1 if opening else -1
        if not opening:
            self.reach(end)

    def on_text(self, value: str, start: int, end: int) -> None:
        if self.block and self.block.kind == "code":
            add_text(self.block, value, start, end, "code")
        else:
            self.add(value, start, end)

    def on_code(self, start: int, end: int) -> None:
        source = self.text[start:end]
        inner = source.strip("`").strip()
        at = start + source.find(inner)
        self.add(inner.replace("\r", " ").replace("\n", " "), at, at + len(inner), "code")
        self.reach(end)

    def on_html(self, start: int, end: int) -> None:
        for comment in COMMENT.finditer(self.text, start, end):
            self.add_without_tags(start, comment.start())
            add_text(self.begin("comment", *comment.span()), comment[1], *comment.span(1))
            start = comment.end()
        self.add_without_tags(start, end)
        self.reach(end)

    def add_without_tags(self, start: int, end: int) -> None:
        for tag in TAG.finditer(self.text, start, end):
            if self.text[start : tag.start()].strip():
                self.add(self.text[start : tag.start()], start, tag.start())
            if self.block and re.match(r"<(br|/t[dh]|/li|/p|/summary)\b", tag[0], re.I):
                self.add("\n", *tag.span())
            start = tag.end()
        if self.text[start:end].strip():
            self.add(self.text[start:end], start, end)

    def add(self, text: str, start: int, end: int, kind: Literal["text", "code"] = "text") -> None:
        if self.block is None:  # text in a tight item, after its code or its nested list
            self.block = self.begin("paragraph", start, end)
        link = self.links[-1] if self.links else None
        strong, struck = self.open["Strong"] > 0, self.open["Strikethrough"] > 0
        add_text(self.block, text, start, end, kind, link, strong, struck, apart=kind == "code")
        self.reach(end)

    def reach(self, end: int) -> None:
        """An item's own text ends where its last piece does."""
        if (block := self.block) and end > block.end:
            block.end = max(block.end, self.trimmed(block.end, end))
            block.outer_end = max(block.outer_end, block.end)
