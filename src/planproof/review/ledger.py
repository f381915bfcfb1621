"""The list of findings: who may open, merge and close one, and under which id."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from planproof.review.events import Change
from planproof.review.likeness import evidence_overlaps, same_point, same_title
from planproof.review.model import (
    CHECKER,
    PLANNER,
    SERIOUS,
    SEVERITIES,
    USER,
    Action,
    Entry,
    Evidence,
    Finding,
    Severity,
    Status,
)

TURNED_DOWN = ("rejected", "recorded")


def next_id(prefix: str, taken: Iterable[str]) -> str:
    numbers = [int(key[1:]) for key in taken if re.fullmatch(rf"{prefix}\d+", key)]
    return f"{prefix}{max(numbers, default=0) + 1}"


def _since_the_user_spoke(finding: Finding) -> list[Entry]:
    last = max((n for n, entry in enumerate(finding.history) if entry.by == USER), default=-1)
    return finding.history[last + 1 :]


def times_turned_down(finding: Finding) -> int:
    entries = _since_the_user_spoke(finding)
    return len({entry.round for entry in entries if entry.by == PLANNER and entry.action in TURNED_DOWN})


def is_deadlocked(finding: Finding) -> bool:
    """The planner has said no twice and a reviewer, with evidence, still says yes; or a cold read overturns it."""
    entries = _since_the_user_spoke(finding)
    if any(entry.action == "overturned" for entry in entries):
        return True
    if finding.severity not in SERIOUS or times_turned_down(finding) < 2:
        return False
    last = max(n for n, entry in enumerate(entries) if entry.by == PLANNER)
    return entries[last].action in TURNED_DOWN and any(
        entry.action == "reasserted" and any(item.source for item in entry.evidence) for entry in entries[last:]
    )


def ruling_on(finding: Finding) -> str | None:
    return next((entry.reason for entry in reversed(finding.history) if entry.action == "ruled"), None)


class Ledger:
    """A working copy of the findings. It collects the changes that one event will carry."""

    def __init__(self, findings: Mapping[str, Finding], round: int, gates: Sequence[Severity]) -> None:
        self.findings = dict(findings)
        self.round, self.gates = round, gates
        self.changes: list[Change] = []
        self._earlier = set(findings)
        self._held: set[str] = set()  # a reviewer stood by these in this round, so no other can close them
        self._listed: set[tuple[str, str]] = set()  # which seat has reported which finding in this round

    def open(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.status == "open"]

    def enter(
        self,
        finding: Finding,
        by: str,
        action: Action,
        reason: str = "",
        evidence: Sequence[Evidence] = (),
        /,
        **now: Any,
    ) -> None:
        entry = Entry(round=self.round, by=by, action=action, reason=reason, evidence=list(evidence))
        entry.severity = now.get("severity", finding.severity)
        self.findings[finding.id] = finding.model_copy(update={**now, "history": [*finding.history, entry]})
        self.changes.append(Change(finding=finding.model_copy(update={**now, "history": []}), entry=entry))

    def report(self, new: Finding, *, seat: str | None = None, late: str | None = None, cold: bool = False) -> None:
        """Enter a reviewer's finding, or join it to the one that it repeats.

        `seat` tells reviewers with the same lens apart.
        `late` says why a new one of this weight no longer gates. `cold` is the fresh reviewer, whose smaller points
        never gate and whose word against a settled point goes to the user.
        """
        by, supported = new.lenses[0], any(item.source for item in new.evidence)
        gating = new.severity in self.gates and not (cold and new.severity not in SERIOUS)
        old = self._twin(new, seat or by)
        key = old.id if old else next_id("S" if new.severity == "suggestion" else "R", self.findings)
        self._listed.add((seat or by, key))
        if old is None:
            status = "unsupported" if not supported else "open"
            self.enter(new.model_copy(update={"id": key}), by, "raised", status=status, gating=gating)
            if supported and late:
                self.enter(self.findings[key], CHECKER, "recorded", late, status="recorded")
            return
        unheard = [item for item in new.evidence if item.source and not evidence_overlaps([item], _all_evidence(old))]
        graver = SEVERITIES.index(new.severity) < SEVERITIES.index(old.severity)
        joined: dict[str, Any] = {"lenses": list(dict.fromkeys([*old.lenses, by])), "evidence": old.evidence + unheard}
        if graver and (supported or old.status == "unsupported"):
            joined |= {"severity": new.severity, "gating": gating or old.gating}
        said = f"{new.reason} {new.change}".strip()
        if old.status == "open":
            self._held.add(old.id)
            action: Action = "reasserted" if old.id in self._earlier else "seconded"
            self.enter(old, by, action, said, new.evidence, **joined)
        elif not supported or late:
            self.enter(old, by, "seconded", said, new.evidence, **(joined if old.status == "unsupported" else {}))
        elif cold and gating and old.status != "unsupported":
            self.enter(old, by, "overturned", said, new.evidence, **{**joined, "status": "open", "gating": True})
        elif old.status != "dismissed" and (unheard or graver):
            self._held.add(old.id)
            self.enter(old, by, "reopened", said, new.evidence, **joined, status="open")
        else:
            self.enter(old, by, "seconded", said, new.evidence)

    def update(self, updates: Sequence[tuple[str, str, Action, str, list[Evidence]]]) -> None:
        """Enter a round's updates, each (lens, id, status, reason, evidence). The strictest word on a finding wins."""
        order = ("reasserted", "downgraded", "resolved", "withdrawn")
        for by, key, status, reason, evidence in sorted(updates, key=lambda update: order.index(update[2])):
            finding = self.findings.get(key)
            if finding is None or key not in self._earlier:
                continue
            if finding.status != "open":
                unheard = any(
                    item.source and not evidence_overlaps([item], _all_evidence(finding)) for item in evidence
                )
                if status == "reasserted" and unheard and finding.status != "dismissed" and not finding.fact:
                    self._held.add(key)
                    self.enter(finding, by, "reopened", reason, evidence, status="open")
            elif status == "reasserted":
                self._held.add(key)
                self.enter(finding, by, status, reason, evidence)
            elif key in self._held:
                continue
            elif finding.fact:  # only a clean check, or the planner's evidence with a reviewer's consent, closes it
                if status != "downgraded" and _planner_disproved(finding):
                    self.enter(finding, by, "withdrawn", reason, evidence, status="withdrawn")
            elif status == "downgraded":
                self._held.add(key)
                self.enter(finding, by, status, reason, evidence, severity="nit", gating="nit" in self.gates)
            else:
                self.enter(finding, by, status, reason, evidence, status=status)

    def decide(self, key: str, decision: Action, reason: str, evidence: list[Evidence], *, edited: bool) -> None:
        """Enter the planner's answer. It closes only what does not gate, and a nit that it turns down twice."""
        self.enter(self.findings[key], PLANNER, decision, reason, evidence)
        finding = self.findings[key]
        if not finding.gating or (finding.severity not in SERIOUS and times_turned_down(finding) >= 2):
            status: Status = "resolved" if edited and decision not in TURNED_DOWN else "recorded"
            self.changes[-1].finding.status = finding.status = status

    def sync_facts(self, found: Sequence[Finding]) -> None:
        """Make the checker's findings match its latest check."""
        known = {finding.fact: finding for finding in self.findings.values() if finding.fact}
        for new in found:
            old = known.pop(new.fact, None) if new.fact else None
            if old is None:
                self.enter(new.model_copy(update={"id": next_id("F", self.findings)}), CHECKER, "raised")
            elif old.status == "resolved":
                self.enter(old, CHECKER, "reopened", new.reason, status="open", evidence=new.evidence)
            elif old.status == "open" and (old.evidence, old.reason) != (new.evidence, new.reason):
                now = {"evidence": new.evidence, "reason": new.reason}
                self.findings[old.id] = old.model_copy(update=now)
                self.changes.append(Change(finding=old.model_copy(update={**now, "history": []})))
        for old in known.values():
            if old.status == "open":
                self.enter(old, CHECKER, "resolved", "A new check no longer finds it.", status="resolved")

    def record_minor(self) -> None:
        for finding in self.open():
            if not finding.gating:
                self.enter(finding, CHECKER, "recorded", "It does not gate, and was left.", status="recorded")

    def _twin(self, new: Finding, seat: str) -> Finding | None:
        for old in self.findings.values():
            if old.fact:
                continue
            overlap = evidence_overlaps(new.evidence, old.evidence)
            # A dismissal covers the point that was dismissed, not all that might go by the same title.
            if same_title(new.title, old.title) and (
                overlap or (old.id in self._earlier and old.status != "dismissed")
            ):
                return old
            # What one reviewer lists apart in one reply is apart.
            apart = old.id not in self._earlier and (seat, old.id) in self._listed
            if overlap and not apart and same_point(new.title, old.title):
                return old
        return None


def _all_evidence(finding: Finding) -> list[Evidence]:
    return [*finding.evidence, *(item for entry in finding.history if entry.by != PLANNER for item in entry.evidence)]


def _planner_disproved(finding: Finding) -> bool:
    last = next((entry for entry in reversed(finding.history) if entry.by == PLANNER), None)
    return bool(last and last.action == "rejected" and any(item.source for item in last.evidence))
