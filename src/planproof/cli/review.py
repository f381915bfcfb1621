from functools import partial
from pathlib import Path
from typing import Any

import click

from planproof.cli import options
from planproof.cli.options import flag
from planproof.cli.screen import read_stdin, say


@click.command(cls=options.SectionedCommand)
@click.argument("targets", nargs=-1, metavar="[TARGET]...", type=click.Path(allow_dash=True, readable=False))
@flag("What", "--mode", "MODE", "plan, code or code-vs-plan.", type=click.Choice(["plan", "code", "code-vs-plan"]))
@flag("What", "--plan", "FILE", "The plan to hold the code against.", type=click.Path(readable=False))
@flag("What", "--base", "REV", "Review the branch since its merge base with REV.")
@flag("What", "--stdin-filename", "FILE", "Where a plan on standard input belongs.")
@options.intent
@flag("What", "--again", None, "Review even if an earlier approval still holds.", default=False)
@options.rounds
@options.agents
@options.swap
@options.limits
@options.write
@options.fixing
@options.permissions
@options.output
@options.place
def command(targets: tuple[str, ...], **flags: Any) -> None:
    """Review a plan and revise it, or review the code.

    TARGET is a plan, several files or a folder that make one plan, a source file, or - for a plan on standard input.
    With none, the changes in the work tree are reviewed, or else the newest plan. The words `plan` and `code` choose.

    \b
      planproof review docs/plans/refunds.md
      planproof review docs/plans/refunds.md --preset team
      planproof review --base main --plan docs/plans/refunds.md

    Exit code: 0 passed, 1 did not pass, 2 wrong usage, 3 could not review, 4 needs your answer, 5 waits for the host.
    """
    from planproof.api.reviewing import review
    from planproof.api.targets import NothingToReview
    from planproof.cli.driving import Driver

    stdin_text = read_stdin("plan") if "-" in (*targets, flags["plan"]) else None
    driver = Driver(stdin_text=stdin_text, **flags)
    try:
        result = driver.start(partial(review, *targets))
    except NothingToReview:
        if not (driver.interactive and (path := _ask_for_target())):
            raise
        result = driver.start(partial(review, *targets, path))
    driver.finish(result)


def _ask_for_target() -> str | None:
    from planproof.cli.asking import ask_path

    say("There are no changes here to review, and no plan in the usual folders.")
    try:
        while typed := ask_path("Path of a plan or a source file (Enter to stop): "):
            if Path(typed).exists():
                return typed
            say(f"There is no {typed}.")
    except EOFError:
        pass
    return None
