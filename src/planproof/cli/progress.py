"""Progress on stderr: a live board on a terminal, plain lines anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from planproof.cli.screen import can_redraw, say
from planproof.render.plain import one_line
from planproof.review.progress import Announced, CallChanged, Listener, Progress


@contextmanager
def watching(*, quiet: bool = False) -> Iterator[Listener | None]:
    if quiet:
        yield None
    elif can_redraw(sys.stderr):
        from planproof.cli.board import Board

        board = Board()
        with board.live:
            yield board.show
    else:
        yield _print_line


def _print_line(event: Progress) -> None:
    with suppress(OSError):  # a reader that went away must not end a run that is being paid for
        if not isinstance(event, CallChanged):
            for line in lines_of(event):
                say(line)
        elif event.state != "running":
            took = f" ({clock(event.seconds)})" if event.seconds else ""
            say(one_line(f"{event.label}: {event.state}{took}"), label="  ")


def lines_of(event: Progress) -> tuple[str, ...]:
    if isinstance(event, CallChanged):
        return ()
    return tuple(map(one_line, event.lines if isinstance(event, Announced) else [event.line]))


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"
