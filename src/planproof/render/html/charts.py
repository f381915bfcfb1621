"""The report's charts as shares of a width, which the templates draw as SVG beside the same figures in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from planproof.render.selection import by_round
from planproof.review.model import SEVERITIES, Call
from planproof.review.result import Record

PAUSE = 0.02  # of the time in calls: how wide any wait between them is drawn at most


@dataclass(frozen=True)
class Bar:
    kind: str
    number: int
    x: float
    width: float
    """In percent."""


def stacked(counts: Mapping[str, int], total: int) -> list[Bar]:
    bars, done = [], 0
    for kind, number in counts.items():
        if number:
            bars.append(Bar(kind, number, round(100 * done / total, 2), round(100 * number / total, 2)))
            done += number
    return bars


def findings_by_round(record: Record) -> list[tuple[str, list[Bar]]]:
    """What was open after each round's review, by severity, and how many findings no longer were."""
    findings = [finding for finding in record.result.findings if finding.status != "unsupported"]
    if not findings:
        return []
    rows: list[tuple[str, dict[str, int]]] = []
    for number, phases in by_round(record).items():
        if reviewed := list(takewhile(lambda phase: phase.kind not in ("revise", "user"), phases)):
            known = sum(bool(finding.history) and finding.history[0].round <= number for finding in findings)
            counts: dict[str, int] = {severity: reviewed[-1].open.get(severity, 0) for severity in SEVERITIES}
            rows.append((f"Round {number}", {**counts, "closed": max(known - sum(counts.values()), 0)}))
    still = Counter(finding.severity for finding in findings if finding.status == "open")
    now: dict[str, int] = {severity: still[severity] for severity in SEVERITIES}
    now["closed"] = len(findings) - still.total()
    if not rows or rows[-1][1] != now:
        rows.append(("Now", now))
    most = max(sum(counts.values()) for _, counts in rows)
    return [(label, stacked(counts, most)) for label, counts in rows]


def timeline(calls: Sequence[Call]) -> list[tuple[Call, Bar]]:
    """The calls on one axis. A run may rest for a day, so waits are cut short."""
    ordered = sorted(calls, key=lambda call: call.started)
    pause = PAUSE * sum(call.seconds for call in ordered)
    starts = []
    skipped = busy_until = ordered[0].started if ordered else 0
    for call in ordered:
        skipped += max(call.started - busy_until - pause, 0)
        starts.append(call.started - skipped)
        busy_until = max(busy_until, call.started + call.seconds)
    scale = 99 / ((busy_until - skipped) or 1)
    return [
        (call, Bar(_kind(call), 0, round(start * scale, 2), round(max(call.seconds * scale, 1), 2)))
        for call, start in zip(ordered, starts, strict=True)
    ]


def _kind(call: Call) -> str:
    return "lost" if call.error else "reading" if call.role in ("review", "challenge", "verify") else "writing"
