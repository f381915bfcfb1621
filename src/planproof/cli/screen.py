"""What the streams are connected to, and so how much a command may show and ask."""

import os
import sys
from typing import TextIO, TypedDict

from planproof.errors import PlanproofError
from planproof.render.plain import plain

WIDEST = 120


class Look(TypedDict):
    width: int
    color: bool


def look(stream: TextIO) -> Look:
    """The keywords of the terminal renderers, for this stream."""
    return {"width": max(min(_columns(stream), WIDEST), 30), "color": has_color(stream)}


def _columns(stream: TextIO) -> int:
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    try:
        return os.get_terminal_size(stream.fileno()).columns or 80
    except (OSError, ValueError):
        return 80


def has_color(stream: TextIO) -> bool:
    return not os.environ.get("NO_COLOR") and (bool(os.environ.get("FORCE_COLOR")) or _takes_escapes(stream))


def can_redraw(stream: TextIO) -> bool:
    return _takes_escapes(stream) and _in_foreground(stream)


def can_ask() -> bool:
    """A pipe on any stream means a script or a pager."""
    return sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty() and _in_foreground(sys.stdin)


def _takes_escapes(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _in_foreground(terminal: TextIO) -> bool:
    """A job started with `&` would be stopped by a read, and would draw over the shell's prompt."""
    try:
        return os.name != "posix" or os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return True  # not the controlling terminal, so no job control applies


def read_stdin(what: str) -> bytes:
    """One byte more than a plan may have, so that an endless pipe is refused as too large."""
    from planproof.document.source import MAX_BYTES

    if sys.stdin.isatty():
        raise PlanproofError(f"- reads the {what} from a pipe, and there is none. Pipe it in, or name its file.")
    return sys.stdin.buffer.read(MAX_BYTES + 1)


def emit(text: str, stream: TextIO | None = None) -> None:
    """Print a renderer's text, which is safe already, with one line end after it."""
    if text:
        print(text.removesuffix("\n"), file=stream or sys.stdout, flush=True)


def say(text: str = "", *, style: str = "", label: str = "", stream: TextIO | None = None) -> None:
    """Print anybody's text as text, hanging from its label, on stderr by default. Only a terminal gets it wrapped."""
    stream = stream or sys.stderr
    if text and stream.isatty():
        from planproof.render.screen import Screen

        screen = Screen(**look(stream))
        screen.text(text, label=label, style=style)
        print(screen, file=stream, flush=True)
    else:
        print(plain(label + text), file=stream, flush=True)
