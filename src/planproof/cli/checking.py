"""What `planproof check` does, once its arguments are read."""

import json
import os
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from planproof.api.checking import CheckResult, check
from planproof.cli.screen import look, read_stdin
from planproof.errors import PlanproofError


def run_check(plans: Sequence[str], format: str = "text", verbose: bool = False, **flags: Any) -> int:
    if flags.get("stdin_filename") and "-" not in plans:
        raise PlanproofError("--stdin-filename names the plan on standard input. Give - as the plan.")
    if format in ("sarif", "github") and (extra := next(filter(flags.get, ("diff", "dossier")), None)):
        raise PlanproofError(f"--{extra} has no {format} form. Use --format text or json.")
    result = check(*plans, stdin_text=read_stdin("plan") if "-" in plans else None, **flags)
    if format == "json":
        print(json.dumps(result.to_json(), indent=2))
    elif format == "text":
        _show_text(result, verbose=verbose, diff=flags.get("diff", False))
    else:
        _show_annotations(result, format)
    return result.exit_code


def _show_text(result: CheckResult, *, verbose: bool, diff: bool) -> None:
    """A patch or a dossier has stdout to itself, so that it can be piped."""
    from planproof.render.claims import check_text
    from planproof.render.plain import plain

    if diff:
        patch = "".join(plan.diff for plan in result.plans)
        # A patch has to keep the file's carriage returns, or it would not apply.
        _write("\r\n".join(map(plain, patch.split("\r\n"))))
    elif result.dossier is not None:
        print(plain(result.dossier).rstrip() or "The plan names nothing to look up.", flush=True)
    stream = sys.stderr if diff or result.dossier is not None else sys.stdout
    print(check_text(result, verbose=verbose, name=partial(_from_here, result.root), **look(stream)), file=stream)


def _from_here(root: Path, name: str) -> str:
    """The path as it opens from the working directory, if that is in the repository."""
    inside = Path.cwd().is_relative_to(root) and not Path(name).is_absolute() and not name.startswith("<")
    return os.path.relpath(root / name) if inside else name


def _show_annotations(result: CheckResult, format: str) -> None:
    from planproof.render.claim_annotations import annotations_of, rules_of

    annotations = list(annotations_of(result))
    if format == "sarif":
        from planproof.render.sarif import to_sarif

        _write(to_sarif(annotations, rules_of(annotations)))
    else:
        from planproof.render.claims import closing_lines
        from planproof.render.github import to_github

        _write(to_github(annotations) + "\n".join(closing_lines(result)) + "\n")


def _write(text: str) -> None:
    """What a program reads is UTF-8, whatever the terminal is."""
    sys.stdout.buffer.write(text.encode(errors="backslashreplace"))
    sys.stdout.flush()
