"""Running the loop for a caller that blocks: signals, cancellation, the background, and what is told beforehand."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import anyio

from planproof.agents import billing, get_agent
from planproof.agents.process import MARKER
from planproof.api.place import Place
from planproof.api.records import record_of
from planproof.api.views import preparing, publish
from planproof.api.writing import write_if_due
from planproof.errors import PlanproofError
from planproof.files import cannot_write
from planproof.render.privacy import short_agent
from planproof.review import loop
from planproof.review.panel import seats
from planproof.review.progress import Announced
from planproof.review.result import Result
from planproof.review.rules import call_range
from planproof.review.run import Run
from planproof.review.wording import counted

_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


def refuse_to_nest() -> None:
    if os.environ.get(MARKER):
        raise PlanproofError(f"an agent that planproof started may not start a review. Unset {MARKER} if you are none.")


def require_fixable(on_code: bool, flags: Mapping[str, object], test_cmd: str | None, root: Path) -> None:
    """A mistyped test command must not reach a paid planner as a failing test."""
    if not on_code and (flags.get("fix") or flags.get("test_cmd")):
        raise PlanproofError("--fix and --test-cmd are for code. Use --write to write a plan's revision.")
    if not (on_code and test_cmd):
        return
    try:
        program = shlex.split(test_cmd)[0]
    except (ValueError, IndexError) as error:
        raise PlanproofError(f"--test-cmd cannot be split into words: {error}. Check its quotes.") from None
    if not shutil.which(root / program if os.sep in program else program):
        raise PlanproofError(f"--test-cmd starts {program!r}, which is no program here. For a shell line, use sh -c.")


def drive(run: Run, cancel: threading.Event | None) -> None:
    """Take the run as far as it goes. A signal or `cancel` ends its agents and leaves it resumable."""
    cancel = cancel or threading.Event()
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in _SIGNALS:
                if (earlier := signal.getsignal(number)) not in (signal.SIG_IGN, None):
                    stack.callback(signal.signal, number, earlier)
                    signal.signal(number, lambda *_: cancel.set())
        stack.enter_context(preparing())
        # A thread of its own, so that a caller with a running event loop can call too.
        stack.enter_context(ThreadPoolExecutor(1)).submit(anyio.run, _until_cancelled, run, cancel).result()


async def _until_cancelled(run: Run, cancel: threading.Event) -> None:
    errors: list[Exception] = []

    async def watch() -> None:
        while not cancel.is_set():  # it is set from other threads, and from signal handlers
            await anyio.sleep(0.03)
        group.cancel_scope.cancel()

    async with anyio.create_task_group() as group:
        group.start_soon(watch)
        try:
            await loop.drive(run)
        except Exception as error:  # raised below, as itself and not in a group
            errors.append(error)
        group.cancel_scope.cancel()
    if errors:
        raise errors[0]


def settle(run: Run, place: Place) -> Result:
    """Write what a stopped run owes the user, and return its result."""
    try:
        write_if_due(run)
    except PlanproofError as error:
        publish(run, place.where)
        raise PlanproofError(f"{error} The revision is kept; `planproof apply {run.folder.name}` writes it.") from error
    return publish(run, place.where)


def announce(run: Run) -> None:
    state = run.state
    targets = state.start.targets
    shown = ", ".join(targets[:3]) + (f" and {len(targets) - 3} more" if len(targets) > 3 else "")
    lines = [f"Target: {shown} (mode {state.start.mode}, preset {state.options.preset})"]
    if state.planner:
        specs = dict.fromkeys([state.planner, *state.reviewers])
        names = {spec: f"{short_agent(spec)} ({billing(get_agent(spec))})" for spec in specs}
        split = f"Planner: {names[state.planner]}; reviewer: {', '.join(names[spec] for spec in state.reviewers)}"
        lines.append(f"Agent: {names[state.planner]}" if len(specs) == 1 else split)
        risky, drafting = bool(state.panel.high_risk), bool(state.start.request)
        lenses = max(len(seats(state)), len(state.options.high_risk_lenses) if drafting else 0)
        edits = state.options.fix or not state.on_code
        most = call_range(state.options, lenses, high_risk=risky or drafting, drafting=drafting, edits=edits)[1]
        most = min(most, state.options.max_calls or most)
        lenses_named = ", ".join(lens.name for lens in state.panel.lenses)
        lines.append(f"Lenses: {lenses_named}; at most {counted(most, 'call')}, and one more for each reply sent back")
        lines += [f"High risk: {state.panel.high_risk}"] if risky else []
    elif not state.stopped:
        lines.append("Agent: none is installed and logged in, so the built-in checker is the whole review")
    run.tell(Announced(run.folder.name, (*lines, *state.panel.notes, *state.notes)))


def detach(place: Place, name: str, *flags: str) -> Result:
    """Hand the run to a process of its own, and return once that holds it."""
    log = place.store.folder(name).path / "background.log"
    where = ["--repo", str(place.root), "--state-dir", str(place.store.path)]
    try:
        with log.open("ab") as output:
            child = subprocess.Popen(
                [sys.executable, "-P", "-m", "planproof", "resume", name, *where, *flags],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
    except OSError as error:
        raise cannot_write(log, error) from error
    threading.Thread(target=child.wait, daemon=True).start()
    while child.poll() is None and not place.store.folder(name).is_held():
        time.sleep(0.05)
    result = record_of(place.open(name), running=True, where=place.where).result
    return result.model_copy(update={"exit_code": 0})
