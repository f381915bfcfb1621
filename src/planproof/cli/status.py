import sys
from typing import Any

import click

from planproof.cli import options
from planproof.cli.results import show_result
from planproof.cli.screen import say

STILL_RUNNING = 6


@click.command()
@options.run_argument
@click.option("--wait", is_flag=True, help="Wait until the run stops, and exit with its code.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help=f"Wait at most this long, then exit {STILL_RUNNING}. Implies --wait.",
)
@options.format_option(*options.RESULT_FORMATS)
@options.place
def command(run: str | None, wait: bool, timeout: float | None, format: str, **place: Any) -> None:
    """Show where a run stands.

    RUN is a name, the start of one, or a number from `list`; by default the newest. Without --wait the exit code is 0,
    whatever the outcome.
    """
    from planproof.api.managing import status

    wait = wait or timeout is not None
    result = status(run, wait=wait, timeout=0, **place)
    if wait and result.outcome == "running" and timeout != 0:
        say(f"Waiting for {result.run}. An interrupt ends the wait, not the run.", style="dim")
        result = status(result.run, wait=True, timeout=timeout, **place)
    show_result(result, format, place, as_status=True)
    if wait:
        sys.exit(STILL_RUNNING if result.outcome == "running" else result.exit_code)
