"""`planproof check`."""

from typing import Any

import click

from planproof.cli import options
from planproof.cli.options import flag


@click.command(cls=options.SectionedCommand)
@click.argument("plans", nargs=-1, metavar="PLAN...", type=click.Path(allow_dash=True, readable=False))
@flag("What", "--at", "REV", "Read the code at this revision, not in the work tree.")
@flag("What", "--since", "REV", "Show the claims that held at REV, and the commit that broke each.")
@flag("What", "--against", "REV", "Show which of the plan's promises the changes since REV keep.")
@flag("Options", "--strict/--no-strict", None, "Exit 1 on a warning too.")
@flag("Options", "--ignore", "PATTERN", "Leave out claims that match this glob. Repeatable.", multiple=True)
@flag("Writing", "--fix", None, "Write the sure corrections into the plan.", default=False)
@flag("Writing", "--diff", None, "Print those corrections as a patch, and write nothing.", default=False)
@options.format_option("text", "json", "sarif", "github")
@flag("Output", "--verbose", None, "List every claim, not only the refuted ones.", default=False)
@flag("Output", "--dossier", None, "Print the look-ups and leads that reviewers are given.", default=False)
@options.repo
@flag("Places", "--stdin-filename", "FILE", "Where in the repository the plan - belongs.", type=str)
def command(plans: tuple[str, ...], **flags: Any) -> int:
    """Prove or refute a plan's claims, with no model.

    PLAN is a Markdown or HTML file, a folder of them, or - for standard input. Exits 1 if the repository proves a
    claim wrong.
    """
    from planproof.cli.checking import run_check

    return run_check(plans, **flags)
