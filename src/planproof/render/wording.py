"""The words for outcomes, actions and amounts, so that the terminal, the report and a pull request agree."""

from collections.abc import Iterable
from datetime import datetime

from planproof.review.model import CHECKER, FRESH, PLANNER, USER, Action, Evidence, Usage
from planproof.review.result import Outcome, Result, StopReason

OUTCOMES: dict[Outcome, str] = {
    "approved": "Approved",
    "checked": "Checked",
    "accepted": "Accepted",
    "abandoned": "Abandoned",
    "revise": "Revise",
    "unverified": "Unverified",
    "needs_input": "Needs input",
    "waiting": "Waiting",
    "failed": "Failed",
    "running": "Running",
    "interrupted": "Interrupted",
}

HEADLINES: dict[Outcome, str] = {
    "approved": "Ready to {verb}",
    "checked": "No error is open, but no model reviewed it",
    "accepted": "Taken as it is, without approval",
    "abandoned": "Given up",
    "revise": "Not ready to {verb}",
    "unverified": "Not yet confirmed",
    "needs_input": "Needs your decision",
    "waiting": "Waiting for replies",
    "failed": "Could not be reviewed",
    "running": "Still being reviewed",
    "interrupted": "Stopped before a verdict",
}

STOPS: dict[StopReason, str] = {
    "clean": "nothing that gates was left open",
    "round_cap": "it reached its last round",
    "stalled": "the revisions made no progress",
    "budget": "it reached its limit on cost or calls",
    "deadlock": "the planner and the reviewer cannot agree",
    "question": "a question waits for an answer",
    "host": "tasks wait for the host",
    "user": "the user ended it",
    "error": "an agent failed or is missing",
    "limit": "an agent reached its usage limit",
    "needs_fix": "the code has to be mended first",
    "conversation_lost": "the reviewer's conversation was lost",
    "changed": "the code changed under the reviewer",
    "incomplete": "part of the review is missing",
}

ACTIONS: dict[Action, str] = {
    "raised": "raised it",
    "seconded": "found it too",
    "reopened": "reopened it",
    "overturned": "questioned what was settled",
    "resolved": "confirmed the fix",
    "reasserted": "held to it",
    "downgraded": "downgraded it to a nit",
    "withdrawn": "withdrew it",
    "accepted": "accepted it",
    "partial": "accepted it in part",
    "rejected": "turned it down",
    "recorded": "left it on record",
    "upheld": "challenged it, and it stood",
    "refuted": "refuted it",
    "dismissed": "dismissed it",
    "ruled": "ruled on it",
    "extended": "gave it more rounds",
}

MODES = {"plan": "plan review", "code": "code review", "code-vs-plan": "code against its plan"}
TONES = {"approved": "good", "revise": "bad", "failed": "bad", "needs_input": "ask", "unverified": "doubt"}


def tone(result: Result) -> str:
    """Only an approval that holds for the user's files, or will once it is applied, looks like good news."""
    if result.outcome == "approved" and result.exit_code and not result.unapplied:
        return "doubt"
    return TONES.get(result.outcome, "calm")


def headline(result: Result) -> str:
    """The answer to "can I build this?" in a few words."""
    verb = "build" if result.mode == "plan" else "merge"
    if result.outcome == "approved" and result.unapplied:
        return f"Ready to {verb} once the edits are applied"
    if result.outcome == "approved" and result.exit_code:
        return "Approved in this run, but not as your files stand"
    if result.outcome == "checked" and result.unapplied:
        return "Corrections are ready, but no model reviewed it"
    return HEADLINES[result.outcome].format(verb=verb)


def kind_of_run(result: Result) -> str:
    rounds = f", {count(result.rounds, 'round')}" if result.rounds else ""
    return f"{MODES[result.mode]}, preset {result.preset}{rounds}"


def round_name(number: int) -> str:
    """What a finding brings along from the last run on the same plan counts as round 0."""
    return f"Round {number}" if number else "Earlier run"


def actor(by: str) -> str:
    named = {CHECKER: "The checker", PLANNER: "The planner", USER: "The user", FRESH: "The cold reader"}
    return named.get(by, "The verifier" if by == "verifier" else f"The {by} reviewer")


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listed(words: Iterable[str]) -> str:
    *first, last = [*words] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def clip(text: str, limit: int) -> str:
    """One line, cut between words where there are any."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    head = text[:limit]
    return f"{head.rpartition(' ')[0] if ' ' in head[limit // 2 :] else head} ..."


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def cost(usage: Usage) -> str:
    if not usage.calls:
        return "none"
    if usage.cost_usd is None:
        return "unknown"
    return "under $0.01" if 0 < usage.cost_usd < 0.005 else f"${usage.cost_usd:,.2f}"


def tokens(usage: Usage) -> str:
    if usage.input_tokens is None or usage.output_tokens is None:
        return "unknown"
    return f"{usage.input_tokens:,} in, {usage.output_tokens:,} out"


def spent(usage: Usage) -> str:
    if not usage.calls:
        return "no model calls, no cost"
    used = "" if tokens(usage) == "unknown" else f" (tokens: {tokens(usage)})"
    return f"{count(usage.calls, 'call')}, {duration(usage.seconds)}, cost {cost(usage)}{used}"


def moment(when: str | float, form: str = "%Y-%m-%d %H:%M") -> str:
    """An ISO date or seconds since the epoch, in local time."""
    try:
        parsed = datetime.fromisoformat(when) if isinstance(when, str) else datetime.fromtimestamp(when)
        return parsed.astimezone().strftime(form).strip()
    except (ValueError, OverflowError, OSError):
        return str(when)


def place(evidence: Evidence) -> str:
    """Where a quote stands, in the form that editors and terminals open."""
    if evidence.source in ("command", "user"):
        return "a command's output" if evidence.source == "command" else "the user's words"
    name = evidence.path or evidence.plan or "the plan"
    where = f"{name}:{evidence.line}" if evidence.line and name != "the plan" else name
    if evidence.source is None:
        return f"{where} (the quote is not there)"
    return f"{where} (removed)" if evidence.source == "removed" else where
