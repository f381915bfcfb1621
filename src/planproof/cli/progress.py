"""Progress on stderr: a live row for each call on a terminal, plain lines anywhere else."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from planproof.cli.screen import can_redraw, has_color, say
from planproof.render.plain import one_line
from planproof.render.privacy import short_agent
from planproof.review.progress import Announced, CallChanged, Listener, Progress

UNDER_WAY = ("running", "retrying")
STYLES = {"running": "cyan", "retrying": "yellow", "done": "green", "failed": "red", "waiting": "yellow"}


@contextmanager
def watching(*, quiet: bool = False) -> Iterator[Listener | None]:
    if quiet:
        yield None
    elif can_redraw(sys.stderr):
        board = Board()
        with board.live:
            yield board.show
    else:
        yield _print_line


def _print_line(event: Progress) -> None:
    with suppress(OSError):  # a reader that went away must not end a run that is being paid for
        if not isinstance(event, CallChanged):
            for line in _lines(event):
                say(line)
        elif event.state != "running":
            took = f" ({_clock(event.seconds)})" if event.seconds else ""
            say(one_line(f"{event.label}: {event.state}{took}"), label="  ")


def _lines(event: Progress) -> tuple[str, ...]:
    if isinstance(event, CallChanged):
        return ()
    return tuple(map(one_line, event.lines if isinstance(event, Announced) else [event.line]))


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes}m {rest:02}s" if minutes else f"{rest}s"


class Board:
    """The calls of the phase under way. A finished phase leaves one line behind."""

    def __init__(self) -> None:
        self._calls: dict[str, tuple[CallChanged, float]] = {}
        color = has_color(sys.stderr)
        console = Console(stderr=True, force_terminal=True, color_system="standard" if color else None)
        self._spinner = Spinner("line" if console.options.ascii_only else "dots", style="cyan")
        self.live = Live(
            console=console,
            get_renderable=self._rows,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def show(self, event: Progress) -> None:
        # The table is replaced, never changed in place: another thread is drawing it.
        if isinstance(event, CallChanged):
            started = self._calls[event.key][1] if event.key in self._calls else time.monotonic()
            self._calls = {**self._calls, event.key: (event, started)}
            return
        self._calls = {key: row for key, row in self._calls.items() if row[0].state in UNDER_WAY}
        with suppress(OSError):
            self.live.refresh()
            for line in _lines(event):
                self.live.console.print(Text(line, style="dim" if isinstance(event, Announced) else ""))

    def _rows(self) -> RenderableType:
        table = Table.grid(padding=(0, 2))
        for justify in ("left", "left", "left", "left", "right", "left"):
            table.add_column(no_wrap=True, justify=justify)
        for call, started in self._calls.values():
            under_way = call.state in UNDER_WAY
            table.add_row(
                self._spinner if under_way else " ",
                f"round {call.round}" if call.round else "",
                _short(call.label),
                Text(call.state.ljust(8), style=STYLES.get(call.state, "")),
                _clock(time.monotonic() - started if under_way else call.seconds),
                _short(short_agent(call.agent), "dim"),
            )
        return table


def _short(text: str, style: str = "") -> Text:
    shown = Text(one_line(text), style=style)
    shown.truncate(24, overflow="ellipsis")
    return shown
