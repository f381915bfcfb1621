"""A run in plain words: the line after each phase, the outcome, and what to do next."""

import shlex
from collections import Counter
from collections.abc import Iterable
from datetime import datetime

from planproof.review import events as on
from planproof.review.ledger import is_deadlocked
from planproof.review.model import PLANNER_ROLES, SEVERITIES
from planproof.review.result import Outcome
from planproof.review.rules import next_step, unread
from planproof.review.state import State

ADD_A_MODEL = (
    "To add a model, install and log in to Claude Code, Codex, Gemini CLI or opencode, or pass --agent; "
    "`planproof doctor` shows what is there."
)
_WHY_OPEN = {
    "round_cap": "no round is left",
    "stalled": "the revisions have stalled",
    "budget": "the budget is spent",
    "needs_fix": "mend the code, then resume",
}


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _tally(words: Iterable[str], order: Iterable[str] = ()) -> str:
    counts = Counter(words)
    return ", ".join(f"{counts[word]} {word}" for word in dict.fromkeys([*order, *counts]) if counts[word])


def progress_line(state: State, event: on.Event) -> str | None:
    line = _phase_line(state, event)
    following = next_step(state)
    needed = isinstance(following, on.Stopped) and following.outcome == "needs_input"
    return line and f"{line}{'; you are needed' if needed else ''}"


def _phase_line(state: State, event: on.Event) -> str | None:
    entries = [(change.finding, change.entry) for change in event.changes if change.entry]
    match event:
        case on.Baselined(markdown=str()):
            return "Baseline: ready"
        case on.Clarified():
            return f"Clarify: {counted(len(event.questions), 'question')}"
        case on.Drafted():
            drafts = (
                f"{each.leaning} " + ("lost" if each.error else f"({each.refuted} refuted)") for each in event.drafts
            )
            panel = f"; lenses: {', '.join(lens.name for lens in event.panel.lenses)}" if event.panel else ""
            return f"Draft: {', '.join(drafts)}{panel}"
        case on.Checked() if state.on_code:
            found = counted(sum(bool(finding.fact) for finding in state.open), "finding")
            return f"Round {state.round + 1}, checker: {counted(len(event.files), 'file')}, {found}"
        case on.Checked():
            verdicts = _tally((fact.verdict for fact in event.facts), ("confirmed", "planned", "refuted"))
            return f"Round {state.round + 1}, checker: {verdicts or 'no claims'}"
        case on.Reviewed():
            new = _tally((f.severity for f, entry in entries if entry.action == "raised"), SEVERITIES)
            updates = _tally(entry.action for _, entry in entries if entry.action not in ("raised", "seconded"))
            lost = ", ".join(seat for seat, review in event.reviews.items() if review.error)
            parts = [f"new: {new}" if new else "nothing new", updates, lost and f"lost: {lost}"]
            role = "fresh review" if event.kind == "fresh" else "review"
            return f"Round {state.round}, {role}: {'; '.join(filter(None, parts))}"
        case on.Challenged():
            return f"Round {state.round}, challenge: {_tally(entry.action for _, entry in entries) or 'no verdicts'}"
        case on.Revised():
            work = "code" if state.on_code else "plan"
            decisions = _tally(entry.action for _, entry in entries if entry.by == "planner")
            changed = f"{work} changed by {counted(len(event.edits), 'edit')}" if event.edits else f"{work} unchanged"
            parts = ["edits refused" if event.faults else decisions, changed]
            role = "planner" if state.reviewers else "corrections"
            return f"Round {max(state.round, 1)}, {role}: {'; '.join(filter(None, parts))}"
    return None


def outcome_in_words(state: State, outcome: Outcome) -> str:
    stopped = state.stopped or on.Stopped(outcome=outcome, stop=None)
    work = "code" if state.on_code else "plan"
    still_open = f"{counted(len(state.gating), 'finding')} still open"
    match outcome:
        case "approved":
            fixed = sum(finding.status == "resolved" for finding in state.findings.values())
            mended = f" {counted(fixed, 'finding')} mended." if fixed else ""
            return f"A reviewer saw this exact {work}, and nothing stands in its way.{mended}"
        case "checked":
            corrected = f" It made {counted(len(state.edits), 'correction')}." if state.edits else ""
            return f"No model took part: only the built-in checker ran, and no error is open.{corrected} {ADD_A_MODEL}"
        case "revise" if not state.reviewers:
            mend = " Mend the code, then resume." if stopped.stop == "needs_fix" else ""
            return f"No model took part: only the built-in checker ran, with {still_open}.{mend} {ADD_A_MODEL}"
        case "revise" if state.refused:
            return f"The planner's edits were refused twice, so the {work} stays as it was, with {still_open}."
        case "revise":
            why = _WHY_OPEN.get(stopped.stop or "", "resume to go on")
            return f"{still_open}; {why}. {stopped.detail}".strip()
        case "unverified":
            return f"{_why_unverified(state, stopped)} This is not an approval."
        case "needs_input" if stopped.stop == "deadlock":
            return "The planner and a reviewer cannot agree, so you decide."
        case "needs_input":
            return f"The run waits for your answer to {counted(len(state.unanswered), 'question')}."
        case "waiting":
            return f"The run waits for the host to answer {counted(len(stopped.tasks), 'task')}."
        case "failed":
            reset = (
                f" The limit ends at {datetime.fromtimestamp(stopped.retry_at):%Y-%m-%d %H:%M}."
                if stopped.retry_at
                else ""
            )
            return f"The review could not be finished, and there is no verdict. {stopped.detail}{reset}"
        case "accepted":
            unseen = " No reviewer has seen it like this." if state.unseen or not state.round else ""
            return f"You took the {work} as it is{f', with {still_open}' if state.gating else ''}.{unseen}"
        case "abandoned":
            return "You gave this run up."
        case "running":
            return "The run is under way."
        case "interrupted":
            return "The run stopped before its end. Nothing is lost."


def _why_unverified(state: State, stopped: on.Stopped) -> str:
    if stopped.stop == "conversation_lost":
        return f"The reviewer's conversation was lost, so nobody has confirmed the fixes. {stopped.detail}".strip()
    if stopped.stop == "changed":
        return "The code has changed since a reviewer saw it."
    if state.unseen:
        last = next((phase.edits for phase in reversed(state.phases) if phase.edits), [])
        edits = f"{counted(len(last), 'edit')} applied" if last else "The code was changed"
        return f"{edits}, not yet re-reviewed. {stopped.detail}".strip()
    unsupported = [f.id for f in state.findings.values() if f.status == "unsupported" and f.severity == "blocking"]
    reasons = [
        f"no answer came from {', '.join(state.lost)}" if state.lost else "",
        f"no true evidence backs {', '.join(unsupported)}, which would block" if unsupported else "",
        "some of the change was not read" if unread(state) else "",
    ]
    reason = "; ".join(filter(None, reasons)) or "the review was not completed"
    return f"Nothing gating is open, but {reason}. {stopped.detail}".strip()


def next_commands(state: State, outcome: Outcome, run: str, where: list[str]) -> list[str]:
    """`where` holds the flags that find the run from the user's working directory."""
    stop = state.stopped.stop if state.stopped else None
    ways: list[list[str]] = []
    if outcome == "running":
        return [shlex.join(["planproof", "status", run, "--wait", *where])]
    if outcome == "waiting" or stop in (None, "changed"):
        ways = [[]]
    elif stop == "question":
        ways = [
            [
                part
                for question in state.unanswered
                for part in ("--answer", f"{question.id}=1" if question.options else f"{question.id}=TEXT")
            ]
        ]
    elif stop == "deadlock":
        first = next(finding.id for finding in state.gating if is_deadlocked(finding))
        ways = [["--rule", f"{first}=reviewer"], ["--rule", f"{first}=planner"], ["--accept"], ["--abandon"]]
    elif stop == "budget":
        most = state.options.max_calls
        spent = most is not None and len(state.calls) >= most
        ways = [
            ["--max-calls", str(len(state.calls) + 10)]
            if spent
            else ["--max-cost", f"{2 * sum(call.usage.cost_usd or 0 for call in state.calls) + 1:.2f}"]
        ]
    elif outcome == "failed":
        ways = [["--wait"], []] if state.stopped and state.stopped.retry_at else [[], [_agent_flag(state), "SPEC"]]
    elif stop == "conversation_lost":
        ways = [["--respawn"]]
    elif stop == "needs_fix":
        ways = [["--note", "what you changed"], ["--fix"]] if state.reviewers else [[]]
    elif stop in ("round_cap", "stalled") and state.reviewers:
        ways = [["--more-rounds", "1"], ["--accept"]]
    elif stop == "incomplete":
        ways = [[]] if state.lost else [["--accept"]] if unread(state) else []
    commands = [["resume", run, *way] for way in ways]
    if stop == "incomplete":
        unsupported = [f.id for f in state.findings.values() if f.status == "unsupported" and f.severity == "blocking"]
        commands += [["dismiss", key, run, "--reason", "why it is wrong"] for key in unsupported[:1]]
    return [shlex.join(["planproof", *command, *where]) for command in commands]


def _agent_flag(state: State) -> str:
    """The flag that replaces the agent that failed. `--agent` would give both sides to one."""
    if not state.options.two_vendors and state.reviewers in ([], [state.planner]):
        return "--agent"
    role = state.stopped.failed_role if state.stopped else None
    return "--plan-with" if role in PLANNER_ROLES else "--review-with"
