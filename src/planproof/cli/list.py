import sys
from typing import Any

import click

from planproof.cli import options
from planproof.cli.results import emit_json
from planproof.cli.screen import emit, look


@click.command()
@click.option("--limit", "-n", type=click.IntRange(1), metavar="N", help="Show only the newest N.")
@options.outcome("Show only the runs that ended like this.")
@options.format_option("text", "json")
@options.place
def command(limit: int | None, outcome: str | None, format: str, **place: Any) -> None:
    """List the runs, the newest first.

    Each has a number, which other commands take in place of its name.
    """
    from planproof.api.managing import list_runs

    runs = [run for run in list_runs(**place) if outcome in (None, run.outcome)][:limit]
    if format == "json":
        emit_json({"schema": 1, "runs": [run.model_dump(mode="json") for run in runs]})
    elif outcome and not runs:
        emit(f"No run has the outcome {outcome}.")
    else:
        from planproof.render.terminal import render_runs

        emit(render_runs(runs, **look(sys.stdout)))
