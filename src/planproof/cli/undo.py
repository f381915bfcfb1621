import sys
from typing import Any

import click

from planproof.cli import options
from planproof.cli.results import emit_json
from planproof.cli.screen import say


@click.command()
@options.run_argument
@options.format_option("text", "json")
@options.place
def command(run: str | None, format: str, **place: Any) -> None:
    """Take back what a run wrote.

    Restores the plan, or the files that --fix changed, byte for byte. RUN is by default the newest run that wrote
    something. A file that changed since then is left alone.
    """
    from planproof.api.managing import undo

    result = undo(run, **place)
    if format == "json":
        emit_json(result.to_json())
        return
    names = ", ".join(dict.fromkeys(edit.path for edit in result.edits)) or ", ".join(result.targets)
    again = " `planproof apply` writes it again." if result.unapplied else ""
    say(f"Took back what {result.run} wrote to {names}.{again}", stream=sys.stdout)
