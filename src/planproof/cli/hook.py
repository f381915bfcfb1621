"""`planproof hook`"""

import sys
from pathlib import Path

import click

from planproof.cli.shortcut import answer_event


@click.command()
@click.argument("plan", required=False)
@click.option("--repo", type=click.Path(path_type=Path), metavar="DIR", help="The repository. Default: the agent's.")
def command(plan: str | None, repo: Path | None) -> int:
    """Check a plan before a coding agent presents it.

    Without PLAN this is Claude Code's hook for ExitPlanMode: it reads the event on standard input, and always exits 0.
    With PLAN (or -) it tells an agent that has no such hook what to do next, and exits 1 if the plan should wait.
    """
    if plan is None:
        return answer_event(repo)
    from planproof.integrations.hook import advise

    advice = advise(plan, sys.stdin.buffer.read() if plan == "-" else None, repo)
    click.echo(advice.back or f"{advice.note} Present the plan, and tell the user that.".lstrip())
    return 1 if advice.back else 0
