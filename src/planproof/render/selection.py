"""The parts of a result that several views pick out."""

from collections.abc import Iterable

from planproof.review.model import CHECKER, PLANNER, SEVERITIES, Edit, Entry, Fact, Finding
from planproof.review.result import Dispute, Phase, Record, Result


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity))


def with_status(result: Result, *statuses: str) -> list[Finding]:
    return worst_first(finding for finding in result.findings if finding.status in statuses)


def in_the_way(result: Result) -> list[Finding]:
    gating = (finding for finding in result.findings if finding.status == "open" and finding.gating)
    return worst_first(_reviewers_first(gating))


def mended(result: Result) -> list[Finding]:
    return _reviewers_first(with_status(result, "resolved"))


def _reviewers_first(findings: Iterable[Finding]) -> list[Finding]:
    """A fault of design must not be crowded off a short list by wrong paths."""
    return sorted(findings, key=lambda finding: CHECKER in finding.lenses)


def left_over(result: Result) -> list[Finding]:
    """What was found and not mended, but does not gate."""
    return [
        finding
        for finding in with_status(result, "open", "recorded")
        if finding.status == "recorded" or not finding.gating
    ]


def warnings(record: Record) -> list[Fact]:
    """Refuted claims that leave some doubt, and so are no finding."""
    return [claim for claim in record.claims if claim.severity == "warning"]


def planner_answer(finding: Finding) -> Entry | None:
    return next((entry for entry in reversed(finding.history) if entry.by == PLANNER), None)


def awaits_review(finding: Finding, result: Result) -> bool:
    """The last thing that happened to an open finding was an edit for it."""
    if finding.status != "open" or not finding.history:
        return False
    last = finding.history[-1]
    edited = any(edit.round == last.round and finding.id in edit.fixes for edit in result.edits)
    return edited and last.by == PLANNER


def standing(finding: Finding, result: Result) -> str:
    return "edited, not yet re-reviewed" if awaits_review(finding, result) else finding.status


def contested(result: Result) -> list[Dispute]:
    """The disputes in which the planner has taken a side. The others are just open findings."""
    return [dispute for dispute in result.disputes if dispute.deadlocked or dispute.planner_reason]


def edits_by_finding(result: Result) -> dict[str, list[Edit]]:
    edits: dict[str, list[Edit]] = {finding.id: [] for finding in result.findings}
    for edit in result.edits:
        for fixed in edit.fixes:
            edits.setdefault(fixed, []).append(edit)
    return edits


def by_round(record: Record) -> dict[int, list[Phase]]:
    rounds: dict[int, list[Phase]] = {}
    for phase in record.phases:
        rounds.setdefault(phase.round, []).append(phase)
    return rounds
