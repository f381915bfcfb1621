"""Looking at runs, and what can be done to one without a model."""

import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

from planproof.api.place import PathLike, Place
from planproof.errors import ChangedMeanwhile, PlanproofError
from planproof.review.result import Outcome, Record, Result, RunSummary

# Each function imports what it alone needs, so that `list` stays quick.

RunName = str | int | None


def list_runs(*, repo: PathLike = None, state_dir: PathLike = None) -> list[RunSummary]:
    """The newest first."""
    shown = set(RunSummary.model_fields)
    runs = Place(repo, {"state_dir": state_dir}).runs()
    return [RunSummary.model_construct(**{key: getattr(run, key) for key in shown}) for run in runs]


def load_record(run: RunName = None, *, repo: PathLike = None, state_dir: PathLike = None) -> Record:
    place = Place(repo, {"state_dir": state_dir})
    return _record(place, place.find(run))


def status(
    run: RunName = None,
    *,
    repo: PathLike = None,
    state_dir: PathLike = None,
    wait: bool = False,
    timeout: float | None = None,
) -> Result:
    """Where a run stands. `wait` waits, for `timeout` seconds at most, until no process holds it."""
    place = Place(repo, {"state_dir": state_dir})
    name = place.find(run, lambda each: not wait or each.outcome == "running")
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while wait and place.store.folder(name).is_held() and time.monotonic() < deadline:
        time.sleep(0.2)
    return _record(place, name).result


def write_report(run: RunName = None, *, repo: PathLike = None, state_dir: PathLike = None) -> Path:
    """The report, made anew from the journal: a page that came with a clone is never opened."""
    from planproof.files import write_atomic
    from planproof.render.report import render_report

    place = Place(repo, {"state_dir": state_dir})
    name = place.find(run)
    trusted = place.open(name).trusted
    path = place.store.folder(name).report if trusted else Path(tempfile.mkdtemp(prefix="planproof-"), "report.html")
    write_atomic(path, render_report(_record(place, name)).encode(errors="replace"), durable=False)
    return path


def run_to_apply(*, repo: PathLike = None, state_dir: PathLike = None) -> str:
    """The newest run whose revision can be written now, or else the newest."""
    place = Place(repo, {"state_dir": state_dir})
    return place.find(None, lambda each: each.unapplied and _record(place, each.run).result.unapplied)


def apply(
    run: RunName = None, *, repo: PathLike = None, state_dir: PathLike = None, only: Sequence[int] | None = None
) -> Result:
    """Write a finished run's revision into the plan, or `only` the edits with these numbers."""
    from planproof.api.records import has_file, is_finished
    from planproof.api.views import publish
    from planproof.api.writing import write_plans

    place = Place(repo, {"state_dir": state_dir})
    with place.holding(place.find(run or run_to_apply(repo=repo, state_dir=state_dir))) as held:
        state, name = held.state, held.folder.name
        if state.on_code or not state.plans or not (state.edits or state.start.request or state.options.review_block):
            raise PlanproofError(f"run {name} has no revised plan to write. `planproof list` shows the others.")
        if not all(has_file(state, plan) for plan in state.plans):
            raise PlanproofError(f"run {name} read its plan from standard input. Copy it from {held.shown('final')}.")
        if not is_finished(state):
            raise PlanproofError(f"run {name} has not finished. Resume it, or take it with `resume --accept`.")
        write_plans(held, only)
        return publish(held, place.where).model_copy(update={"exit_code": 0})


def undo(run: RunName = None, *, repo: PathLike = None, state_dir: PathLike = None) -> Result:
    """Put back what a run wrote. A file that was changed since is left alone, and named."""
    from planproof.api.views import publish
    from planproof.api.writing import take_back

    place = Place(repo, {"state_dir": state_dir})
    with place.holding(place.find(run, lambda each: each.can_undo)) as held:
        written = dict.fromkeys(write.name for write in [*held.state.writes, *held.state.pending])
        take_back(held)
        result = publish(held, place.where)
        if kept := dict.fromkeys(write.name for write in held.state.writes):
            restored = ", ".join(name for name in written if name not in kept)
            raise ChangedMeanwhile(
                f"{', '.join(kept)} changed since it was written, and is left alone. "
                f"Its original: {held.shown('original')}.{f' Put back: {restored}.' if restored else ''}"
            )
        return result.model_copy(update={"exit_code": 0})


def dismiss(
    finding_id: str, reason: str, run: RunName = None, *, repo: PathLike = None, state_dir: PathLike = None
) -> Result:
    """Overrule a finding. No call is made: where the run needs one to go on, it waits for `resume`."""
    from planproof.api.driving import settle
    from planproof.review import loop, rules
    from planproof.review.events import Resumed, Stopped
    from planproof.review.model import USER

    if not reason.strip():
        raise PlanproofError("a dismissal needs a reason. Say why the finding does not hold.")
    place = Place(repo, {"state_dir": state_dir})
    with place.holding(place.find(run, lambda each: finding_id in each.findings)) as held:
        ledger, earlier = held.ledger(), held.state.stopped
        finding = ledger.findings.get(finding_id)
        if finding is None or finding.status in ("resolved", "withdrawn", "dismissed"):
            cause = f"is {finding.status} already" if finding else "is no finding"
            raise PlanproofError(
                f"{finding_id} {cause} in run {held.folder.name}. `planproof status` shows what is open."
            )
        ledger.enter(finding, USER, "dismissed", reason, status="dismissed")
        held.record(Resumed(changes=ledger.changes))
        if isinstance(step := loop.upcoming(held), Stopped):
            loop.conclude(held, step)
        elif earlier and earlier.outcome in ("waiting", "failed"):
            loop.stop(held, earlier)
        elif held.state.round:
            loop.stop(held, rules.finish(held.state, "budget" if earlier and earlier.stop == "budget" else None))
        return settle(held, place).model_copy(update={"exit_code": 0})


def select_runs(
    runs: Sequence[str] = (),
    *,
    repo: PathLike = None,
    state_dir: PathLike = None,
    everything: bool = False,
    outcome: str | None = None,
) -> list[RunSummary]:
    """The runs that `delete` would be given."""
    outcomes = get_args(Outcome)
    if outcome and outcome not in outcomes:
        raise PlanproofError(f"there is no outcome {outcome!r}. Use one of {', '.join(outcomes)}.")
    if not (runs or everything or outcome):
        raise PlanproofError("say which runs to delete: numbers or names from `planproof list`, --all, or --outcome.")
    place = Place(repo, {"state_dir": state_dir})
    names = {place.find(run) for run in runs}
    listed = list_runs(repo=repo, state_dir=state_dir)
    return [each for each in listed if (not runs or each.run in names) and outcome in (None, each.outcome)]


def delete(names: Sequence[str], *, repo: PathLike = None, state_dir: PathLike = None) -> None:
    """Remove runs by their full names. Nothing outside a run's folder is touched."""
    store = Place(repo, {"state_dir": state_dir}).store
    for name in names:
        store.remove(name)


def _record(place: Place, name: str) -> Record:
    from planproof.api.records import record_of

    running = place.store.folder(name).is_held()  # first: a run that ends meanwhile must not look interrupted
    return record_of(place.open(name), running=running, where=place.where)
