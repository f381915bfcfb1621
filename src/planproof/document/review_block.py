"""Write planproof's one collapsible review block into a plan."""

import html
import re
from collections.abc import Sequence

from planproof.document.edits import UNWRITABLE
from planproof.document.marker import find_review_block, sealed
from planproof.document.model import Document
from planproof.document.text import newline_of, with_newlines

Parts = Sequence[tuple[str, Sequence[str]]]
CODE_SPAN = re.compile(r"(?<!`)`([^`<>]+)`(?!`)")


def with_review_block(document: Document, title: str, parts: Parts) -> str:
    """The plan with a block of (heading, plain-text bullets) at its end, in the place of any earlier one.

    An earlier one that the user has written in is part of the plan, and stays.
    """
    text = document.text
    parts = [(heading, bullets) for heading, bullets in parts if bullets]
    summary = f"<summary>{html.escape(_line(title), quote=False)}</summary>"
    if document.kind == "html":
        body = f'\n<details class="planproof-review">\n{summary}\n{_html(parts)}</details>\n'
    else:
        body = f"\n<details>\n{summary}\n\n{_markdown(parts)}</details>\n"
    block = with_newlines(f"\n{sealed(body)}\n", newline_of(text))
    if (earlier := find_review_block(text)) and earlier[2]:
        text = text[: earlier[0]] + text[earlier[1] :]
    at = len(text)
    if document.kind == "html":
        from planproof.document.html_tree import parse_tree

        root = parse_tree(text)
        holder = root.find("main") or root.find("body") or root.find("html")
        at = holder.inner_end if holder else at
    return text[:at] + block + text[at:]


def _line(text: str) -> str:
    return " ".join(UNWRITABLE.sub("", text).split())


def _html(parts: Parts) -> str:
    from planproof.document.html_words import inline_html

    lines = []
    for heading, bullets in parts:
        items = [f"<li>{inline_html(_line(bullet))}</li>" for bullet in bullets]
        lines += [f"<h3>{inline_html(_line(heading))}</h3>", "<ul>", *items, "</ul>"]
    return "".join(f"{line}\n" for line in lines)


def _markdown(parts: Parts) -> str:
    lines = []
    for heading, bullets in parts:
        lines += [f"**{_escaped(heading)}**", "", *(f"- {_escaped(bullet)}" for bullet in bullets), ""]
    return "".join(f"{line}\n" for line in lines)


def _escaped(text: str) -> str:
    """Code spans stay; nothing else may become a tag, a link, an image, a box or a block."""
    pieces = CODE_SPAN.split(_line(text))
    pieces[::2] = [re.sub(r"[\\`*\[\]~]", r"\\\g<0>", html.escape(piece, quote=False)) for piece in pieces[::2]]
    return re.sub(r"^(\d*)([-+#.)])", r"\1\\\2", "`".join(pieces))
