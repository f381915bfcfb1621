import re
import sys
from typing import TYPE_CHECKING, Any

import click

from planproof.cli import options
from planproof.cli.results import emit_json
from planproof.cli.screen import emit, look, say
from planproof.errors import PlanproofError

if TYPE_CHECKING:
    from planproof.review.result import Record


def _numbers(_ctx: click.Context, _param: click.Parameter, items: tuple[str, ...]) -> list[int] | None:
    numbers: set[int] = set()
    for part in (part for item in items for part in item.split(",")):
        found = re.fullmatch(r"([0-9]{1,4})(?:-([0-9]{1,4}))?", part.strip())
        if not found or not (span := range(int(found[1]), int(found[2] or found[1]) + 1)):
            raise click.BadParameter(f"{part!r} is not an edit's number. Write them like 1,3-5")
        numbers.update(span)
    return sorted(numbers) or None


@click.command()
@options.run_argument
@click.option("--only", metavar="EDITS", multiple=True, callback=_numbers, help="Write only these edits, as in 1,3-5.")
@click.option("--dry-run", is_flag=True, help="Show the edits with their numbers, and write nothing.")
@options.format_option("text", "json")
@options.place
def command(run: str | None, only: list[int] | None, dry_run: bool, format: str, **place: Any) -> None:
    """Write a run's revision to your plan.

    RUN is by default the newest run with a revision that was not written. A plan that changed since the run is left
    alone. `undo` takes the revision back.
    """
    from planproof.api.managing import apply, load_record, run_to_apply

    record = load_record(run or run_to_apply(**place), **place)
    if dry_run:
        _preview(record, only, format)
        return
    result = apply(record.result.run, only=only, **place)
    edits = [edit for edit in result.edits if only is None or edit.number in only]
    names = ", ".join(dict.fromkeys(edit.path for edit in edits)) or ", ".join(result.targets)
    if format == "json":
        emit_json(result.to_json())
    elif record.result.written and result.written:
        say(f"The revision of {result.run} is in {names} already.", stream=sys.stdout)
    else:
        part = f"{len(edits)} of the {len(result.edits)} edits" if len(edits) < len(result.edits) else "the revision"
        say(f"Wrote {part} of {result.run} to {names}. `planproof undo` takes it back.", stream=sys.stdout)


def _preview(record: "Record", only: list[int] | None, format: str) -> None:
    from planproof.render.terminal import render_diff

    result = record.result
    if result.written or not (result.unapplied or result.edits):
        raise PlanproofError(f"{result.run} has no revision left to write. `planproof list` shows the runs.")
    edits = [edit for edit in result.edits if only is None or edit.number in only]
    if unknown := set(only or ()) - {edit.number for edit in edits}:
        raise PlanproofError(f"{result.run} has no edit {min(unknown)}. Leave out --only to see them all.")
    if format == "json":
        emit_json(result.model_copy(update={"edits": edits}).to_json())
        return
    say(f"Run {result.run}", stream=sys.stdout, style="bold")
    if record.request and only is None:  # all of a drafted plan is new to the user
        edits, record = [], record.model_copy(update={"files": [record.files[0].model_copy(update={"original": ""})]})
    for diff in [render_diff(edit, **look(sys.stdout)) for edit in edits] or [render_diff(record, **look(sys.stdout))]:
        emit(f"\n{diff}")
