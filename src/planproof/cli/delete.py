import sys
from typing import Any

import click

from planproof.cli import completion, options
from planproof.cli.results import emit_json
from planproof.cli.screen import can_ask, say
from planproof.errors import PlanproofError


@click.command()
@click.argument("runs", nargs=-1, metavar="[RUN]...", shell_complete=completion.runs)
@click.option("--all", "everything", is_flag=True, help="Delete every run.")
@options.outcome("Delete the runs that ended like this.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
@options.format_option("text", "json")
@options.place
def command(runs: tuple[str, ...], everything: bool, outcome: str | None, yes: bool, format: str, **place: Any) -> None:
    """Delete runs. Your plans and code stay as they are.

    RUN is a name, the start of one, or a number from `list`. A run's revision and what `undo` needs go with it.
    """
    from planproof.api.managing import delete, select_runs
    from planproof.render.wording import count

    if not (runs or everything or outcome):
        raise click.UsageError("Name the runs to delete, or give --all or --outcome")
    if runs and everything:
        raise click.UsageError("Give runs or --all, not both")
    chosen = select_runs(runs, everything=everything, outcome=outcome, **place)
    if chosen and not (yes or can_ask()):
        unapplied = sum(run.unapplied for run in chosen)
        lost = f" and {count(unapplied, 'revision')} never applied" if unapplied else ""
        raise PlanproofError(f"this would delete {count(len(chosen), 'run')}{lost}. Pass --yes to confirm.")
    for run in chosen:
        if not yes:
            say(f"{run.run} ({run.outcome})", label=f"{run.number:>4}  ")
        if run.unapplied:
            say(f"Warning: the revision of {run.run} was never applied, and goes with it.", style="yellow")
    if chosen and not (yes or _confirmed(f"Delete {count(len(chosen), 'run')}?")):
        say("Nothing was deleted.")
        sys.exit(1)
    names = [run.run for run in chosen]
    delete(names, **place)
    if format == "json":
        emit_json({"schema": 1, "deleted": names})
    else:
        deleted = names[0] if len(names) == 1 else count(len(names), "run")
        say(f"Deleted {deleted}." if names else "There is no such run to delete.", stream=sys.stdout)


def _confirmed(question: str) -> bool:
    from planproof.cli.asking import confirm

    try:
        return confirm(question)
    except EOFError:
        return False
