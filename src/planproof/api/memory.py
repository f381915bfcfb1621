"""What earlier runs leave to a new one: an approval that still holds, or the books of the same plan."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rapidfuzz.distance import LCSseq

from planproof.api.place import Listed, Place
from planproof.api.records import record_of
from planproof.errors import PlanproofError
from planproof.review import loop
from planproof.review.code import digests
from planproof.review.events import Change, Started
from planproof.review.ledger import ruling_on
from planproof.review.model import CHECKER, Finding
from planproof.review.run import Run, document_of, documents_of
from planproof.review.state import BASELINE, State
from planproof.review.steps.check import FAILING_TESTS

_MOST_OPENED = 20
_LEAST_LIKENESS = 0.4  # the share of its words that a plan keeps, where its title or goal has changed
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
    """The run that approved this very text, or its own unwritten revision of it, if nothing has outdated that."""
    wanted = State(start)
    given = _fingerprints(wanted.texts)
    for run in earlier_runs(place, _same_target(place, start)):
        state = run.state
        ended_on_it = _fingerprints(state.texts) == given
        revised_it = not ended_on_it and _fingerprints({plan.name: plan.text for plan in state.plans}) == given
        can_be_written = revised_it and has_same_files(state, start) and not (state.writes or state.undone)
        if (ended_on_it or can_be_written) and _terms(state) == _terms(wanted) and approval_holds(run):
            return run if not loop.outdated(run) else None
        if revised_it or (ended_on_it and state.gating):  # a later word against it
            return None
    return None


def has_same_files(state: State, start: Started) -> bool:
    """Whether a run began on the very files that this one does."""
    return {plan.name: plan for plan in state.plans} == {plan.name: plan for plan in start.plans}


def approval_holds(run: Run) -> bool:
    """Whether the run ended approved, and the files that the plan and its reviewers cite are as they were."""
    state = run.state
    cited = {path: found for path, found in state.cited.items() if path not in state.texts}
    heard = {call.agent for call in state.calls if call.role == "review" and not call.error}
    approved = state.stopped and state.stopped.outcome == "approved" and heard == set(state.reviewers)
    return bool(approved) and digests(run.repo, cited) == cited


def carry_over(place: Place, start: Started) -> None:
    """Open a new run's books with the open findings, rulings and dismissals of the last run on the same plan."""
    run = next(earlier_runs(place, _same_target(place, start)), None)
    if run is None or not _is_same_plan(run.state, start):
        return
    state = run.state
    _carry(run, [finding for finding in _as_they_stand(state, start) if _carries(finding, state)], start)
    answered = [each for each in state.questions.values() if each.answer and each.asked_by != BASELINE]
    start.questions = [question.model_copy(update={"round": 0}) for question in answered]


def carry_dismissals(place: Place, start: Started) -> None:
    """What the user has overruled in a change to the code stays so while that change grows."""
    listed = [each for each in place.runs() if each.mode != "plan" and set(each.targets) & set(start.targets)]
    if (run := next(earlier_runs(place, listed), None)) and run.state.start.base == start.base:
        dismissed = [finding for finding in run.state.findings.values() if finding.status == "dismissed"]
        _carry(run, [finding for finding in dismissed if finding.fact != FAILING_TESTS], start)


def _is_same_plan(state: State, start: Started) -> bool:
    """Standard input, an agent's own file and a `PLAN.md` each hold one plan after another."""
    if any(plan.data is None or Path(plan.name).is_absolute() for plan in start.plans):
        return start.title == state.start.title
    texts = {plan.name: plan.text for plan in start.plans}
    pairs = [(old, document_of(texts[old.name], old.name)) for old in documents_of(state.texts.items())]
    return any(
        (old.title and (old.title, old.goal) == (new.title, new.goal))
        or LCSseq.normalized_similarity(old.view.split(), new.view.split()) >= _LEAST_LIKENESS
        for old, new in pairs
    )


def _carry(run: Run, kept: Sequence[Finding], start: Started) -> None:
    for finding in kept:
        history = [entry.model_copy(update={"round": 0}) for entry in finding.history]
        gating = finding.severity in start.options.gates
        start.changes.append(Change(finding=finding.model_copy(update={"history": history, "gating": gating})))
    if kept:
        start.notes.append(f"Carried over from run {run.folder.name}: {', '.join(finding.id for finding in kept)}.")


def approved_plan_for(place: Place, changed: Sequence[str]) -> State | None:
    """The run of the newest plan that is approved as it stands and promises one of the changed files."""
    listed = [each for each in place.runs() if each.mode == "plan" and each.outcome == "approved"]
    for run in earlier_runs(place, listed):
        promised = {fact.path for fact in run.state.facts if fact.intent in ("create", "modify", "delete")}
        is_there = all((place.root / name).is_file() for name in run.state.texts)
        if promised & set(changed) and is_there and record_of(run).result.exit_code == 0:
            return run.state
    return None


def _same_target(place: Place, start: Started) -> list[Listed]:
    """A plan may have gained a file since, and so may a change, by its own fixes."""
    return [
        each for each in place.runs() if each.mode == start.mode and set() < set(each.targets) <= set(start.targets)
    ]


def _fingerprints(texts: dict[str, str]) -> dict[str, str]:
    return {document.name: document.fingerprint for document in documents_of(texts.items())}


def _terms(state: State) -> object:
    """All that an approval is bound to, but for the text and the files."""
    options = state.options.model_dump(exclude=_NO_BEARING)
    return options, state.planner, state.reviewers, state.panel.lenses, state.start.base, {*state.start.whole_files}


def _as_they_stand(state: State, start: Started) -> Iterator[Finding]:
    """The findings, with those open again whose fix never reached the user's file."""
    documents = documents_of((plan.name, plan.text) for plan in start.plans)
    is_behind = not state.writes and _fingerprints(state.texts) != {each.name: each.fingerprint for each in documents}
    for finding in state.findings.values():
        fixes = [edit for edit in state.edits if finding.id in edit.fixes]
        is_missing = fixes and not any(each.locate(edit.new) for edit in fixes for each in documents if edit.new)
        if is_behind and is_missing and finding.gating and finding.status == "resolved":
            yield finding.model_copy(update={"status": "open", "history": finding.history[:1]})
        else:
            yield finding


def _carries(finding: Finding, state: State) -> bool:
    if finding.status == "dismissed" or (finding.fact and finding.status == "withdrawn"):
        return True
    if CHECKER in finding.lenses or state.verdict:  # the checker finds its own again
        return False
    return finding.status == "open" or ruling_on(finding) is not None
