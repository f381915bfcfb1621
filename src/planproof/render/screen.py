"""Lines for a terminal. All text passes through here, so none of it can carry a control character."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len, chop_cells

from planproof.render.plain import one_line, plain

STYLES = {"bold": "1", "dim": "2", "red": "31", "green": "32", "yellow": "33", "cyan": "36"}
GAP = 2
LEAD = re.compile(r"^ *(?:[-*] |\d+\. )?", re.ASCII)  # what the further lines of an item hang from


def wrap(text: str, width: int, *, whole_words: bool = True) -> list[str]:
    """Keep line breaks and indentation. A path or URL that is too long stays whole, so that it can be opened."""
    width = max(width, 4)
    return [line for given in plain(text).expandtabs(4).split("\n") for line in _wrap(given, width, whole_words)]


def _wrap(text: str, width: int, whole_words: bool) -> Iterator[str]:
    if cell_len(text) <= width:
        yield text.rstrip()
        return
    rest = LEAD.sub("", text, count=1)
    margin = text[: min(len(text) - len(rest), width // 2)]
    room, line = width - len(margin), ""
    for word in text[len(margin) :].split():
        kept = cell_len(word) <= room or (whole_words and "/" in word and word.isascii())
        for piece in [word] if kept else chop_cells(word, room):
            if line and cell_len(line) + 1 + cell_len(piece) > room:
                yield margin + line
                margin, line = " " * len(margin), ""
            line = f"{line} {piece}" if line else piece
    yield (margin + line).rstrip()


def pad(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


class Screen:
    def __init__(self, width: int, color: bool) -> None:
        self.width, self.color = max(width, 30), color
        self.lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self.lines).strip("\n")

    def paint(self, text: str, style: str) -> str:
        if not (self.color and style and text.strip()):
            return text
        return f"\x1b[{';'.join(STYLES[name] for name in style.split())}m{text}\x1b[0m"

    def gap(self) -> None:
        if self.lines and self.lines[-1]:
            self.lines.append("")

    def heading(self, text: str, style: str = "bold") -> None:
        self.gap()
        self.text(one_line(text), style=style)

    def text(self, text: str, *, indent: int = 0, style: str = "", label: str = "", label_style: str = "") -> None:
        """Wrapped text, hanging from its label."""
        label = plain(label).replace("\n", " ")
        lead, hang = self.paint(label, label_style), " " * cell_len(label)
        for line in wrap(text.strip("\n"), self.width - indent - len(hang)):
            self.lines.append(f"{' ' * indent}{lead}{self.paint(line, style)}".rstrip())
            lead = hang

    def quote(self, text: str, *, indent: int) -> None:
        for line in wrap(text, self.width - indent - 2):
            self.lines.append(f"{' ' * indent}{self.paint('|', 'dim')} {line}".rstrip())

    def whole(self, text: str, *, label: str = "", style: str = "") -> None:
        """One line that is never wrapped: a command or a path to copy, or a line of a diff."""
        self.lines.append(self.paint(label, "dim") + self.paint(plain(text).replace("\n", " "), style))

    def table(
        self,
        columns: Sequence[str],
        rows: Sequence[Sequence[str]],
        *,
        indent: int = 2,
        even: bool = False,
        notes: Sequence[str] = (),
    ) -> None:
        """Columns that fit the width: the widest give way, and their cells wrap. `notes` go under their rows."""
        cells = [[one_line(cell) for cell in row] for row in (columns, *rows)]
        room = self.width - indent - GAP * (len(columns) - 1)
        widths = [min(max(cell_len(cell) for cell in column), room) for column in zip(*cells, strict=True)]
        if even:
            widths[1:] = [room] * (len(widths) - 1)
        while sum(widths) > room and max(widths) > 4:
            widths[widths.index(max(widths))] -= 1
        for number, row in enumerate(cells):
            wrapped = [wrap(cell, width, whole_words=False) for cell, width in zip(row, widths, strict=True)]
            for pieces in zip_longest(*wrapped, fillvalue=""):
                line = (" " * GAP).join(pad(piece, width) for piece, width in zip(pieces, widths, strict=True))
                self.lines.append(" " * indent + self.paint(line.rstrip(), "" if number else "dim"))
            if notes and number:
                self.text(notes[number - 1], indent=indent + widths[0] + GAP, style="dim")
