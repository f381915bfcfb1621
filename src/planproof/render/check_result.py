"""What a check found, in the one shape that the library returns and every format is made from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planproof.document import Document
from planproof.facts import Claim

if TYPE_CHECKING:
    from planproof.facts.delivery import Delivery
    from planproof.facts.since import Broken

VERDICTS = ("confirmed", "planned", "refuted", "unverifiable")


@dataclass(frozen=True)
class CheckedPlan:
    document: Document  # with the corrections, once they are written
    claims: tuple[Claim, ...]
    notes: tuple[str, ...] = ()
    looks_implemented: bool = False
    fixes: tuple[Claim, ...] = ()  # the sure corrections that were written or previewed
    diff: str = field(default="", repr=False)

    @property
    def path(self) -> str:
        return self.document.name

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "path": self.path,
            "claims": [claim.to_json() for claim in self.claims],
            "notes": list(self.notes),
            "looks_implemented": self.looks_implemented,
        }
        if self.fixes:
            data |= {"fixes": [claim.to_json() for claim in self.fixes], "diff": self.diff}
        return data


@dataclass(frozen=True)
class CheckResult:
    root: Path
    plans: tuple[CheckedPlan, ...]
    skipped: tuple[str, ...] = ()  # completed plans in a folder
    strict: bool = False
    written: bool = False
    dossier: str | None = None
    broken: tuple[Broken, ...] | None = None  # under `since`
    delivery: Delivery | None = None  # under `against`

    @property
    def claims(self) -> Iterator[Claim]:
        return (claim for plan in self.plans for claim in plan.claims)

    @property
    def counts(self) -> dict[str, int]:
        """Claims by verdict, and the refuted ones again by severity."""
        verdicts = Counter[str](claim.verdict for claim in self.claims)
        severities = Counter(claim.severity for claim in self.claims if claim.verdict == "refuted")
        by_verdict = {verdict: verdicts[verdict] for verdict in VERDICTS}
        return {**by_verdict, "errors": severities["error"], "warnings": severities["warning"]}

    @property
    def exit_code(self) -> int:
        """1 on an error, or on a warning if `strict`. `since` and `against` each answer only their own question."""
        if self.delivery is not None:
            return int(bool(self.delivery.missing))
        claims = self.claims if self.broken is None else (broken.claim for broken in self.broken)
        gating = ("error", "warning") if self.strict else ("error",)
        return int(any(claim.verdict == "refuted" and claim.severity in gating for claim in claims))

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "schema": 1,
            "plans": [plan.to_json() for plan in self.plans],
            "skipped": list(self.skipped),
            "counts": self.counts,
            "written": self.written,
        }
        if self.dossier is not None:
            data["dossier"] = self.dossier
        if self.broken is not None:
            data["broken"] = [broken.to_json() for broken in self.broken]
        if self.delivery is not None:
            data["delivery"] = self.delivery.to_json()
        return data
