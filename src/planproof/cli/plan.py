from functools import partial
from typing import Any

import click

from planproof.cli import options
from planproof.cli.options import flag


@click.command(cls=options.SectionedCommand)
@click.argument("request", nargs=-1, required=True, metavar="REQUEST", type=click.Path(readable=False))
@options.intent
@flag("What", "--clarify/--no-clarify", None, "Ask what the request means where it is open. Default: ask.")
@flag("Rounds", "--planners", "N", "How many drafts the judge gets. 1 needs no judge.")
@options.rounds
@options.agents
@options.swap
@options.limits
@flag(
    "Writing", "--out", "FILE", "A new file, or a folder, for the plan. Default: the plans folder.", type=click.Path()
)
@flag("Writing", "--write/--no-write", None, "Write the plan, or keep it in the run. Default: write.")
@options.permissions
@options.output
@options.place
def command(request: tuple[str, ...], **flags: Any) -> None:
    """Draft a plan for a request, then review it.

    REQUEST is what you want built: the words, a file that holds them, or - for standard input. The plan is written,
    never implemented. Exit codes are those of `review`.

    \b
      planproof plan "let support staff refund an order"
      planproof plan request.txt --no-clarify --out docs/plans/vouchers.md
    """
    from planproof.api.reviewing import plan
    from planproof.cli.driving import Driver
    from planproof.cli.screen import read_stdin
    from planproof.document import decode

    text = decode(read_stdin("request"), "the request").text if request == ("-",) else " ".join(request)
    driver = Driver(**flags)
    driver.finish(driver.start(partial(plan, text)))
