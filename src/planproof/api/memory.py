"""What earlier runs leave to a new one: an approval that still holds, or the books of the same plan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from planproof.api.place import Listed, Place
from planproof.api.records import record_of
from planproof.errors import PlanproofError
from planproof.review.code import Snapshot, digests
from planproof.review.events import Change, Started
from planproof.review.ledger import ruling_on
from planproof.review.model import CHECKER, Finding
from planproof.review.run import Run, documents_of
from planproof.review.state import BASELINE, State

_MOST_OPENED = 20
_NO_BEARING = {
    *("write", "timeout", "jobs", "max_cost", "max_calls", "respawn", "rescan", "description", "closing"),
    *("agent", "plan_with", "review_with", "swap"),  # the agents that they come to are compared instead
}


def earlier_runs(place: Place, listed: Sequence[Listed]) -> Iterator[Run]:
    """Those that open and were made here."""
    for each in islice(listed, _MOST_OPENED):
        with suppress(PlanproofError):
            if (run := place.open(each.run)).trusted:
                yield run


def standing_approval(place: Place, start: Started) -> Run | None:
    """The last word on this very text under these very terms, if it is an approval that nothing has outdated."""
    wanted = _terms(State(start))
    listed = [each for each in _same_target(place, start) if each.outcome not in ("failed", "interrupted")]
    run = next((run for run in earlier_runs(place, listed) if _terms(run.state) == wanted), None)
    if run is None or not approval_holds(run):
        return None
    return run if not run.state.on_code or not Snapshot(place.repo, start).differs_from(run.state.files) else None


def approval_holds(run: Run) -> bool:
    """Whether the run ended approved, and the files that the plan and its reviewers cite are as they were."""
    state = run.state
    cited = {path: found for path, found in state.cited.items() if path not in state.texts}
    return bool(state.stopped and state.stopped.outcome == "approved") and digests(run.repo, cited) == cited


def carry_over(place: Place, start: Started) -> None:
    """Open a new run's books with the open findings, rulings and dismissals of the last run on the same plan."""
    run = next(earlier_runs(place, _same_target(place, start)), None) if start.mode == "plan" else None
    if run is None:
        return
    state = run.state
    kept = [finding for finding in state.findings.values() if _carries(finding, state)]
    for finding in kept:
        history = [entry.model_copy(update={"round": 0}) for entry in finding.history]
        gating = finding.severity in start.options.gates
        start.changes.append(Change(finding=finding.model_copy(update={"history": history, "gating": gating})))
    answered = [each for each in state.questions.values() if each.answer and each.asked_by != BASELINE]
    start.questions = [question.model_copy(update={"round": 0}) for question in answered]
    if kept:
        start.notes.append(f"Carried over from run {run.folder.name}: {', '.join(finding.id for finding in kept)}.")


def approved_plan_for(place: Place, changed: Sequence[str]) -> list[Path]:
    """The files of the newest plan that is approved as it stands and promises one of the changed files."""
    listed = [each for each in place.runs() if each.mode == "plan" and each.outcome == "approved"]
    for run in earlier_runs(place, listed):
        paths = [place.root / name for name in run.state.texts]
        touched = {fact.path for fact in run.state.facts if fact.intent in ("create", "modify", "delete")} & set(
            changed
        )
        if touched and all(path.is_file() for path in paths) and record_of(run).result.exit_code == 0:
            return paths
    return []


def _same_target(place: Place, start: Started) -> list[Listed]:
    return [each for each in place.runs() if (each.mode, each.targets) == (start.mode, start.targets)]


def _terms(state: State) -> object:
    """All that an approval is bound to, but for the files."""
    texts = [document.fingerprint for document in documents_of(state.texts.items())]
    options = state.options.model_dump(exclude=_NO_BEARING)
    return texts, options, state.planner, state.reviewers, state.panel.lenses, state.start.base


def _carries(finding: Finding, state: State) -> bool:
    if finding.status == "dismissed" or (finding.fact and finding.status == "withdrawn"):
        return True
    if CHECKER in finding.lenses or state.verdict:  # the checker finds its own again
        return False
    return finding.status == "open" or ruling_on(finding) is not None
