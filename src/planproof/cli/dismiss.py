from typing import Any

import click

from planproof.cli import options
from planproof.cli.results import show_result
from planproof.cli.screen import say


@click.command()
@click.argument("id")
@options.run_argument
@click.option("--reason", required=True, metavar="TEXT", help="Why it does not hold. Later reviewers are told.")
@options.format_option(*options.RESULT_FORMATS)
@options.place
def command(id: str, run: str | None, reason: str, format: str, **place: Any) -> None:
    """Overrule a finding, such as R2.

    The finding stops standing in the way, in this run and in later reviews of the same plan or change. RUN is by
    default the newest run that has the finding.
    """
    from planproof.api.managing import dismiss

    if not reason.strip():
        raise click.BadParameter("it is empty. Say why the finding does not hold", param_hint="--reason")
    result = dismiss(id.upper(), reason, run, **place)
    say(f"Dismissed {id.upper()} in {result.run}.")
    show_result(result, format, place)
