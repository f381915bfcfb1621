"""A passage about a run that does not know yet whether a terminal, a page or a plan will show it."""

from collections.abc import Sequence
from dataclasses import dataclass

from planproof.review.model import Fact, Finding


@dataclass(frozen=True)
class Point:
    text: str
    label: str = ""
    """A finding's id, or who speaks."""
    details: Sequence[str] = ()

    def flat(self) -> str:
        head = f"{self.label}: {self.text}" if self.label else self.text
        return " - ".join(" ".join(text.split()) for text in (head, *self.details) if text)


@dataclass(frozen=True)
class Part:
    heading: str
    points: Sequence[Point] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    short: bool = False
    """The points are a few words each, and may share a line."""

    def __bool__(self) -> bool:
        return bool(self.points or self.rows)


def about(finding: Finding, *details: str, note: str = "") -> Point:
    """A finding in a line, and what there is to say of it."""
    text = f"{finding.title} ({', '.join(filter(None, (finding.severity, note)))})"
    return Point(text, finding.id, [detail for detail in details if detail])


def with_fix(finding: Finding) -> Point:
    return about(finding, finding.change and f"Fix: {finding.change}")


def about_claim(claim: Fact) -> Point:
    where = f"{claim.plan}:{claim.line}" if claim.line else claim.plan
    details = (claim.evidence, claim.correction and f"Correction: {claim.correction}")
    return Point(f"{where}: {claim.text}", details=[detail for detail in details if detail])
