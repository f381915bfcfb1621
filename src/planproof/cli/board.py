"""Progress on a terminal: a live row for each call."""

import sys
import time
from contextlib import suppress

from rich.console import Console, RenderableType
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from planproof.cli.progress import clock, lines_of
from planproof.cli.screen import has_color
from planproof.render.plain import one_line
from planproof.render.privacy import short_agent
from planproof.review.progress import Announced, CallChanged, Progress

UNDER_WAY = ("running", "retrying")
STYLES = {"running": "cyan", "retrying": "yellow", "done": "green", "failed": "red", "waiting": "yellow"}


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
            for line in lines_of(event):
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
                clock(time.monotonic() - started if under_way else call.seconds),
                _short(short_agent(call.agent), "dim"),
            )
        return table


def _short(text: str, style: str = "") -> Text:
    shown = Text(one_line(text), style=style)
    shown.truncate(24, overflow="ellipsis")
    return shown
