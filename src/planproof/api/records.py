"""From a run's state and the user's files to its result."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from planproof.api.place import Listed, timestamp
from planproof.document import read_source
from planproof.errors import PlanproofError
from planproof.files import read_if_there
from planproof.repo.base import as_text
from planproof.review.code import Snapshot
from planproof.review.consensus import consensus
from planproof.review.disputes import dispute_of
from planproof.review.events import PlanFile
from planproof.review.model import Call, Task, Usage
from planproof.review.panel import seats
from planproof.review.result import FileVersions, Outcome, Record, Result
from planproof.review.run import Run, document_of
from planproof.review.state import State
from planproof.review.wording import counted, next_commands, outcome_in_words

EXIT_CODES: dict[Outcome, int] = {
    "approved": 0,
    "checked": 0,
    "accepted": 0,
    "abandoned": 1,
    "revise": 1,
    "unverified": 1,
    "failed": 3,
    "needs_input": 4,
    "waiting": 5,
    "running": 5,
    "interrupted": 130,
}


def is_finished(state: State) -> bool:
    """Whether the run has come to an end at which its revision may be written, as against a failure or a pause."""
    ends = ("approved", "checked", "accepted", "revise", "unverified")
    return bool(
        state.stopped and state.stopped.outcome in ends and state.stopped.stop not in ("budget", "conversation_lost")
    )


def has_file(state: State, plan: PlanFile) -> bool:
    """Whether the plan has a place of its own, as one from standard input has not."""
    return plan.data is not None or bool(state.start.request)


def as_left(state: State, plan: PlanFile) -> bytes | None:
    """The bytes of the user's file, as far as the run knows."""
    return next((write.after for write in reversed(state.writes) if write.name == plan.name), plan.data)


def was_edited(run: Run, plan: PlanFile) -> bool:
    return has_file(run.state, plan) and read_if_there(run.repo.root / plan.name) != as_left(run.state, plan)


def final_name(state: State, name: str) -> str:
    """Where the run keeps its copy of a plan."""
    return f"final/{copy_name(state, name)}"


def copy_name(state: State, name: str) -> str:
    names = [Path(plan.name).name for plan in state.plans]
    return Path(name).name if len(set(names)) == len(names) else name.strip("/").replace("/", "-")


def record_of(run: Run, *, running: bool = False, where: Sequence[str] = (), written: bool = False) -> Record:
    """`written` takes the revision as written, for the views that are written along with it."""
    state = run.state
    trusted = run.trusted
    behind = [] if written or not trusted or state.on_code else [plan for plan in state.plans if not holds(run, plan)]
    result = _result(run, running, list(where))
    result.written = (written or bool(state.writes)) and not behind
    if behind and not running:
        _tell_of_files(run, result, behind, list(where))
    if trusted and state.on_code and result.outcome == "approved" and Snapshot.of(run).changed_since(state.files):
        result.message += " The code has changed since."
        result.exit_code, result.next = 1, [shlex.join(["planproof", "resume", result.run, *where])]
    if result.written and not (written or running):
        result.message += _what_was_written(state)
    if not trusted:
        result.notes.append("This run was not made here. It can be read, and approves nothing.")
        result.exit_code, result.next = result.exit_code or 1, []
    return Record(
        result=result,
        title=state.start.title,
        closing=state.options.closing,
        files=_versions(state),
        claims=[*state.facts, *state.verified],
        phases=state.phases,
        calls=state.calls,
        drafts=state.drafts,
        request=state.start.request,
        changes=state.files,
        requirements=state.options.require,
        write=state.options.write,
        hidden_paths=[str(run.repo.root), str(run.folder.path), str(Path.home())],
    )


def summary_of(run: Run, record: Record) -> Listed:
    shared = record.result.model_dump(include=set(Listed.model_fields) - {"findings"})
    shared["unapplied"] |= bool(run.state.edits and not run.state.on_code and not run.state.writes)
    return Listed(
        **shared,
        title=record.title,
        open=len(run.state.gating),
        journal_size=run.folder.journal.path.stat().st_size,
        started=run.state.start.at,
        findings=list(run.state.findings),
        can_undo=bool(run.state.writes or run.state.pending),
        texts="" if run.state.partial else " ".join(f"{each.name}:{each.fingerprint}" for each in run.documents),
        touched=run.state.updated,
    )


def _result(run: Run, running: bool, where: list[str]) -> Result:
    state = run.state
    stopped = None if running else state.stopped
    outcome: Outcome = stopped.outcome if stopped else "running" if running else "interrupted"
    disputed = stopped and stopped.stop in ("deadlock", "stalled", "round_cap") and outcome != "unverified"
    return Result(
        run=run.folder.name,
        mode=state.start.mode,
        preset=state.options.preset,
        outcome=outcome,
        stop=stopped.stop if stopped else None,
        message=outcome_in_words(state, outcome),
        next=next_commands(state, outcome, run.folder.name, where),
        exit_code=EXIT_CODES[outcome],
        rounds=state.round,
        written=False,
        independent=state.independent,
        targets=[plan.name for plan in state.plans] if state.start.request else state.start.targets,
        goal=state.goal,
        lenses=[lens.name for lens in state.panel.lenses] if state.reviewers else [],
        planner=state.planner,
        reviewers=state.reviewers,
        high_risk=state.panel.high_risk,
        findings=list(state.findings.values()),
        questions=state.unanswered,
        answered=[question for question in state.questions.values() if question.answer is not None],
        disputes=[dispute_of(finding) for finding in state.gating] if disputed and state.reviewers else [],
        tasks=[_reachable_task(run, task) for task in stopped.tasks] if stopped else [],
        edits=state.edits,
        steps=state.steps,
        sections=consensus(state, run.documents),
        not_checked=_not_checked(state),
        notes=[*state.panel.notes, *state.notes, *_uncounted(state)],
        usage=_usage(state.calls),
        retry_at=stopped.retry_at if stopped else None,
        failed_role=stopped.failed_role if stopped else None,
        folder=_reachable(run, run.shown()),
        report=_reachable(run, run.shown("report.html")),
        final_plans=[_reachable(run, run.shown(final_name(state, name))) for name in state.texts],
        created=timestamp(state.start.at),
        updated=timestamp(state.updated),
    )


def _reachable(run: Run, path: str) -> str:
    """A path that is right both from the working directory and from the repository's root."""
    return path if Path.cwd().resolve() == run.repo.root else str(run.repo.root / path)


def _reachable_task(run: Run, task: Task) -> Task:
    return task.model_copy(update={key: _reachable(run, getattr(task, key)) for key in ("prompt_file", "reply_file")})


def holds(run: Run, plan: PlanFile) -> bool:
    """Whether the user has the text that the run ended on."""
    try:
        text = read_source(run.repo.root / plan.name).text if has_file(run.state, plan) else plan.text
    except PlanproofError:
        return False
    return document_of(text, plan.name).fingerprint == document_of(run.state.texts[plan.name], plan.name).fingerprint


def _tell_of_files(run: Run, result: Result, behind: list[PlanFile], where: list[str]) -> None:
    """Exit 0 needs the user's file to hold the text that passed."""
    state, passed = run.state, result.exit_code == 0
    result.exit_code = result.exit_code or 1
    kept = ", ".join(run.shown(final_name(state, plan.name)) for plan in behind)
    plans = (os.path.relpath(run.repo.root / name) for name in state.texts)
    review_again = shlex.join(["planproof", "review", *plans, *where])
    if not all(has_file(state, plan) for plan in behind):
        result.message += f" The revised plan is in {kept}."
    elif any(was_edited(run, plan) for plan in behind):
        names = ", ".join(plan.name for plan in behind)
        result.message += f" {names} has changed since, and is left alone; this run's text is in {kept}."
        result.next = [review_again] if is_finished(state) else result.next
    elif state.partial:
        result.message += " Only some of the edits were written, so the file does not hold the text that was reviewed."
        result.next = [review_again]
    elif is_finished(state):
        result.unapplied = True
        result.message += " The revision is not in your file yet: `planproof apply` writes it."
        result.next.insert(0 if passed else len(result.next), shlex.join(["planproof", "apply", result.run, *where]))


def _what_was_written(state: State) -> str:
    names = list(dict.fromkeys(write.name for write in state.writes))
    shown = ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
    return f" Wrote {shown}; `planproof undo` takes that back."


def _versions(state: State) -> list[FileVersions]:
    files = {
        plan.name: FileVersions(name=plan.name, original=plan.text, final=state.texts[plan.name])
        for plan in state.plans
    }
    for write in state.writes if state.on_code else []:
        first = files.setdefault(
            write.name, FileVersions(name=write.name, original=as_text(write.before) or "", final="", is_plan=False)
        )
        first.final = as_text(write.after) or ""
    return list(files.values())


def _not_checked(state: State) -> list[str]:
    lines = [f"The lens {seat} was lost: {why}" for seat, why in state.lost.items()]
    for seat in seats(state) if state.lost else []:
        if seat.id in state.lost and seat.part:
            unread = ", ".join(file.path for file in state.files if file.part == seat.part)
            lines.append(f"Not read through the lens {seat.lens.name}: {unread}")
    for why in ("too large", "binary", "generated"):
        if paths := [file.path for file in state.files if file.skipped == why]:
            lines.append(f"Not read ({why}): {', '.join(paths)}")
    if state.round and (unmarked := [step.title for step in state.steps if step.status == "unverified"]):
        lines.append(f"No reviewer has shown these steps to be done: {'; '.join(unmarked)}")
    if unsettled := len({fact.text for fact in state.facts if fact.verdict == "unverifiable"}):
        lines.append(f"{counted(unsettled, 'claim')} that the checker could not settle; `check --verbose` lists them.")
    if not state.reviewers and state.checked:
        lines.append(f"The {'code' if state.on_code else 'design'} itself: no model took part.")
    if not state.independent:
        lines.append("The review was not independent: the host answered the reviewers' tasks itself.")
    return lines


def _uncounted(state: State) -> list[str]:
    calls = sum(call.usage.cost_usd is None for call in state.calls)
    if state.options.max_cost is None or not calls:
        return []
    return [f"--max-cost did not count {counted(calls, 'call')} of unknown cost. --max-calls counts every call."]


def _usage(calls: Sequence[Call]) -> Usage:
    totals = {}
    for key in ("input_tokens", "cached_tokens", "output_tokens", "cost_usd"):
        values = [getattr(call.usage, key) for call in calls]
        totals[key] = None if None in values else round(sum(values), 6)
    seconds = reach = 0.0
    for call in sorted(calls, key=lambda call: call.started):
        seconds += max(call.started + call.seconds - max(call.started, reach), 0)
        reach = max(reach, call.started + call.seconds)
    return Usage(calls=len(calls), seconds=round(seconds, 3), **totals)
