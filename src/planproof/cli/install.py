"""`planproof install`"""

import shutil
from pathlib import Path

import click


@click.command()
@click.argument("agent", type=click.Choice(["claude", "codex", "agents"]))
@click.option("--project", is_flag=True, help="Install into this repository, to be committed, not for the user.")
@click.option("--remove", is_flag=True, help="Take out what was installed.")
@click.option("--dry-run", is_flag=True, help="Show what would be written, and write nothing.")
@click.option("--repo", type=click.Path(path_type=Path), metavar="DIR", help="The repository. Implies --project.")
@click.option("--format", "form", type=click.Choice(["text", "json"]), default="text", help="How to print the result.")
def command(agent: str, project: bool, remove: bool, dry_run: bool, repo: Path | None, form: str) -> None:
    """Set up planproof's skills in a coding agent.

    `claude` also gets the reviewers as subagents, and the hook that checks a plan on leaving plan mode. `agents` is the
    folder .agents/skills, which Codex and other agents read. A file that you have edited is never replaced or removed.
    """
    import json

    from planproof.integrations.install import agent_folder, plan_steps, take
    from planproof.render.plain import one_line
    from planproof.repo import open_repo

    root = open_repo(repo).root if project or repo else None
    steps = plan_steps(agent, root, remove=remove)
    for step in steps:
        if not dry_run:
            take(step, agent_folder(agent, root))
        if form == "text":
            remark = {"kept": " (yours: delete it to get planproof's)" if not remove else " (yours)"}.get(step.action)
            hook = " (the ExitPlanMode hook)" if step.path.name == "settings.json" else ""
            click.echo(f"{step.action:<9} {one_line(str(step.path))}{remark or hook}")
    if form == "json":
        files = [{"path": str(step.path), "action": step.action} for step in steps]
        click.echo(json.dumps({"schema": 1, "written": not dry_run, "files": files}, indent=2))
    elif dry_run:
        click.echo("Nothing was written.")
    elif not steps:
        click.echo(f"Nothing of planproof's is in {agent_folder(agent, root)}.")
    elif not remove:
        click.echo("Restart the agent, then ask it to review a plan.")
    if not remove and not shutil.which("planproof"):
        click.echo("planproof: the agent will need `planproof` on its PATH, and it is not on this one.", err=True)
