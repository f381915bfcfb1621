"""`planproof check`."""

import json
import os
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from planproof.cli import options
from planproof.cli.options import flag
from planproof.errors import PlanproofError

if TYPE_CHECKING:
    from planproof.render.check_result import CheckResult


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
def command(plans: tuple[str, ...], format: str, verbose: bool, **flags: Any) -> None:
    """Prove or refute a plan's claims, with no model.

    PLAN is a Markdown or HTML file, a folder of them, or - for standard input. Exits 1 if the repository proves a
    claim wrong.
    """
    from planproof.api.checking import check

    if flags["stdin_filename"] and "-" not in plans:
        raise PlanproofError("--stdin-filename names the plan on standard input. Give - as the plan.")
    if format in ("sarif", "github") and (extra := next((it for it in ("diff", "dossier") if flags[it]), None)):
        raise PlanproofError(f"--{extra} has no {format} form. Use --format text or json.")
    result = check(*plans, stdin_text=_standard_input() if "-" in plans else None, **flags)
    if format == "json":
        click.echo(json.dumps(result.to_json(), indent=2))
    elif format == "text":
        _show_text(result, verbose=verbose, diff=flags["diff"])
    else:
        _show_annotations(result, format)
    sys.exit(result.exit_code)


def _standard_input() -> bytes:
    from planproof.document.source import MAX_BYTES

    if sys.stdin.isatty():
        raise PlanproofError("the plan - is standard input, which is a terminal. Pipe the plan in, or name its file.")
    return sys.stdin.buffer.read(MAX_BYTES + 1)


def _show_text(result: "CheckResult", *, verbose: bool, diff: bool) -> None:
    """A patch or a dossier has stdout to itself, so that it can be piped."""
    from planproof.cli.screen import look
    from planproof.render.claims import check_text
    from planproof.render.plain import plain

    if diff:
        patch = "".join(plan.diff for plan in result.plans)
        # A patch has to keep the file's carriage returns, or it would not apply.
        click.echo("\r\n".join(map(plain, patch.split("\r\n"))), nl=False)
    elif result.dossier is not None:
        click.echo(plain(result.dossier).rstrip() or "The plan names nothing to look up.")
    stream = sys.stderr if diff or result.dossier is not None else sys.stdout
    print(check_text(result, verbose=verbose, name=partial(_from_here, result.root), **look(stream)), file=stream)


def _from_here(root: Path, name: str) -> str:
    """The path as it opens from the working directory, if that is in the repository."""
    inside = Path.cwd().is_relative_to(root) and not Path(name).is_absolute() and not name.startswith("<")
    return os.path.relpath(root / name) if inside else name


def _show_annotations(result: "CheckResult", format: str) -> None:
    from planproof.render.claim_annotations import annotations_of, rules_of

    annotations = list(annotations_of(result))
    if format == "sarif":
        from planproof.render.sarif import to_sarif

        click.echo(to_sarif(annotations, rules_of(annotations)), nl=False)
    else:
        from planproof.render.claims import closing_lines
        from planproof.render.github import to_github

        click.echo(to_github(annotations) + "\n".join(closing_lines(result)))
