"""The table of the plan's steps, as the reviewers of the code mark it."""

from collections.abc import Sequence

from planproof.review.evidence import Sources
from planproof.review.ledger import Ledger
from planproof.review.model import Evidence, Finding, StepStatus
from planproof.review.panel import Seat
from planproof.review.replies import Review

_WORST_LAST = ("done", "changed", "partial", "missing")


def marked_steps(
    steps: Sequence[StepStatus], replies: Sequence[tuple[Seat, Review, list[str]]], sources: Sources, ledger: Ledger
) -> list[StepStatus]:
    """Work that is said to be there counts only with a true quote from the code."""
    table = {step.number: step for step in steps}
    marks = [(seat, mark, outputs) for seat, reply, outputs in replies for mark in reply.steps if mark.step in table]
    lacking = []
    for seat, mark, outputs in sorted(marks, key=lambda each: _WORST_LAST.index(each[1].status)):
        evidence = [item for item in sources.verify_all(mark.evidence, outputs) if item.source]
        is_there = mark.status in ("done", "changed")
        if not is_there and not evidence:  # what is missing has nothing to quote but the step itself
            step = table[mark.step]
            evidence = [Evidence(line=step.line, quote=step.title, source="plan", plan=step.plan)]
        if not is_there or any(item.source in ("code", "removed", "command") for item in evidence):
            marked = {"status": mark.status, "by": seat.lens.name, "note": mark.note, "evidence": evidence}
            table[mark.step] = table[mark.step].model_copy(update=marked)
            lacking += [] if is_there else [table[mark.step]]
    # An unfinished step must not slip through because its reviewer raised no finding for it.
    for step in lacking if not any(finding.gating for finding in ledger.open()) else []:
        if not any(
            f.status == "dismissed" and name in f.title for f in ledger.findings.values() for name in step.lacking
        ):
            title = f"Step {step.number} is {step.status}: {step.title}"
            said = {"reason": step.note, "change": "Finish the step.", "evidence": step.evidence}
            ledger.report(
                Finding.model_validate({"id": "", "title": title, "severity": "important", "lenses": [step.by], **said})
            )
    return list(table.values())
