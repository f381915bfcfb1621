"""Stop, ask, resume: takes a run to its end for `review`, `plan` and `resume`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from planproof.api import managing, reviewing
from planproof.cli import INTERRUPTED
from planproof.cli.asking import confirm, pick
from planproof.cli.moments import consult
from planproof.cli.options import given
from planproof.cli.progress import watching
from planproof.cli.results import record_of, show_result
from planproof.cli.screen import can_ask, emit, look, say
from planproof.errors import PlanproofError
from planproof.render.terminal import render_diff
from planproof.review.model import Edit
from planproof.review.result import Result

PASSED = ("approved", "checked", "accepted")
FINISHED = (*PASSED, "revise", "unverified")


class Driver:
    def __init__(self, *, format: str, background: bool, no_input: bool, quiet: bool, **flags: Any) -> None:
        self.format, self.background, self.quiet = format, background, quiet
        self.interactive = not (background or no_input) and can_ask()
        self.place = {key: flags.pop(key) for key in ("repo", "state_dir")}
        self.flags = given(flags)

    def start(self, function: Callable[..., Result]) -> Result:
        """Call the library's `review`, `plan` or `resume` with the command's flags."""
        return self._watch(partial(function, background=self.background, **self.flags))

    def finish(self, result: Result) -> NoReturn:
        """Ask what the run needs to know, then print its result and exit. A question left open leaves it paused."""
        interrupted = False
        try:
            while self.interactive and (reply := consult(result)) is not None:
                result = self._resume(result, reply)
            if self.interactive and result.unapplied and result.outcome in FINISHED:
                result = self._offer_revision(result)
        except (EOFError, KeyboardInterrupt) as stop:
            interrupted = isinstance(stop, KeyboardInterrupt)
        if sys.stdout.isatty() and not self.quiet:
            say()
        if result.outcome == "running" and self.format == "text":
            say(result.run, stream=sys.stdout)
            say(f"Started in the background. Follow it with: planproof status {result.run} --wait")
        else:
            show_result(result, self.format, self.place)
        sys.exit(INTERRUPTED if interrupted else result.exit_code)

    def _watch(self, function: Callable[..., Result]) -> Result:
        with watching(quiet=self.quiet) as listener:
            return function(on_event=listener, **self.place)

    def _resume(self, result: Result, reply: dict[str, Any]) -> Result:
        try:
            return self._watch(partial(reviewing.resume, result.run, **reply))
        except PlanproofError as error:  # such as an agent that cannot do what the run needs: ask again
            say(str(error), style="red")
            return result

    def _offer_revision(self, result: Result) -> Result:
        record = record_of(result, self.place)
        if record.write is not None:
            return result
        say()
        emit(render_diff(record, **look(sys.stderr)), sys.stderr)
        say()
        say(_standing(result), style="bold")
        answer = _ask_to_write(len(result.edits), passed=result.outcome in PASSED)
        only = _pick_edits(result.edits) if answer == "edit by edit" else None
        if answer == "none" or only == []:
            return result
        try:
            managing.apply(result.run, only=only, **self.place)
        except PlanproofError as error:  # the result must still be shown, and it says what to do now
            say(str(error), style="red")
        return managing.status(result.run, **self.place)  # the exit code is the review's, not the write's


def _standing(result: Result) -> str:
    names = ", ".join(dict.fromkeys(edit.path for edit in result.edits)) or ", ".join(result.targets)
    standing = {
        "approved": "is approved",
        "checked": "passes the checker",
        "accepted": "is the one you accepted",
        "revise": "still has open findings",
        "unverified": "is not verified",
    }
    return f"This revision of {names} {standing[result.outcome]}."


def _ask_to_write(edits: int, *, passed: bool) -> str:
    if edits < 2:
        return "all" if confirm("Write it?", default="yes" if passed else "no") else "none"
    question = f"Write its {edits} edits: all, none, or edit by edit?"
    default = "all" if passed else "none"
    return pick(question, ["all", "none", "edit by edit"], default=default, synonyms={"yes": "all"})


def _pick_edits(edits: list[Edit]) -> list[int] | None:
    """The numbers of the edits to write; None for all of them."""
    kept = []
    for position, edit in enumerate(edits, 1):
        say()
        emit(render_diff(edit, **look(sys.stderr)), sys.stderr)
        if confirm(f"Keep this edit, {position} of {len(edits)}?", default="yes"):
            kept.append(edit.number)
    return None if len(kept) == len(edits) else kept
