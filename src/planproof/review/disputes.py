"""An open finding as a dispute: each side's last word, and what each has conceded."""

from planproof.review.ledger import is_deadlocked
from planproof.review.model import PLANNER, USER, Finding
from planproof.review.result import Dispute

_POSITIONS = {
    "accepted": "Accepts it, and has sent a fix.",
    "partial": "Accepts a part of it.",
    "rejected": "Holds that the finding is wrong.",
    "recorded": "Holds that it is not worth a change.",
}


def dispute_of(finding: Finding) -> Dispute:
    answers = [entry for entry in finding.history if entry.by == PLANNER]
    reviews = [entry for entry in finding.history if entry.by not in (PLANNER, USER)]
    held = [entry for entry in reviews if entry.action in ("reasserted", "reopened", "overturned") and entry.reason]
    quotes = [*finding.evidence, *(item for entry in finding.history for item in entry.evidence)]
    return Dispute(
        id=finding.id,
        title=finding.title,
        severity=finding.severity,
        deadlocked=is_deadlocked(finding),
        reviewer_position=finding.change or finding.title,
        reviewer_reason=held[-1].reason if held else finding.reason,
        reviewer_conceded=[
            entry.reason for entry in reviews if entry.action in ("downgraded", "withdrawn", "resolved")
        ],
        planner_position=_POSITIONS[answers[-1].action] if answers else "Has not answered.",
        planner_reason=answers[-1].reason if answers else "",
        planner_conceded=[entry.reason for entry in answers if entry.action in ("accepted", "partial")],
        rounds=sorted({entry.round for entry in finding.history if entry.round}),
        files=list(dict.fromkeys(item.path for item in quotes if item.path and item.source)),
    )
