"""A page's table of contents. Agents never see it, so it has to follow their edits by itself."""

import re
from dataclasses import dataclass
from html import unescape
from itertools import groupby

from planproof.document.edits import Replacement
from planproof.document.html_shapes import NUMBER, Shapes, lead_of
from planproof.document.html_tree import HEADINGS, Element, Text, parse_tree
from planproof.document.html_words import FORMATTING
from planproof.document.text import splice

TAG = re.compile(r"(?:(</?code)\b|<)[^<>]*>")
NUMBERING = re.compile(r"\s*(?:(?:step\s*)?\d{1,6}(?:[.):]|\s+[-–—·])\s+)?", re.I)
COUNTER = re.compile(r"^(?:step )?\d+(?: of \d+.*)?$", re.I)
TOTAL = re.compile(r"(?<=\d of )\d{1,6}\b|(?<=>)\d{1,6}(?= steps<)")


@dataclass(frozen=True)
class Entry:
    nav: Element
    link: Element
    frame: Element  # the link's list item, or the link itself
    key: str  # the id that it leads to


class Contents:
    def __init__(self, text: str) -> None:
        self.text, self.root = text, parse_tree(text)
        self.places = {it.attributes["id"]: it for it in self.root.descendants() if it.attributes.get("id")}
        self.entries: list[Entry] = []
        for link in self.root.descendants():
            href = link.attributes.get("href", "")
            if link.tag == "a" and href.startswith("#") and (nav := link.closest("nav", ".plan-nav")):
                item = link.closest("li")
                self.entries.append(Entry(nav, link, item if item and nav.holds(item) else link, href[1:]))

    def title(self, key: str) -> str:
        """Of the step, section or heading with that id, as HTML with no tag but `<code>`."""
        place = self.places[key]
        if place.matches(".step-card"):
            holder = place.find(".step-chip-text") or place.find(".step-action") or place
        else:
            holder = place if place.tag in HEADINGS else place.find(*HEADINGS) or place
        source = self.text[holder.inner_start : holder.inner_end]
        return " ".join(TAG.sub(lambda tag: f"{tag[1]}>" if tag[1] else "", source).split())

    def label(self, entry: Entry, title: str) -> tuple[int, int]:
        """The part of a link that repeats the title, as against its icon, number or state."""
        spans, title = [], _words(title)
        for is_text, nodes in groupby(entry.link.children, lambda it: isinstance(it, Text) or it.tag in FORMATTING):
            run = list(nodes)
            inner = [(it.inner_start, it.inner_end) for it in run if isinstance(it, Element) and it.tag != "svg"]
            spans += [(run[0].start, run[-1].end)] if is_text else inner
        whole = (entry.link.inner_start, entry.link.inner_end)
        start, end = max(spans, key=lambda span: len(COUNTER.sub("", self.words(*span))), default=whole)
        if self.words(*whole) == title and self.words(start, end) != title:  # as in <span>U1.</span> Ledger
            start, end = whole
        numbering = NUMBERING.match(self.text, start, end)
        if numbering and (self.is_step(entry) or not numbering[0].strip()):
            start = numbering.end()
        return start, start + len(self.text[start:end].rstrip())

    def words(self, start: int, end: int) -> str:
        return _words(self.text[start:end])

    def is_step(self, entry: Entry) -> bool:
        return entry.key in self.places and self.places[entry.key].matches(".step-card")


def _words(html: str) -> str:
    return " ".join(unescape(TAG.sub("", html)).split())


def with_contents_updated(before: str, after: str, *, recount: bool) -> str:
    """The edited page, with the entries that its edits add, reword or remove. `recount` numbers the steps' anew."""
    old = Contents(before)
    if not old.entries:
        return after
    new = Contents(after)
    text = splice(after, [*_revised(old, new), *_added(old, new)])
    return splice(text, _recounted(Contents(text))) if recount else text


def _revised(old: Contents, new: Contents) -> list[Replacement]:
    changes: list[Replacement] = []
    for entry in (entry for entry in new.entries if entry.key in old.places):
        if entry.key not in new.places:
            if not any(entry.frame.holds(other.link) and other is not entry for other in new.entries):
                changes.append((entry.frame.start - len(lead_of(new.text, entry.frame)), entry.frame.end, ""))
        elif (was := old.title(entry.key)) != (title := new.title(entry.key)):
            start, end = new.label(entry, was)
            if new.words(start, end) == _words(was):  # a label in the author's own words stays
                changes.append((start, end, title))
    return changes


def _added(old: Contents, new: Contents) -> list[Replacement]:
    """A new step or section is listed wherever its nearest sibling is."""
    changes: list[Replacement] = []
    shapes = Shapes(new.text, new.root)
    listed = [entry for entry in new.entries if entry.key in old.places and entry.key in new.places]
    for key, place in ((key, place) for key, place in new.places.items() if key not in old.places):
        kin = [entry for entry in listed if _are_siblings(new.places[entry.key], place)]
        for _, group in groupby(kin, lambda entry: entry.nav):
            entries = list(group)
            earlier = [entry for entry in entries if new.places[entry.key].start < place.start]
            model = earlier[-1] if earlier else entries[0]
            html, lead = _copy(new, shapes, model, old.title(model.key), key), lead_of(new.text, model.frame) or " "
            at = model.frame.end if earlier else model.frame.start
            changes.append((at, at, lead + html if earlier else html + lead))
    return changes


def _are_siblings(one: Element, other: Element) -> bool:
    return (one.parent, one.tag, one.matches(".step-card")) == (other.parent, other.tag, other.matches(".step-card"))


def _copy(page: Contents, shapes: Shapes, model: Entry, model_title: str, key: str) -> str:
    """An entry like the model, for work that is not done yet. A tick becomes a number, which is counted later."""
    frame, label = model.frame, page.label(model, model_title)
    changes = [(*label, page.title(key))]
    changes += [(it.start, it.end, "") for it in frame.children if isinstance(it, Element) and it.matches("ul", "ol")]
    renamed = {**shapes.fresh_ids(frame), model.key: key}
    for element in (frame, *frame.descendants(lists=False)):
        if not label[0] <= element.start < label[1]:
            changes.append((element.start, element.inner_start, shapes.start_tag(element, renamed)))
    for start, end in ((model.link.inner_start, label[0]), (label[1], model.link.inner_end)):
        for done in re.compile(r"[✓✔]|,? (?:done|completed)(?=<)").finditer(page.text, start, end):
            changes.append((*done.span(), "1" if len(done[0]) == 1 else ""))
    within = [(start - frame.start, end - frame.start, new) for start, end, new in changes]
    return splice(page.text[frame.start : frame.end], within)


def _recounted(page: Contents) -> list[Replacement]:
    """The numbers around each step's label, as in "2", "step 2 of 5" and "5 steps"."""
    changes: list[Replacement] = []
    for nav, group in groupby(filter(page.is_step, page.entries), lambda entry: entry.nav):
        entries = list(group)
        labels = [page.label(entry, page.title(entry.key)) for entry in entries]
        numbers = {match.span(): len(entries) for match in TOTAL.finditer(page.text, nav.start, nav.end)}
        for position, (entry, label) in enumerate(zip(entries, labels, strict=True), 1):
            shown = page.places[entry.key].find(".step-number")
            own = NUMBER.search(page.text, shown.inner_start, shown.inner_end) if shown else None
            for match in NUMBER.finditer(page.text, entry.frame.start, entry.link.end):
                is_total, is_entity = match.span() in numbers, page.text.endswith(("&#", "&#x"), 0, match.start())
                if label[0] <= match.start() < label[1]:
                    numbers.pop(match.span(), None)
                elif not (is_total or is_entity):
                    numbers[match.span()] = int(own[0]) if own else position
        for (start, end), number in numbers.items():
            changes.append((start, end, str(number).zfill(end - start if page.text[start] == "0" else 0)))
    return changes
