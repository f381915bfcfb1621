"""HTML as a tree that knows the offsets of every tag.

`html.parser` is not used: on unclosed tags and comments, many Python releases take quadratic time or raise.
Every pattern here consumes what it scans, so any input takes linear time.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape

TOKEN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)|<[!?][^>]*>?"
    r"""|<(?P<closing>/?)(?P<tag>[a-zA-Z][^\s/>]*)(?P<attributes>(?:[^>=]+|=\s*"[^"]*"?|=\s*'[^']*'?|=)*)>?""",
    re.S,
)
ATTRIBUTE = re.compile(r"""([^\s=/>]+)(?:\s*=\s*(?:"([^"]*)"?|'([^']*)'?|([^\s>]*)))?""")
VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())  # noqa: SIM905
RAW = frozenset({"script", "style", "textarea", "title"})
HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
BLOCKS = HEADINGS | frozenset(
    "address article aside blockquote body caption dd details div dl dt fieldset figcaption figure footer form "  # noqa: SIM905
    "header hr html legend li main nav ol p pre section summary table tbody td tfoot th thead tr ul".split()
)
# A tag that ends an open one, and the elements that shield one further out.
ENDS = {
    "li": ({"li"}, {"ul", "ol"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, {"dl"})),
    **dict.fromkeys(("td", "th"), ({"td", "th"}, {"tr", "table"})),
    "tr": ({"tr"}, {"table"}),
}
DEEPEST = 100  # deeper tags are read as if they were empty, so that walking the tree cannot overflow the stack


@dataclass(frozen=True, slots=True)
class Text:
    start: int
    end: int
    comment: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Element:
    tag: str
    attributes: dict[str, str]
    start: int
    inner_start: int
    inner_end: int
    end: int
    parent: Element | None = None
    children: list[Element | Text] = field(default_factory=list)

    @property
    def classes(self) -> list[str]:
        return self.attributes.get("class", "").split()

    def matches(self, *names: str) -> bool:
        """Each name is a tag, or a class behind a dot."""
        return any(name[1:] in self.classes if name.startswith(".") else name == self.tag for name in names)

    def descendants(self, *, lists: bool = True) -> Iterator[Element]:
        waiting = list(reversed(self.children))
        while waiting:
            if isinstance(node := waiting.pop(), Element) and (lists or node.tag not in ("ul", "ol")):
                yield node
                waiting += reversed(node.children)

    def find(self, *names: str, lists: bool = True) -> Element | None:
        return next((element for element in self.descendants(lists=lists) if element.matches(*names)), None)

    def upward(self) -> Iterator[Element]:
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def closest(self, *names: str) -> Element | None:
        return next((element for element in self.upward() if element.matches(*names)), None)

    def holds(self, other: Element) -> bool:
        return self.start <= other.start and other.end <= self.end

    def words(self, source: str) -> str:
        """Its text, without that of lists inside it."""
        parts = [
            unescape(source[node.start : node.end]) if isinstance(node, Text) else f" {node.words(source)} "
            for node in self.children
            if not (node.comment if isinstance(node, Text) else node.matches("ul", "ol", "svg", "script", "style"))
        ]
        return " ".join("".join(parts).split())


def parse_tree(text: str) -> Element:
    root = Element("", {}, 0, 0, len(text), len(text))
    stack, at = [root], 0
    while token := TOKEN.search(text, at):
        if token.start() > at:
            stack[-1].children.append(Text(at, token.start()))
        at, tag = token.end(), (token["tag"] or "").lower()
        if token["comment"] is not None:
            stack[-1].children.append(Text(*token.span(), comment=True))
        elif token["closing"]:
            _close(stack, {tag}, set(), *token.span())
        elif tag:
            element = _open(stack, tag, token)
            if tag in RAW and not (token[0].endswith("/>") and element.closest("svg")):
                closing = re.compile(rf"</{tag}\b[^>]*>?|\Z", re.I).search(text, at)
                element.inner_end, element.end = closing.span() if closing else (at, at)
                element.children.append(Text(at, element.inner_end))
                at = element.end
            elif tag not in VOID and not token[0].endswith("/>") and len(stack) < DEEPEST:
                element.inner_end = element.end = len(text)
                stack.append(element)
    if at < len(text):
        stack[-1].children.append(Text(at, len(text)))
    return root


def _open(stack: list[Element], tag: str, token: re.Match[str]) -> Element:
    start, end = token.span()
    if tag in ENDS:
        _close(stack, *ENDS[tag], start, start)
    if (tag in BLOCKS and stack[-1].tag == "p") or (tag == "body" and stack[-1].tag == "head"):
        _close(stack, {stack[-1].tag}, set(), start, start)
    pairs = ATTRIBUTE.findall(token["attributes"])
    attributes = {name.lower(): unescape("".join(values)) for name, *values in reversed(pairs)}
    element = Element(tag, attributes, start, end, end, end, stack[-1])
    stack[-1].children.append(element)
    return element


def _close(stack: list[Element], tags: set[str], shields: set[str], start: int, end: int) -> None:
    for depth in range(len(stack) - 1, 0, -1):
        if stack[depth].tag in tags:
            for element in stack[depth:]:
                element.inner_end = element.end = start
            stack[depth].end = end
            del stack[depth:]
            return
        if stack[depth].tag in shields:
            return
