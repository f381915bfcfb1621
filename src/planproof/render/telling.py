"""How a run is told when it closes. Each way of working has its own; `Record.closing` names it."""

from collections import Counter, defaultdict
from collections.abc import Callable

from planproof.render.parts import Part, Point, about, with_fix
from planproof.render.privacy import short_agent
from planproof.render.selection import (
    by_round,
    edits_by_finding,
    left_over,
    planner_answer,
    standing,
    with_status,
    worst_first,
)
from planproof.render.synthesis import summaries, synthesis_parts
from planproof.render.wording import ACTIONS, STOPS, actor, clip, count, round_name
from planproof.review.model import CHECKER, FRESH, PLANNER, SERIOUS, SEVERITIES, USER, Entry, Finding
from planproof.review.result import Phase, Record, Result

SETTLED = {"resolved": "confirmed", "withdrawn": "withdrawn", "refuted": "refuted", "downgraded": "now a nit"}
SETTLED |= {"dismissed": "dismissed", "ruled": "ruled on"}
DECIDED = {"accepted": "fixed", "partial": "partly fixed", "rejected": "skipped", "recorded": "skipped"}
RAISING = ("raised", "reopened", "overturned")


def tell(record: Record) -> list[Part]:
    return [part for part in TELLINGS[record.closing](record) if part]


def round_by_round(record: Record) -> list[Part]:
    """What was fixed, skipped or settled in each round, and why."""
    result = record.result
    edits = edits_by_finding(result)
    rounds: dict[int, list[Point]] = defaultdict(list)
    for finding in result.findings:
        decided = {entry.round for entry in finding.history if entry.by == PLANNER}
        for edit in edits[finding.id]:
            if edit.round not in decided:  # the checker's own correction
                now = f"Now reads: {clip(edit.text, 200)}"
                rounds[edit.round].append(Point(f"fixed: {finding.title}", finding.id, [now]))
        for entry in finding.history:
            if entry.by == CHECKER and entry.action == "resolved" and edits[finding.id]:
                continue  # the edit has its own line, and a clean re-check adds nothing to it
            if word := _word_for(entry, edited=any(edit.round == entry.round for edit in edits[finding.id])):
                rounds[entry.round].append(Point(f"{word}: {finding.title}", finding.id, [entry.reason]))
    for phase in record.phases:
        if phase.faults:
            rounds[phase.round].append(Point("The planner's edits were refused:", details=phase.faults))
    return [Part(round_name(number), points) for number, points in sorted(rounds.items()) if number]


def _word_for(entry: Entry, *, edited: bool) -> str | None:
    if entry.by != PLANNER:
        return SETTLED.get(entry.action)
    unapplied = entry.action in ("accepted", "partial") and not edited
    return "accepted, with no edit applied" if unapplied else DECIDED.get(entry.action)


def answers(record: Record) -> Part:
    """What the user was asked or laid down, all of which binds the run."""
    points = [Point(asked.question, asked.id, [f"Answer: {asked.answer}"]) for asked in record.result.answered]
    points += [
        about(finding, f"{actor(USER)} {ACTIONS[entry.action]}: {entry.reason}")
        for finding in record.result.findings
        for entry in finding.history
        if entry.by == USER and entry.action in ("ruled", "dismissed")
    ]
    points += [Point(requirement, "Required") for requirement in record.requirements]
    return Part("What the user decided", points)


def raised_in(phases: list[Phase], result: Result) -> list[Finding]:
    ids = {name for phase in phases for name, entry in phase.entries if entry.action in RAISING}
    return [finding for finding in result.findings if finding.id in ids]


def severity_counts(findings: list[Finding]) -> str:
    counts = Counter(finding.severity for finding in findings)
    words = [
        count(counts[severity], severity, severity if severity in SERIOUS else None)
        for severity in SEVERITIES
        if counts[severity]
    ]
    return ", ".join(words) or "none"


def _summary(record: Record) -> list[Part]:
    return [Part("What the reviewers said", summaries(record)), *round_by_round(record), answers(record)]


def _synthesis(record: Record) -> list[Part]:
    if not any(phase.reviews for phase in record.phases):
        return _summary(record)
    return [*synthesis_parts(record), answers(record)]


def _story(record: Record) -> list[Part]:
    result = record.result
    findings = worst_first(finding for finding in result.findings if finding.status != "unsupported")

    def told(finding: Finding) -> Point:
        answer = planner_answer(finding)
        decision = f"{actor(PLANNER)} {ACTIONS[answer.action]}: {answer.reason}" if answer else ""
        edits = (f"Edit {e.number}: {clip(e.text, 200) or '(deleted)'}" for e in result.edits if finding.id in e.fixes)
        return about(finding, decision, *edits, note=standing(finding, result))

    refusals = [(f, [entry for entry in f.history if entry.action == "rejected"]) for f in findings]
    remaining = with_status(result, "open", "recorded", "unsupported")
    return [
        Part("Serious findings and their fixes", [told(f) for f in findings if f.severity in SERIOUS]),
        Part("Suggestions and nits", [told(f) for f in findings if f.severity not in SERIOUS]),
        Part(
            "Turned down", [about(f, *(f"{round_name(e.round)}: {e.reason}" for e in no)) for f, no in refusals if no]
        ),
        answers(record),
        Part("The cold read", _cold_read(record)),
        Part("What remains", [about(f, note=standing(f, result)) for f in remaining] or [Point("Nothing.")]),
    ]


def _cold_read(record: Record) -> list[Point]:
    phases = [phase for phase in record.phases if phase.kind == "fresh"]
    if not phases:
        return [Point("None was made: it follows the approval of a high-risk plan.")]
    said = [Point(review.error or review.summary, FRESH) for phase in phases for review in phase.reviews]
    found = [about(f, note=standing(f, record.result)) for f in raised_in(phases, record.result)]
    return [*said, *(found or [Point("It raised nothing new.")])]


def _verbatim(record: Record) -> list[Part]:
    """Open findings are left to the view, which lists them uncut with their evidence."""
    result = record.result
    said = [
        Point(review.error or review.summary, f"Round {phase.round}")
        for phase in record.phases
        for review in phase.reviews
    ]
    closed = [
        about(finding, finding.reason, finding.change and f"Fix: {finding.change}", note=finding.status)
        for finding in with_status(result, "resolved", "withdrawn", "dismissed")
    ]
    return [
        Part("In the reviewer's words", said),
        Part("Closed findings", closed),
        *round_by_round(record),
        answers(record),
    ]


def _sides(record: Record) -> list[Part]:
    result = record.result
    findings = {finding.id: finding for finding in result.findings}
    parts = []
    for phase in record.phases:
        said = [
            about(findings[name], entry.reason if entry.action not in RAISING else "", note=entry.action)
            for name, entry in phase.entries
            if name in findings
        ]
        if phase.kind == "revise":
            parts.append(Part(f"Round {phase.round}, planner: {short_agent(result.planner or CHECKER)}", said))
        elif phase.reviews:
            agents = ", ".join(dict.fromkeys(short_agent(review.agent) for review in phase.reviews))
            points = [Point(review.error or review.summary, "Summary") for review in phase.reviews]
            points += [Point(strength, "Strength") for review in phase.reviews for strength in review.strengths]
            parts.append(Part(f"Round {phase.round}, reviewer: {agents}", [*points, *said]))
    return [*parts, *consensus(result), answers(record)]


def consensus(result: Result) -> list[Part]:
    agreed = [Point(section.title or "(opening)") for section in result.sections if section.state == "agreed"]
    disputed = [
        Point(f"{section.title or '(opening)'} ({', '.join(section.findings)})")
        for section in result.sections
        if section.state == "disputed"
    ]
    return [Part("Agreed sections", agreed, short=True), Part("Disputed sections", disputed)]


def _rounds(record: Record) -> list[Part]:
    result = record.result
    rows = []
    for number, phases in by_round(record).items():
        refuted = max(phase.refuted for phase in phases)
        churn = sum(phase.churn for phase in phases)
        share = f"{churn:.1%}" if churn else "none"
        rows.append((str(number), str(refuted), severity_counts(raised_in(phases, result)), share))
    drafts = [
        Point(f"lost: {d.error}" if d.error else count(d.refuted, "refuted claim"), d.leaning) for d in record.drafts
    ]
    stopped = [Point(f"{STOPS[result.stop].capitalize()}.")] if result.stop else []
    return [
        Part("Drafts", drafts),
        Part("Rounds", columns=("Round", "Refuted claims", "New findings", "Churn"), rows=rows),
        *round_by_round(record),
        answers(record),
        Part("Why it stopped", stopped),
        Part("Open nits", [with_fix(finding) for finding in left_over(result) if finding.severity == "nit"]),
    ]


TELLINGS: dict[str, Callable[[Record], list[Part]]] = {
    "summary": _summary,
    "synthesis": _synthesis,
    "story": _story,
    "verbatim": _verbatim,
    "sides": _sides,
    "rounds": _rounds,
}
