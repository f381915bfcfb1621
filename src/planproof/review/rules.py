"""What comes next, and when the loop stops with which outcome. Pure functions of the state."""

from enum import Enum, auto

from planproof.review.events import Stopped
from planproof.review.ledger import is_deadlocked
from planproof.review.model import CHECKER, Finding
from planproof.review.options import Options
from planproof.review.result import Outcome, StopReason
from planproof.review.state import State


class Step(Enum):
    BASELINE = auto()
    CLARIFY = auto()
    DRAFT = auto()
    JUDGE = auto()
    CHECK = auto()
    CORRECT = auto()
    REVIEW = auto()
    RETRY = auto()
    CHALLENGE = auto()
    FRESH = auto()
    REVISE = auto()
    DECIDE = auto()
    WRITE_CODE = auto()


def next_step(state: State) -> Step | Stopped:
    if state.on_code and state.pending:
        return Step.WRITE_CODE
    if state.verdict:
        return Stopped(outcome="accepted" if state.verdict == "accepted" else "abandoned", stop="user")
    if state.unanswered:
        return Stopped(outcome="needs_input", stop="question")
    if state.options.project_baseline and state.baseline is None:
        return Step.BASELINE
    if state.start.request and not state.plans:
        if state.options.clarify and not state.clarified:
            return Step.CLARIFY
        return Step.JUDGE if state.drafts else Step.DRAFT
    if state.drifted:
        return Stopped(outcome="unverified", stop="changed")
    if not state.checked:
        return Step.CHECK
    if not state.reviewers:
        return _without_a_model(state)
    return _after_a_review(state) if state.round else Step.REVIEW


def _without_a_model(state: State) -> Step | Stopped:
    if not state.on_code and not state.answered:
        return Step.CORRECT
    if state.gating:
        return Stopped(outcome="revise", stop="needs_fix" if state.on_code else "stalled")
    return Stopped(outcome="checked", stop="clean")


def _after_a_review(state: State) -> Step | Stopped:
    options, gating = state.options, state.gating
    room = state.counted < state.cap
    can_edit = options.fix or not state.on_code
    review_is_due = state.unseen or state.news or bool(gating and state.answered)
    can_review = review_is_due and (room or state.confirming)

    if to_challenge(state):
        return Step.CHALLENGE
    if any(map(is_deadlocked, gating)):
        return Stopped(outcome="needs_input", stop="deadlock")
    if state.refused:
        return Stopped(outcome="unverified" if state.unseen else "revise", stop="stalled")
    if state.retry_lost and not can_review:
        return Step.RETRY
    stalled = not state.answered and _is_stalled(state)
    if can_edit and gating and not stalled and not state.answered and (room or options.revise_last):
        return Step.REVISE
    if can_edit and options.decide_all and len(state.open) > len(gating):
        return Step.DECIDE
    if stalled:
        return finish(state, "stalled")
    if review_is_due:
        return Step.REVIEW if can_review else finish(state, "round_cap")
    if gating:
        return finish(state, "needs_fix" if room else "round_cap")
    if state.on_code and options.test_cmd and not state.tested:
        return Step.CHECK
    if is_incomplete(state):
        return finish(state, "incomplete")
    if state.clean_before + 1 < options.stop_after_clean:
        return Step.REVIEW
    if wants_fresh_review(options, state.panel.high_risk) and not state.fresh_done:
        return Step.FRESH
    return finish(state, "clean")


def finish(state: State, stop: StopReason | None) -> Stopped:
    """The outcome of a run that ends now, for that reason."""
    outcome: Outcome
    if not state.round:
        outcome = "revise" if state.gating else "failed"
    elif state.unseen:
        outcome = "unverified"
    elif state.gating:
        outcome = "revise"
    else:
        outcome = "approved" if stop == "clean" else "unverified"
    return Stopped(outcome=outcome, stop=stop)


def is_incomplete(state: State) -> bool:
    return bool(
        state.lost
        or unread(state)
        or any(found.status == "unsupported" and found.severity == "blocking" for found in state.findings.values())
    )


def unread(state: State) -> bool:
    """Whether some code was too large to read, or there was nothing but binary and generated files."""
    skipped = [file.skipped for file in state.files]
    return "too large" in skipped or (bool(skipped) and all(skipped))


def to_challenge(state: State) -> list[Finding]:
    """Gating findings that have not faced another lens, where there is one that did not raise them."""
    if not state.options.challenge or state.challenged or state.answered:
        return []
    names = {lens.name for lens in state.panel.lenses}
    return [
        finding
        for finding in state.gating
        if CHECKER not in finding.lenses
        and names - set(finding.lenses)
        and all(entry.action in ("raised", "seconded") for entry in finding.history)
    ]


def _is_stalled(state: State) -> bool:
    """Two tiny revisions running, with a finding that stayed open through both."""
    still_open = {finding.id for finding in state.gating}
    return len(state.small_revisions) >= 2 and bool(still_open.intersection(*state.small_revisions[-2:]))


def wants_fresh_review(options: Options, high_risk: object) -> bool:
    return options.fresh_review == "always" or (options.fresh_review == "high-risk" and bool(high_risk))


def call_range(options: Options, lenses: int, *, high_risk: bool, drafting: bool, edits: bool) -> tuple[int, int]:
    """The least and the most calls of a run that the user does not extend. A reply that goes back adds one."""
    setup = 0
    if drafting:
        setup = options.clarify + options.planners + (options.planners > 1)
    fresh = wants_fresh_review(options, high_risk)
    least = setup + lenses * options.stop_after_clean + options.verifier + fresh
    rounds = options.rounds + (options.stop_after_clean - 1) * (options.rounds + 1) // 2
    if not edits:
        rounds = options.stop_after_clean
    challenges = lenses if options.challenge and lenses > 1 else 0
    revisions = (options.rounds - 1 + (options.revise_last or options.decide_all) + fresh) if edits else 0
    most = setup + options.project_baseline + rounds * (lenses + challenges) + revisions + fresh
    return least, most + options.verifier * min(rounds, options.rounds)
