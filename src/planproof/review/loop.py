"""The one loop: ask the rules what comes next, take that step, and put its event in the journal."""

from collections.abc import Awaitable, Callable

import anyio.lowlevel

from planproof.review.calls import Pause
from planproof.review.code import Snapshot
from planproof.review.events import Drifted, Event, Stopped
from planproof.review.progress import PhaseEnded
from planproof.review.rules import Step, next_step
from planproof.review.run import Run
from planproof.review.steps import baseline, challenge, check, draft, edit_code, review, revise
from planproof.review.wording import progress_line

STEPS: dict[Step, Callable[[Run], Awaitable[Event]]] = {
    Step.BASELINE: baseline.baseline,
    Step.CLARIFY: draft.clarify,
    Step.DRAFT: draft.draft,
    Step.JUDGE: draft.judge,
    Step.CHECK: check.check,
    Step.CORRECT: check.correct,
    Step.REVIEW: review.review,
    Step.RETRY: review.retry,
    Step.FRESH: review.fresh,
    Step.CHALLENGE: challenge.challenge,
    Step.REVISE: revise.revise,
    Step.DECIDE: revise.decide,
    Step.WRITE_CODE: edit_code.write_code,
}


async def drive(run: Run) -> None:
    """Go on until the run stops, for good or for now."""
    while isinstance(step := upcoming(run), Step):
        await anyio.lowlevel.checkpoint()
        try:
            event = await STEPS[step](run)
        except Pause as pause:
            return stop(run, pause.stopped)
        run.record(event)
        if line := progress_line(run.state, event):
            run.tell(PhaseEnded(line))
    return conclude(run, step)


def upcoming(run: Run) -> Step | Stopped:
    """What the rules say comes next, once it is sure that an approval would be of the repository as it is now."""
    step = next_step(run.state)
    if isinstance(step, Stopped) and step.outcome == "approved" and (event := outdated(run)):
        run.record(event)
        return next_step(run.state)
    return step


def outdated(run: Run) -> Event | None:
    """The event that tells what has changed since the last check, if that bears on the verdict."""
    run.look_again()
    if run.state.on_code:
        changed = Snapshot.of(run).changed_since(run.state.files)
        return (
            Drifted(notes=[f"Changed since a reviewer saw the code: {', '.join(changed[:10])}."]) if changed else None
        )
    checked = check.check_plan(run)
    return checked if checked.changes else None


def conclude(run: Run, stopped: Stopped) -> None:
    """End a run that has nothing left to do."""
    state = run.state
    if stopped.outcome != "needs_input" and not state.gating and not state.refused:
        ledger = run.ledger()
        ledger.record_minor()
        stopped.changes = ledger.changes
    stop(run, stopped)


def stop(run: Run, stopped: Stopped) -> None:
    earlier = run.state.stopped
    if not earlier or earlier.model_dump(exclude={"at", "changes"}) != stopped.model_dump(exclude={"at", "changes"}):
        run.record(stopped)
