"""Taking a stopped run further, with whatever the user has to say to it."""

import threading
import time
from collections.abc import Callable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from planproof.api.casting import Cast, cast_for, confirmed
from planproof.api.driving import detach, drive, refuse_to_nest, require_fixable, settle
from planproof.api.place import Listed, PathLike, Place
from planproof.api.records import holds, is_finished, was_edited
from planproof.api.views import publish
from planproof.document import read_source
from planproof.errors import PlanproofError
from planproof.review import loop
from planproof.review.code import Snapshot
from planproof.review.events import Change, PlanFile, Resumed, Stopped
from planproof.review.ledger import is_deadlocked
from planproof.review.model import USER
from planproof.review.progress import Announced, Listener, PhaseEnded
from planproof.review.result import Result
from planproof.review.rules import Step, next_step
from planproof.review.run import Run
from planproof.review.state import BASELINE, State
from planproof.review.steps import baseline

CHANGEABLE = frozenset({
    "agent", "plan_with", "review_with", "timeout", "effort", "max_cost", "max_calls", "jobs", "write", "respawn",
    "baseline", "rescan", "allow_run", "allow_web", "mcp_config", "state_dir", "fix", "test_cmd",
})  # fmt: skip
_SIDES = ("planner", "reviewer")
_ENDED = ("approved", "checked", "accepted", "abandoned")


def resume(
    run: str | int | None = None,
    *,
    repo: PathLike = None,
    answers: Mapping[str, str] | None = None,
    rulings: Mapping[str, str] | None = None,
    more_rounds: int = 0,
    accept: bool = False,
    abandon: bool = False,
    note: str | None = None,
    self_reviewed: bool = False,
    wait: bool = False,
    background: bool = False,
    on_event: Listener | None = None,
    cancel: threading.Event | None = None,
    **settings: Any,
) -> Result:
    """Go on with a run, paying for no finished call again. It keeps its flags, but for those given here.

    An answer is free text or an option's number. A ruling is `planner`, `reviewer`, or what the plan must say.
    """
    refuse_to_nest()
    if fixed := sorted(key for key, value in settings.items() if key not in CHANGEABLE and value not in (None, ())):
        raise PlanproofError(f"{fixed[0]} cannot change once a run has begun. Start a new review with it.")
    if (accept and abandon) or more_rounds < 0:
        raise PlanproofError("give either --accept or --abandon, and no negative --more-rounds.")
    place = Place(repo, settings)
    for_code = settings.get("fix") or settings.get("test_cmd")
    runs = [each for each in place.runs() if not (for_code and each.mode == "plan")]
    name = place.find(run, _can_go_on(runs, answers or {}, rulings or {}))
    with place.holding(name) as held:
        held.listener = on_event
        state = held.state
        said = Resumed(
            options=_new_options(place, state),
            more_rounds=more_rounds or 0,
            verdict="accepted" if accept else "abandoned" if abandon else None,
            note=note,
            self_reviewed=self_reviewed,
            changes=_rule(held, rulings or {}, more_rounds),
        )
        said.answers = _answers(state, answers or {}, said.options)
        _refuse_what_cannot_help(held, said)
        if wait and not background and not _wait_for_limit(held, cancel):
            return publish(held, place.where)
        if not _hear(held, said):
            return publish(held, place.where)
        _announce(held, named=run is not None)
        if not background:
            drive(held, cancel)
            while (
                wait and state.stopped and (state.stopped.retry_at or 0) > time.time() and _wait_for_limit(held, cancel)
            ):
                held.record(Resumed(retry=True))
                drive(held, cancel)
            return settle(held, place)
    return detach(place, name, *(["--wait"] if wait else []))


def _can_go_on(runs: list[Listed], answers: Mapping[str, str], rulings: Mapping[str, str]) -> Callable[[Listed], bool]:
    """A run that a later one on the same target has taken the place of is resumed only by name."""
    newest = {(run.mode, *sorted(run.targets)): run.run for run in reversed(runs)}.values()
    return lambda run: (
        run.run in newest
        and run.outcome not in (*_ENDED, "running")
        and (not answers or run.outcome == "needs_input")
        and (not rulings or (bool(run.open) and {key.upper() for key in rulings} <= set(run.findings)))
    )


def _announce(run: Run, *, named: bool) -> None:
    """What the user should know before more is spent."""
    state = run.state
    lines = [] if named else [f"Resuming {run.folder.name}: {state.start.title}"]
    if edited := [plan.name for plan in state.plans if not state.on_code and was_edited(run, plan)]:
        lines.append(
            f"{', '.join(edited)} has changed since the run began. The run goes on with its own text, "
            "and will not write over yours; `planproof review` starts from yours."
        )
    if lines and isinstance(next_step(state), Step):
        run.tell(Announced(run.folder.name, tuple(lines)))


def _refuse_what_cannot_help(run: Run, said: Resumed) -> None:
    state, name = run.state, run.folder.name
    goes_on = said.changes or said.answers or said.more_rounds or said.note
    if state.verdict and (goes_on or said.verdict not in (None, state.verdict)):
        raise PlanproofError(f"run {name} was {state.verdict}, and has ended. Review again.")
    if said.verdict == "accepted" and state.start.request and not state.plans:
        raise PlanproofError(f"run {name} has drafted no plan to accept. Resume it, or use --abandon.")
    if goes_on and is_finished(state) and not state.on_code and any(was_edited(run, plan) for plan in state.plans):
        raise PlanproofError(f"the plan has changed since run {name}. Review it again: the open findings carry over.")


def _new_options(place: Place, state: State) -> dict[str, Any]:
    """Only flags change a run: a settings file that was edited meanwhile does not."""
    settings = place.settings
    values = {key: value for key, value in settings.values.items() if settings.source(key).startswith("--")}
    values.pop("state_dir", None)
    if "mcp_config" in values:
        values["mcp_config"] = str(place.path_setting("mcp_config") or Path())
    state.options.changed(values)  # raises on a bad value
    require_fixable(state.on_code, values, values.get("test_cmd"), place.root)
    return values


def _hear(run: Run, said: Resumed) -> bool:
    """Put what the user said in the journal. False: the run cannot have the agents that it needs."""
    state, stopped = run.state, run.state.stopped
    waiting = stopped and stopped.outcome == "waiting"
    if state.on_code and not (state.pending or said.verdict or state.verdict or waiting):
        said.code_changed = state.checked and bool(Snapshot.of(run).changed_since(state.files))
        said.plans = _plans_if_edited(run)
    cast = _recast(state, said.options) if not (said.verdict or state.verdict) else Cast()
    said.planner = cast.planner if cast.planner != state.planner else None
    said.reviewers = cast.reviewers if cast.reviewers != state.reviewers else None
    paused = bool(stopped and stopped.outcome in ("failed", "waiting"))
    if said.model_dump(exclude={"at"}, exclude_defaults=True) or paused or (stopped and state.lost) or state.drifted:
        said.retry = True
        run.record(said)
    if cast.failure and (isinstance(next_step(state), Step) or not state.round):
        loop.stop(run, Stopped(outcome="failed", stop="error", detail=cast.failure, failed_role=cast.failed_role))
        return False
    return True


def _plans_if_edited(run: Run) -> list[PlanFile]:
    """Code that strayed from its plan may be answered by editing the plan."""
    if all(holds(run, plan) for plan in run.state.plans):
        return []
    try:
        sources = {plan.name: read_source(run.repo.root / plan.name) for plan in run.state.plans}
    except PlanproofError:  # a finished plan is often moved away
        return []
    return [PlanFile(name=name, text=source.text, data=source.data) for name, source in sources.items()]


def _recast(state: State, new: Mapping[str, Any]) -> Cast:
    options = state.options.changed(new)
    if not state.reviewers:
        fixing = state.on_code and options.fix
        wanted = fixing or {"agent", "review_with"} & set(new)
        ended = state.stopped and state.stopped.outcome != "failed" and not wanted
        return Cast() if ended else cast_for(options, needs_model=state.start.needs_model or fixing)
    reviewers = new.get("review_with") or ([new["agent"]] if "agent" in new else state.reviewers)
    return confirmed(Cast(new.get("plan_with") or new.get("agent") or state.planner, reviewers), options)


def _answers(state: State, given: Mapping[str, str], options: Mapping[str, Any]) -> dict[str, str]:
    waiting = {question.id: question for question in state.unanswered}
    answers = {}
    for key, answer in given.items():
        if (question := waiting.get(key.upper())) is None:
            remedy = f"These do: {', '.join(waiting)}." if waiting else "None does."
            raise PlanproofError(f"no question {key} waits for an answer. {remedy}")
        if not (text := str(answer).strip()):
            raise PlanproofError(f"the answer to {key} is empty. Give text, or an option's number.")
        if text.isdecimal() and 1 <= int(text) <= len(question.options):
            text = question.options[int(text) - 1]
        answers[question.id] = baseline.read_choice(text, question.options) if question.asked_by == BASELINE else text
    for question in waiting.values():
        if question.asked_by == BASELINE and (options.get("rescan") or "baseline" in options):
            answers.setdefault(question.id, baseline.LIGHT if options.get("baseline") is False else baseline.SCAN)
    return answers


def _rule(run: Run, rulings: Mapping[str, str], more_rounds: int) -> list[Change]:
    ledger = run.ledger()
    for key, ruling in rulings.items():
        finding = ledger.findings.get(key.upper())
        if finding is None or finding.status != "open":
            still_open = ", ".join(each.id for each in run.state.open) or "none"
            raise PlanproofError(f"{key} is no open finding of this run. The open ones: {still_open}.")
        if not (text := ruling.strip()):
            raise PlanproofError(f"the ruling on {key} is empty. Give planner, reviewer, or what the plan must say.")
        if (side := get_close_matches(text.lower(), _SIDES, 1, 0.75)) and text.lower() not in _SIDES:
            raise PlanproofError(f"{text!r} would bind the planner word for word. Did you mean {key}={side[0]}?")
        if text.lower() == "planner":
            ledger.enter(finding, USER, "dismissed", "The planner is right.", status="dismissed")
        else:
            order = f"The reviewer is right. {finding.change}" if text.lower() == "reviewer" else text
            ledger.enter(finding, USER, "ruled", order)
    for finding in filter(is_deadlocked, ledger.open() if more_rounds else []):
        ledger.enter(finding, USER, "extended", "The two sides get more rounds to settle it.")
    return ledger.changes


def _wait_for_limit(run: Run, cancel: threading.Event | None) -> bool:
    """Sleep until a usage limit has ended. False: the wait was cancelled."""
    stopped = run.state.stopped
    seconds = (stopped.retry_at or 0) - time.time() if stopped else 0
    if seconds <= 0:
        return True
    run.tell(PhaseEnded(f"Waiting {seconds / 60:.0f} min for the usage limit to end"))
    return not (cancel or threading.Event()).wait(seconds + 1)
