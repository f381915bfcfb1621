"""What the checker says about a plan."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Verdict = Literal["confirmed", "planned", "refuted", "unverifiable"]
Severity = Literal["error", "warning"]
Intent = Literal["create", "modify", "delete", "cite"]


@dataclass(frozen=True)
class Claim:
    """One thing that a plan says about its repository, and what the repository answers."""

    line: int
    text: str
    kind: str
    verdict: Verdict
    severity: Severity | None = None
    evidence: str = ""
    correction: str | None = None
    start: int = 0  # the span of `text` in Document.text
    end: int = 0
    sure: bool = False  # `correction` can replace the span unasked
    path: str | None = None  # the file that the claim resolves to, or that the plan will make
    intent: Intent | None = None
    done: bool = False  # it stands in work that is ticked off

    def to_json(self) -> dict[str, object]:
        return {
            "line": self.line,
            "text": self.text,
            "kind": self.kind,
            "verdict": self.verdict,
            "severity": self.severity,
            "evidence": self.evidence,
            "correction": self.correction,
        }


class PlanFacts(NamedTuple):
    path: str
    claims: tuple[Claim, ...]
    notes: tuple[str, ...] = ()
    looks_implemented: bool = False
