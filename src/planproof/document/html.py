"""HTML to the same blocks that Markdown gives, so that the checker and the agents need not tell the two apart."""

import re
from dataclasses import dataclass, field, replace
from html import unescape
from typing import Literal

from planproof.document.blocks import Reading, add_text, finish
from planproof.document.html_tree import BLOCKS, HEADINGS, Element, Text, parse_tree
from planproof.document.html_view import Row, write_view
from planproof.document.model import Block, BlockKind

ITEMS = ("li", ".step-card")
CODE = ("code", "kbd", "samp", "tt")
UNREAD = frozenset({"style", "script", "nav", "template", "svg", "noscript", "button", "title", "select", "textarea"})
CHROME = (".plan-nav", ".skip-link", ".step-number", ".step-chip", ".file-badge")
LABELS = {".step-why": "Why: ", ".verify-body": "Verify: "}
BADGES = {"new": "Create", "modified": "Modify", "deleted": "Delete", "generated": "Generated"}
BADGE_CLASSES = tuple(f".file-badge-{name}" for name in BADGES)
IRREGULAR = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\n\f]|&#?\w{1,32};")
IRREGULAR_IN_PRE = re.compile(r"\r\n?|&#?\w{1,32};")
SPACE = " \t\r\n\f"


@dataclass(frozen=True)
class Place:
    """What the elements above a node make of it."""

    owner: Element
    item: Element | None = None
    parent: Block | None = None
    folder: str = ""
    kind: Literal["text", "code"] = "text"
    link: str | None = None
    strong: bool = False
    struck: bool = False
    quoted: bool = False
    aside: bool = False


@dataclass
class Page:
    root: Element
    reading: Reading = field(default_factory=Reading)
    rows: list[Row] = field(default_factory=list)


def read_html(text: str, hidden: tuple[int, int] | None) -> Reading:
    return read_page(text, hidden).reading


def read_page(text: str, hidden: tuple[int, int] | None) -> Page:
    """Read everything but the `hidden` span."""
    page = Page(parse_tree(text))
    _Reader(text, page, hidden or (0, 0)).read_children(page.root, Place(page.root))
    reading = page.reading
    for block in [*reading.blocks, *(block for row in page.rows if row.aside for block in row.blocks)]:
        finish(block)
    page.rows = [row for row in page.rows if any(block.text.strip() for block in row.blocks)]
    write_view(page.rows, reading)
    if goal := [row.blocks[0].text for row in page.rows[:40] if row.owner.closest(".objective-card")]:
        reading.meta.setdefault("objective", re.sub(r"^(?:Objective|Goal)\b:?\s*", "", " ".join(goal), flags=re.I))
    return page


def badge_of(item: Element) -> Element | None:
    return item.find(*BADGE_CLASSES, lists=False) if item.tag == "li" else None


class _Reader:
    def __init__(self, text: str, page: Page, hidden: tuple[int, int]) -> None:
        self.text, self.page, self.hidden = text, page, hidden
        self.row: Row | None = None  # the one whose last block takes text
        self.space: tuple[int, int] | None = None  # white space that counts only if more text follows
        self.fresh = False  # the next text begins a code span
        self.term: Block | None = None
        self.cells: Row | None = None
        self.head: list[Block] = []
        self.counts: dict[Element | None, int] = {}

    def read_children(self, element: Element, place: Place) -> None:
        previous: Element | Text | None = None
        sibling: Element | None = None
        for node in element.children:
            if self.hidden[0] <= node.start < self.hidden[1] and node.end <= self.hidden[1]:
                continue
            if place.kind == "text" and isinstance(previous, Element) and self.stand_apart(previous, node):
                self.space = self.space or (node.start, node.start)
            previous = node
            if isinstance(node, Text):
                self.read_text(node, place)
                continue
            # A folder's list may follow its entry, where it does not stand in it.
            folder = sibling if sibling and node.tag in ("ul", "ol") and sibling.matches(".file-dir") else None
            self.read_element(node, self.inside(folder, place) if folder else place)
            sibling = node

    def stand_apart(self, element: Element, following: Element | Text) -> bool:
        """A label is held apart from its neighbour by its style, with no space in the text."""
        if isinstance(following, Element):
            return following.tag == "span" or (element.tag == "span" and "class" in element.attributes)
        return element.tag == "span" and "class" in element.attributes and self.text[following.start].isalnum()

    def read_element(self, element: Element, place: Place) -> None:
        tag, attributes, meta = element.tag, element.attributes, self.page.reading.meta
        if tag == "meta" and "name" in attributes:
            meta[attributes["name"].lower()] = attributes.get("content", "").strip()
        elif tag == "title":
            meta.setdefault("title", element.words(self.text))
        elif tag == "input" and attributes.get("type", "").lower() == "checkbox":
            self.read_box(element, place)
        elif tag == "br":
            if self.row and self.row.blocks[-1].pieces:
                self.space = None
                add_text(self.row.blocks[-1], "\n", element.start, element.end, place.kind)
        elif _is_unread(element):
            return
        elif element.matches(".file-dir"):
            self.read_folder(element, place)
        elif (tag in BLOCKS or element.matches(*ITEMS, *LABELS)) and place.owner.tag != "pre":
            self.read_block(element, place)
        else:
            self.fresh |= tag in CODE and place.kind == "text"
            self.read_children(element, _styled(element, place))

    def read_box(self, box: Element, place: Place) -> None:
        block = place.parent if place.parent and place.parent.kind == "item" else None
        if block and block.ticked is None:
            block.ticked = "checked" in box.attributes
        if tick := re.search(r"""\schecked(?:=(?:"\w*"|'\w*'|\w*))?(?=[\s/>])""", self.text[box.start : box.end], re.I):
            self.page.reading.ticks.append((box.start + tick.start(), box.start + tick.end(), ""))

    def inside(self, entry: Element, place: Place) -> Place:
        name = entry.words(self.text).split()
        folder = next((word for word in name if "/" in word), name[-1] if name else "").rstrip("/")
        return replace(place, folder=f"{place.folder}{folder}/" if folder else place.folder)

    def read_folder(self, element: Element, place: Place) -> None:
        place = self.inside(element, place)
        for child in element.children:
            if isinstance(child, Element) and (child.matches("ul", "ol") or child.find("ul", "ol")):
                self.read_element(child, place)

    def read_block(self, element: Element, place: Place) -> None:
        tag = element.tag
        aside = place.aside or element.attributes.get("id") == "next-steps"
        in_cell = self.row is not None and self.row is self.cells and tag not in ("table", "tr", "td", "th")
        if in_cell:  # a cell is one block, whatever it holds
            self.space = self.space or (element.start, element.start)
            self.read_children(element, place)
            return
        place = replace(place, owner=element, quoted=place.quoted or tag == "blockquote", aside=aside)
        label = next((words for name, words in LABELS.items() if element.matches(name)), "")
        if element.matches(*ITEMS):
            place = self.begin_item(element, replace(place, item=element))
        elif tag in ("td", "th"):
            self.begin_cell(place)
        elif tag in HEADINGS:
            self.begin("heading", place).level = int(tag[1])
        elif tag == "pre":
            code = element.find("code") or element
            self.begin("code", place).info = "".join(re.findall(r"lang(?:uage)?-(\S+)", " ".join(code.classes))[:1])
            place = replace(place, kind="code")
        elif tag == "dt":
            self.term = self.begin("term", place)
        elif tag == "dd":
            place = replace(place, parent=self.begin("definition", replace(place, parent=self.term or place.parent)))
        elif label:
            self.begin("paragraph", place)
            self.add_label("" if element.words(self.text).startswith(label[:-2] + ":") else label)
        elif not (self.row and self.row.is_blank and tag not in ("ul", "ol", "table", "tr")):
            self.row = None
        if tag in ("table", "tr"):
            self.head, self.cells = ([] if tag == "table" else self.head), None
        self.read_children(element, place)
        if self.row and (not self.row.is_blank or self.row.owner is element):
            self.row = None

    def begin(self, kind: BlockKind, place: Place, start: int | None = None) -> Block:
        owner, parent = place.owner, place.parent
        start = owner.start if start is None else start
        block = Block(kind, start, start, owner.end, parent=parent, quoted=place.quoted)
        block.depth = (parent.depth if parent else 0) + (kind == "item")
        if not place.aside:
            self.page.reading.blocks.append(block)
        self.space = None
        if kind == "cell" and self.cells:
            self.row = self.cells
            self.row.blocks.append(block)
        else:
            self.row = Row([block], owner, place.item, folder=place.folder, aside=place.aside)
            self.page.rows.append(self.row)
        return block

    def begin_item(self, element: Element, place: Place) -> Place:
        block = self.begin("item", place)
        is_step = element.matches(".step-card")
        if self.row and (is_step or (element.parent and element.parent.tag == "ol")):
            self.row.number = self.counts[element.parent] = self.counts.get(element.parent, 0) + 1
        if is_step and element.matches(".completed", ".done"):
            block.ticked = True
            if tick := re.search(r" (?:completed|done)\b", self.text[element.start : element.inner_start]):
                self.page.reading.ticks.append((element.start + tick.start(), element.start + tick.end(), ""))
        if badge := badge_of(element):
            self.add_label(next(f"{BADGES[name]}: " for name in BADGES if badge.matches(f".file-badge-{name}")))
        return replace(place, parent=block)

    def begin_cell(self, place: Place) -> None:
        cell = self.begin("cell", place)
        self.cells = self.row
        if self.row:
            self.row.cells.append(place.owner)
            self.head = self.head or self.row.blocks
            cell.row, cell.column = self.row.blocks, len(self.row.blocks) - 1
            has_header = self.head is not cell.row and cell.column < len(self.head)
            cell.header = self.head[cell.column] if has_header else None

    def add_label(self, label: str) -> None:
        if self.row:
            self.row.label = label
            add_text(self.row.blocks[0], label, self.row.owner.inner_start, self.row.owner.inner_start)

    def read_text(self, node: Text, place: Place) -> None:
        start, end = node.start, node.end
        raw = self.text[start:end]
        if node.comment:
            comment = Block("comment", start, end, end, parent=place.parent)
            add_text(comment, raw[4:].removesuffix("-->"), start + 4, max(start + 4, end - 3))
            self.page.reading.blocks.append(comment)
        elif place.owner.tag == "pre" and self.row:
            self.add(start, end, place, IRREGULAR_IN_PRE, "\n")
        else:
            first, last = end - len(raw.lstrip(SPACE)), start + len(raw.rstrip(SPACE))
            if first > start:
                self.space = self.space if self.space and self.space[0] < self.space[1] else (start, first)
            if first < last:
                self.add(first, last, place, IRREGULAR, " ")
                self.space = (last, end) if last < end else None

    def add(self, start: int, end: int, place: Place, irregular: re.Pattern[str], space: str) -> None:
        block = self.row.blocks[-1] if self.row else self.begin("paragraph", place, start)
        style = (place.kind, place.link, place.strong, place.struck)
        opening = self.row is not None and self.row.is_blank
        if self.space and block.pieces and not opening:
            last = block.pieces[-1]
            if not self.fresh and (last.kind, last.link, last.strong, last.struck) == style:
                self.put(block, " ", *self.space, place)
            else:
                add_text(block, " ", *self.space)
        if opening and self.fresh and place.folder and not self.text.startswith(place.folder, start):
            add_text(block, place.folder, start, start, *style, apart=True)
            self.fresh = False
        for match in irregular.finditer(self.text, start, end):
            self.put(block, self.text[start : match.start()], start, match.start(), place)
            self.put(block, unescape(match[0]) if match[0][0] == "&" else space, *match.span(), place)
            start = match.end()
        self.put(block, self.text[start:end], start, end, place)
        block.end, self.space = end, None

    def put(self, block: Block, text: str, start: int, end: int, place: Place) -> None:
        if text:
            add_text(block, text, start, end, place.kind, place.link, place.strong, place.struck, apart=self.fresh)
            self.fresh = False


def _is_unread(element: Element) -> bool:
    """Styles, scripts, navigation and ornament."""
    if element.tag == "summary":
        return element.closest(".step-card") is not None
    hidden = element.attributes.get("aria-hidden") == "true" or element.attributes.get("role") == "navigation"
    return (
        hidden or element.tag in UNREAD or ("class" in element.attributes and element.matches(*CHROME, *BADGE_CLASSES))
    )


def _styled(element: Element, place: Place) -> Place:
    if element.tag in CODE:
        return replace(place, kind="code")
    if element.tag in ("strong", "b"):
        return replace(place, strong=True)
    if element.tag in ("del", "s", "strike"):
        return replace(place, struck=True)
    return replace(place, link=element.attributes.get("href")) if element.tag == "a" else place
