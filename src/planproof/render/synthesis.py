"""What several reviewers come to together: where they agree, where they clash, and what matters most."""

from planproof.render.parts import Part, Point, about
from planproof.render.selection import standing, worst_first
from planproof.render.wording import ACTIONS, actor, clip, listed
from planproof.review.model import SERIOUS, Edit, Finding
from planproof.review.result import Record, Result

EDIT_ACTIONS = {"replace": "replace", "insert_after": "insert after", "create": "create"}
MOST_RISKS = 5


def synthesis(record: Record) -> list[tuple[str, list[str]]]:
    """The team's synthesis as headings and plain bullets, for the block at the end of a plan."""
    return [
        (part.heading, [*(point.flat() for point in part.points), *(" | ".join(row) for row in part.rows)])
        for part in synthesis_parts(record)
    ]


def synthesis_parts(record: Record) -> list[Part]:
    result = record.result
    none = [Point("None.")]
    return [
        Part("Summary", summaries(record) or [Point(result.message)]),
        Part("Findings by lens", by_lens(result) or none),
        Part("Agreements", agreements(result) or none),
        Part("Conflicts", conflicts(result) or none),
        Part("Highest risks", highest_risks(result) or none),
        edit_table(result.edits) or Part("Edits", none),
    ]


def summaries(record: Record) -> list[Point]:
    """Each lens's last word."""
    last = {review.lens: review for phase in record.phases if phase.kind != "challenge" for review in phase.reviews}
    return [
        Point(f"No review: {review.error}" if review.error else review.summary, lens)
        for lens, review in last.items()
        if review.summary or review.error
    ]


def by_lens(result: Result) -> list[Point]:
    raised: dict[str, list[Finding]] = {lens: [] for lens in result.lenses}
    for finding in worst_first(result.findings):
        for lens in finding.lenses:
            raised.setdefault(lens, []).append(finding)
    return [
        Point(f"{finding.id} {finding.title} ({finding.severity}, {standing(finding, result)})", lens)
        for lens, findings in raised.items()
        for finding in findings
    ]


def agreements(result: Result) -> list[Point]:
    """Findings that a second lens also found, or tried to refute and could not."""
    points = []
    for finding in worst_first(result.findings):
        upheld = list(dict.fromkeys(entry.by for entry in finding.history if entry.action == "upheld"))
        if finding.status not in ("unsupported", "withdrawn") and (upheld or len(finding.lenses) > 1):
            stood = f"; stood when {listed(upheld)} challenged it" if upheld else ""
            points.append(about(finding, f"Found by {listed(finding.lenses)}{stood}."))
    return points


def conflicts(result: Result) -> list[Point]:
    """Findings that another lens refuted or the planner turned down."""
    points = []
    for finding in worst_first(result.findings):
        against = {entry.by: entry for entry in finding.history if entry.action in ("refuted", "rejected")}
        if against:
            answers = (f"{actor(by)} {ACTIONS[entry.action]}: {entry.reason}" for by, entry in against.items())
            raised = f"Raised by {listed(finding.lenses)}."
            points.append(about(finding, raised, *answers, note=standing(finding, result)))
    return points


def highest_risks(result: Result) -> list[Point]:
    """The gravest findings that held, those with most lenses behind them first."""
    held = (f for f in result.findings if f.severity in SERIOUS and f.status not in ("withdrawn", "unsupported"))
    ranked = sorted(held, key=lambda f: (f.severity != "blocking", f.status != "open", -len(f.lenses)))
    return [about(f, clip(f.reason, 300), note=standing(f, result)) for f in ranked[:MOST_RISKS]]


def edit_table(edits: list[Edit]) -> Part:
    rows = [
        (
            edit.section or f"{edit.path}:{edit.line}",
            (EDIT_ACTIONS[edit.op] if edit.text else "delete") + (f" ({', '.join(edit.fixes)})" if edit.fixes else ""),
            clip(edit.text, 400),
        )
        for edit in edits
    ]
    return Part("Edits", columns=("Target", "Action", "New text"), rows=rows)
