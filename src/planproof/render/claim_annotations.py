"""A check's faults as annotations, for SARIF and GitHub."""

from collections.abc import Iterator

from planproof.document import Document
from planproof.facts import Claim
from planproof.render.annotation import Annotation
from planproof.render.check_result import CheckResult
from planproof.render.plain import one_line


def annotations_of(result: CheckResult) -> Iterator[Annotation]:
    documents = {plan.path: plan.document for plan in result.plans}
    if result.delivery is not None:
        for promise in result.delivery.missing:
            title = f"{promise.name} was not delivered"
            yield Annotation(promise.plan, promise.line, "error", "promise", title, promise.evidence)
        for path in result.delivery.unplanned:
            yield Annotation(path, 1, "note", "unplanned", "Unplanned change", "The plan never mentions this file.")
    elif result.broken is not None:
        for broken in result.broken:
            cause = f"Broken by {broken.commit or 'changes that are not committed yet'}."
            yield _annotation(documents[broken.plan], broken.claim, cause)
    else:
        for plan in result.plans:
            yield from (_annotation(plan.document, claim) for claim in plan.claims if claim.verdict == "refuted")
            yield from (Annotation(plan.path, 1, "note", "note", "planproof", note) for note in plan.notes)


def rules_of(annotations: list[Annotation]) -> dict[str, str]:
    special = {
        "promise": "The changes lack something that the plan promises.",
        "unplanned": "A file changed that the plan never mentions.",
        "note": "A remark on the plan as a whole.",
    }
    return {it.rule: special.get(it.rule, f"The repository refutes a claim of kind {it.rule}.") for it in annotations}


def _annotation(document: Document, claim: Claim, more: str = "") -> Annotation:
    advice = f"Use {claim.correction}" if claim.correction else ""
    message = "\n".join(filter(None, (claim.evidence, advice, more)))
    margin = document.lines.start(claim.line)
    placed = margin <= claim.start < claim.end <= document.lines.end(claim.line)
    return Annotation(
        document.name,
        claim.line,
        claim.severity or "warning",
        claim.kind,
        one_line(claim.text)[:200],
        message,
        claim.start - margin + 1 if placed else None,
        claim.end - margin + 1 if placed else None,
        claim.correction if claim.sure else None,
    )
