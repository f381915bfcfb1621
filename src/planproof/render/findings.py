"""Findings as remarks on lines, for SARIF and GitHub."""

from planproof.document import Document, parse
from planproof.render.annotation import Annotation
from planproof.render.selection import with_status
from planproof.review.model import Evidence, Finding
from planproof.review.result import Record


def annotations(record: Record) -> list[Annotation]:
    """One for each finding that still stands in the user's files, a fix that was not written included."""
    result = record.result
    unwritten = {fixed for edit in result.edits for fixed in edit.fixes} if result.unapplied else set()
    standing = with_status(result, "open", "recorded", "unsupported", "resolved")
    plans = {f.name: parse(f.final if result.written else f.original, f.name) for f in record.files if f.is_plan}
    return [_annotation(f, record, plans) for f in standing if f.status != "resolved" or f.id in unwritten]


def _annotation(finding: Finding, record: Record, plans: dict[str, Document]) -> Annotation:
    path, line = _position(finding, record, plans)
    remark = {
        "unsupported": "Unsupported: no true quote backs this finding.",
        "resolved": "The run's revision mends this; `planproof apply` writes it.",
    }.get(finding.status, "")
    gates = finding.gating and finding.status in ("open", "resolved")
    return Annotation(
        path=path,
        line=line,
        level="note" if not gates else "error" if finding.severity == "blocking" else "warning",
        rule=f"review/{finding.severity}",
        title=f"{finding.id} {finding.title}",
        message="\n".join(filter(None, (finding.reason, finding.change and f"Fix: {finding.change}", remark)))
        or finding.title,
    )


def _position(finding: Finding, record: Record, plans: dict[str, Document]) -> tuple[str, int]:
    """A code review points at the code, changed files first; a plan review at the plan."""
    result = record.result
    changed = [change.path for change in record.changes]
    in_plan = [_in_plan(evidence, plans) for evidence in finding.evidence if evidence.source == "plan" and plans]
    in_plan += [(s.plan, s.line) for s in result.sections if s.title == finding.section]
    if result.mode == "plan":
        return next(iter(in_plan), (next(iter(plans or result.targets), "."), 1))
    code = [e for e in finding.evidence if e.path and e.source in ("code", "removed")]
    code.sort(key=lambda evidence: (evidence.path not in changed, evidence.source == "removed"))
    in_code = [(evidence.path or "", evidence.line or 1) for evidence in code]
    return next(iter(in_code + in_plan), (next(iter(changed + result.targets), "."), 1))


def _in_plan(evidence: Evidence, plans: dict[str, Document]) -> tuple[str, int]:
    """The quote's line in the user's file, which may not be the text that the reviewer saw."""
    plan, seen_at = plans.get(evidence.plan or "") or next(iter(plans.values())), evidence.line or 1
    lines = [span.line for span in plan.locate(evidence.quote)]
    return plan.name, min(lines, key=lambda line: abs(line - seen_at), default=seen_at)
