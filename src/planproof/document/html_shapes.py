"""New HTML in the shape of its neighbours."""

import re
from collections.abc import Mapping, Sequence
from html import escape
from itertools import count, groupby
from textwrap import dedent

from planproof.document.html import BADGE_CLASSES, BADGES, badge_of
from planproof.document.html_chunks import STEP_LABEL, cells_of, code_of
from planproof.document.html_tree import ATTRIBUTE, Element, Text, parse_tree
from planproof.document.html_view import Row
from planproof.document.html_words import FORMATTING, inline_html
from planproof.document.replacing import FENCE, marker_of, without_marker
from planproof.document.text import splice

STEP_SLOTS = {"Why": ".step-why", "Verify": ".verify-body"}
FILE_LINE = re.compile(
    r"(?:\**(?P<action>[A-Za-z]+)\**:\**\s+)?`?(?P<path>(?<=`)[^`]+|[^\s`./]*[./][^\s`]+)`?(?P<note>.*)", re.S
)
ACTIONS = {
    "new": re.compile(r"creat|new|add", re.I),
    "deleted": re.compile(r"delet|remov", re.I),
    "generated": re.compile(r"(re)?generat", re.I),
    "modified": re.compile(r"modif|edit|updat|chang", re.I),
}
NUMBER = re.compile(r"(?<!\d)\d{1,6}+(?![^<>]{0,200}>)")  # in text, not in a tag
STATES = ("completed", "done", "checked", "active")
REFERENCES = ("for", "href", "aria-labelledby", "aria-describedby", "aria-controls")


class Shapes:
    """Copies elements of one page. The ids that it hands out are new to the page and to each other."""

    def __init__(self, text: str, root: Element) -> None:
        self.text = text
        self.ids = {element.attributes["id"] for element in root.descendants() if "id" in element.attributes}

    def copy(self, model: Element, fills: Mapping[Element, str]) -> str:
        """The model's frame, with new content in some of its elements and none of its other words."""
        return self._copy(model, fills, self.fresh_ids(model))

    def around(self, model: Element, html: str) -> str:
        """The model's own tags around new content. None of its pictures and boxes comes along."""
        inner = self.text[model.inner_start : model.inner_end]
        lead, trail = inner[: len(inner) - len(inner.lstrip())], inner[len(inner.rstrip()) :]
        return f"{self.start_tag(model, self.fresh_ids(model))}{lead}{html}{trail}</{model.tag}>"

    def fresh_ids(self, model: Element) -> dict[str, str]:
        return {old: self._fresh(old) for it in (model, *model.descendants()) if (old := it.attributes.get("id"))}

    def _copy(self, element: Element, fills: Mapping[Element, str], renamed: Mapping[str, str]) -> str:
        parts, waiting = [self.start_tag(element, renamed)], fills.get(element)
        for node in element.children:
            source = self.text[node.start : node.end]
            if isinstance(node, Text):
                kept = None if node.comment or source.strip() else source
            elif any(node.holds(filled) for filled in fills):
                kept = self._copy(node, fills, renamed)
            elif node.matches("script", "style", "ul", "ol", "br") or node.find("script", "style"):
                kept = None
            elif node.matches(".step-chip"):
                kept = self._copy(node, {node: "todo"}, renamed)
            elif node.matches("summary", ".step-number") or not node.words(self.text) or "aria-hidden" in source[:200]:
                kept = self._copy(node, {}, renamed) if not node.words(self.text) else self._whole(node, renamed)
            else:
                kept = None
            if kept is None and waiting is not None and not (isinstance(node, Text) and node.comment):
                parts.append(source[: len(source) - len(source.lstrip())] + waiting)
                waiting = None
            elif kept is not None and kept.isspace() and parts[-1].isspace():
                parts[-1] = kept  # what stood between the two was left out
            elif kept is not None:
                parts.append(kept)
        closing = self.text[element.inner_end : element.end]
        is_open = not closing and element.inner_end > element.inner_start
        return "".join([*parts, waiting or "", f"</{element.tag}>" if is_open else closing])

    def _whole(self, element: Element, renamed: Mapping[str, str]) -> str:
        tags = [
            (it.start - element.start, it.inner_start - element.start, self.start_tag(it, renamed))
            for it in (element, *element.descendants())
        ]
        return splice(self.text[element.start : element.end], tags)

    def start_tag(self, element: Element, renamed: Mapping[str, str]) -> str:
        """Unticked, and pointing at the copy's own ids."""

        def rewritten(match: re.Match[str]) -> str:
            name = match[1].lower()
            value = element.attributes.get(name, "")
            if name == "checked":
                return "\0"
            if name == "class":
                new = " ".join(word for word in value.split() if word not in STATES)
            elif name == "id" or name in REFERENCES:
                new = re.sub(r"[^\s#]+", lambda word: renamed.get(word[0], word[0]), value)
            else:
                return match[0]
            return match[0] if new == value else f'{name}="{escape(new)}"'

        source = self.text[element.start : element.inner_start]
        head = len(element.tag) + 1
        return source[:head] + re.sub(r"\s?\0", "", ATTRIBUTE.sub(rewritten, source[head:]))

    def _fresh(self, old: str) -> str:
        stem = old.rstrip("0123456789") if old[-1].isdigit() else f"{old}-"
        first = int(old[len(stem) :][:9] or 1) + 1
        new = next(name for number in count(first) if (name := f"{stem}{number}") not in self.ids)
        self.ids.add(new)
        return new

    def like(self, row: Row, model: Element, chunk: str) -> str:
        """A copy of an item, heading or paragraph that says something else."""
        block = row.blocks[0]
        start, end = block.span(len(row.label), len(block.text))
        holders = [it for it in model.descendants() if it.inner_start <= start and end <= it.inner_end]
        holder = next((it for it in reversed(holders) if it.tag not in FORMATTING), model)
        return self.copy(model, {holder: _content(chunk)})

    def steps(self, card: Element, chunks: Sequence[str]) -> list[str]:
        """A card for each numbered line, with the reason and the check that follow it."""
        texts: list[str] = []
        fences = {f"\0{index}\0": chunk for index, chunk in enumerate(chunks) if FENCE.match(chunk)}
        for index, chunk in enumerate(chunks):
            begins = marker_of(chunk) and not chunk[0].isspace() and not STEP_LABEL.match(without_marker(chunk))
            if begins or not texts:
                texts.append("")
            texts[-1] += f" \0{index}\0" if FENCE.match(chunk) else f" {without_marker(chunk)}"
        cards = []
        for text in texts:
            action, *rest = STEP_LABEL.split(text.strip())
            words = {card.find(".step-chip-text") or card.find(".step-action") or card: action.strip()}
            for label, said in zip(rest[::2], rest[1::2], strict=True):
                slot = card.find(STEP_SLOTS[label])
                place = slot or next(iter(words))
                shown = not slot or slot.words(self.text).startswith(f"{label}:")
                words[place] = f"{words.get(place, '')} {f'{label}: ' * shown}{said}".strip()
            cards.append(self.copy(card, {element: inline_html(said) for element, said in words.items()}))
        return [re.sub("\0[0-9]+\0", lambda mark: _content(dedent(fences[mark[0]])), html) for html in cards]

    def file(self, row: Row, item: Element, chunk: str) -> tuple[str, bool] | None:
        """A copy of an entry in the list of files, and whether it belongs under the same folder."""
        badge, code, note = badge_of(item), item.find("code"), item.find(".file-note")
        line = FILE_LINE.fullmatch(without_marker(chunk).strip())
        if not (badge and code and line):
            return None
        said = line["note"].strip()
        mark = re.match(r"[(\[](\w+)[)\]]", said)
        action = line["action"] or (mark[1] if mark else "")
        kind = next((name for name in BADGES if ACTIONS[name].match(action)), None)
        said = said[mark.end() if mark and kind else 0 :].lstrip(" -–—:")
        inside = line["path"].startswith(row.folder)
        fills = {code: escape(line["path"].removeprefix(row.folder), quote=False), badge: kind or "modified"}
        if said:
            fills[note or item] = inline_html(said if note else f" {said}")
        own = next(name[1:] for name in BADGE_CLASSES if badge.matches(name))
        return self.copy(item, fills).replace(own, f"file-badge-{kind or 'modified'}", 1), inside

    def table_row(self, row: Row, model: Element, chunk: str) -> str:
        cells = cells_of(chunk)
        cells[len(row.cells) - 1 :] = [" ".join(cells[len(row.cells) - 1 :])]
        html = self.copy(model, dict(zip(row.cells, map(inline_html, [*cells, *[""] * len(row.cells)]), strict=False)))
        return html if row.blocks[0].header else re.sub(r"(</?)th\b", r"\1td", html)


def lead_of(text: str, element: Element) -> str:
    """The line end and indentation before an element that begins its line."""
    lead = re.search(r"(?:\r\n?|\n)[ \t]*\Z", text[max(element.start - 200, 0) : element.start])
    return lead[0] if lead else ""


def _content(chunk: str) -> str:
    if FENCE.match(chunk):
        return f"<pre><code>{escape(code_of(chunk), quote=False)}</code></pre>"
    return inline_html(without_marker(chunk).strip())


def plain_html(chunks: Sequence[str]) -> list[str]:
    """For text that has no neighbour of its kind."""
    elements = []
    for kind, group in groupby(chunks, key=lambda chunk: re.sub(r"\d+", "1", marker_of(chunk))[:1]):
        if kind in ("", "#"):
            for chunk in group:
                tag = f"h{marker_of(chunk).count('#')}" if kind else "p"
                elements.append(_content(chunk) if FENCE.match(chunk) else f"<{tag}>{_content(chunk)}</{tag}>")
        else:
            tag = "ol" if kind == "1" else "ul"
            elements.append(f"<{tag}>{''.join(f'<li>{_content(chunk)}</li>' for chunk in group)}</{tag}>")
    return elements


def as_definitions(chunks: list[str]) -> list[str]:
    """A unit's "Files: ..." lines as the terms and definitions that its neighbours have."""
    terms: list[tuple[str, list[str]]] = [("", [])]
    for chunk in chunks:
        if term := re.fullmatch(r"\**([A-Z][\w ]{1,30}?)\**:\**\s*(.*)", chunk):
            terms.append((term[1], [term[2]] if term[2] else []))
        else:
            terms[-1][1].append(chunk)
    pairs = "".join(f"<dt>{term}</dt><dd>{_bare(plain_html(said))}</dd>" for term, said in terms[1:])
    return [*plain_html(terms[0][1]), *([f"<dl>{pairs}</dl>"] if pairs else [])]


def _bare(elements: list[str]) -> str:
    html = "".join(elements)
    return html[3:-4] if len(elements) == 1 and html.startswith("<p>") else html


def renumbered(text: str) -> str:
    """Count the steps afresh. A later list may go on from an earlier one, so it keeps its first number."""
    changes: list[tuple[int, int, str]] = []
    numbers = [it for it in parse_tree(text).descendants() if it.matches(".step-number") and it.closest(".step-card")]
    for _, group in groupby(numbers, key=lambda it: (it.closest(".step-card") or it).parent):
        digits = [match for it in group if (match := NUMBER.search(text, it.inner_start, it.inner_end))]
        width = len(digits[0][0]) if digits and digits[0][0].startswith("0") else 0
        first = int(digits[0][0]) if changes and digits else 1
        changes += [(*match.span(), str(number).zfill(width)) for number, match in enumerate(digits, first)]
    return splice(text, changes)
