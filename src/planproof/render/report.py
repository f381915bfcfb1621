"""A run as one self-contained HTML file. This gathers what the templates in `html/` show."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import escape

from planproof.document import parse
from planproof.render import selection, synthesis, wording
from planproof.render.html import changes, charts
from planproof.render.html.page import render_page
from planproof.render.html.placing import place_findings
from planproof.render.html.plan import plan_rows
from planproof.render.parts import Part
from planproof.render.privacy import concealer, without_repository
from planproof.render.telling import round_by_round, tell
from planproof.review.model import SEVERITIES, Evidence, Fact
from planproof.review.result import Record

VERDICTS = ("refuted", "unverifiable", "planned", "confirmed")
STATUSES = ("open", "unsupported", "recorded", "resolved", "withdrawn", "dismissed")
MOST_CLAIM_ROWS = 400
MOST_QUOTED_LINES = 30
MOST_BESIDE_THE_TITLE = 3


def render_report(record: Record) -> str:
    result = record.result
    context = {
        "record": record,
        "result": result,
        "tone": wording.tone(result),
        "commands": [without_repository(command) for command in result.next],
        "pick": selection,
        "by_id": {finding.id: finding for finding in result.findings},
        "edits_of": selection.edits_by_finding(result),
        "quoted_lines": _quoted_lines,
        "filters": _filters(record),
        "story": _story(record),
        "file_changes": changes.file_changes(record),
        "revisions": changes.revisions(record),
        "rounds": charts.findings_by_round(record),
        "timeline": charts.timeline(record.calls),
        "drafts": [(draft, plan_rows(parse(draft.markdown, "draft.md"))) for draft in record.drafts],
        **_plans(record),
        **_claims(record.claims),
    }
    return render_page(
        "report.html",
        context,
        title=f"{wording.OUTCOMES[result.outcome]}: {record.title}",
        styles=("report.css", "plan.css", "print.css"),
        script="report.js",
        conceal=concealer(record, lambda text: str(escape(text))),
    )


def _plans(record: Record) -> dict[str, object]:
    """A code review's findings are about the code, so they stand in a list of their own."""
    result = record.result
    documents = [parse(file.final, file.name) for file in record.files if file.is_plan and file.final.strip()]
    placed, loose = place_findings(result, documents if result.mode == "plan" else [])
    loose.sort(key=lambda finding: (STATUSES.index(finding.status), SEVERITIES.index(finding.severity)))
    plans = []
    for document in documents:
        claims = [claim for claim in record.claims if claim.plan == document.name]
        plans.append((document.name, plan_rows(document, claims, placed.get(document.name, ()))))
    if result.mode == "plan" and plans and len(loose) <= MOST_BESIDE_THE_TITLE:
        plans[0][1][0].findings += loose
        loose = []
    return {"plans": plans, "loose": loose}


def _claims(claims: Sequence[Fact]) -> dict[str, object]:
    """A claim that the plan repeats is listed once."""
    counts = Counter(claim.verdict for claim in claims)
    first = {(claim.plan, claim.text, claim.verdict, claim.evidence): claim for claim in reversed(claims)}
    rows = sorted(first.values(), key=lambda claim: (VERDICTS.index(claim.verdict), claim.plan, claim.line or 0))
    return {
        "claim_counts": counts,
        "claim_rows": rows[:MOST_CLAIM_ROWS],
        "claims_left_out": max(len(rows) - MOST_CLAIM_ROWS, 0),
    }


def _filters(record: Record) -> list[tuple[str, list[tuple[str, int]]]]:
    findings = record.result.findings
    severities = Counter(str(finding.severity) for finding in findings)
    statuses = Counter(str(finding.status) for finding in findings)
    return [
        ("severity", [(severity, severities[severity]) for severity in SEVERITIES if severities[severity]]),
        ("status", [(status, statuses[status]) for status in STATUSES if statuses[status]]),
        ("lens", sorted(Counter(lens for finding in findings for lens in finding.lenses).items())),
    ]


def _story(record: Record) -> list[Part]:
    """The preset's telling, less what has a section of its own, and always where the reviewers agree and clash."""
    result = record.result
    elsewhere = {"Edits", "Drafts", "Closed findings", *(part.heading for part in round_by_round(record))}
    parts = {part.heading: part for part in tell(record) if part.heading not in elsewhere}
    for part in (
        Part("Highest risks", synthesis.highest_risks(result) if record.calls else ()),
        Part("Agreements", synthesis.agreements(result)),
        Part("Conflicts", synthesis.conflicts(result)),
    ):
        parts.setdefault(part.heading, part)
    return [part for part in parts.values() if part]


def _quoted_lines(evidence: Evidence) -> list[tuple[int | None, str, bool]]:
    """The lines to show for a quote: each one's number, its text, and whether the quote takes it in."""
    quote = evidence.quote.strip("\r\n").split("\n")
    if not (evidence.context and evidence.context_line and evidence.line):
        return [(None, line.rstrip(), False) for line in quote]
    lines = list(enumerate(evidence.context[:MOST_QUOTED_LINES], evidence.context_line))
    written = [number for number, line in lines if line.strip()] or [evidence.line]
    lines = [(number, line) for number, line in lines if written[0] <= number <= written[-1]]
    margin = min((len(line) - len(line.lstrip()) for _, line in lines if line.strip()), default=0)
    quoted = range(evidence.line, evidence.line + len(quote))
    return [(number, line[margin:].rstrip()[:400], number in quoted) for number, line in lines]
