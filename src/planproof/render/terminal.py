"""Runs as text for a terminal or a pipe. What needs doing comes last, where the eye rests. No final newline."""

from collections.abc import Sequence
from textwrap import dedent

from planproof.document import parse
from planproof.render import wording
from planproof.render.diff import SIGNS, Line, compare, hunks, readable
from planproof.render.parts import Part, Point, about, about_claim, with_fix
from planproof.render.plain import one_line
from planproof.render.privacy import short_agent
from planproof.render.screen import Screen
from planproof.render.selection import (
    awaits_review,
    contested,
    in_the_way,
    left_over,
    planner_answer,
    standing,
    warnings,
    with_status,
)
from planproof.render.telling import consensus, tell
from planproof.render.wording import clip
from planproof.review.model import Edit, Evidence, Finding
from planproof.review.result import Dispute, Record, Result, RunSummary

SEVERITY_STYLES = {"blocking": "bold red", "important": "bold yellow", "nit": "bold", "suggestion": "bold"}
TONE_STYLES = {"good": "bold green", "bad": "bold red", "doubt": "bold yellow", "ask": "bold cyan", "calm": "bold"}
DIFF_STYLES = {"same": "", "removed": "red", "added": "green"}
MOST_CHARACTERS, MOST_QUOTES, MOST_QUOTED_LINES, MOST_PLAN_LINES = 700, 3, 5, 150


def render_result(record: Record, *, width: int = 80, color: bool = False) -> str:
    screen, result = Screen(width, color), record.result
    uncut = record.closing == "verbatim"
    _header(screen, record)
    for part in tell(record):
        _part(screen, part, uncut=uncut)
    if record.closing == "story":
        _plans(screen, record)
    _steps(screen, result)
    if uncut:
        _findings(screen, "Left on record", left_over(result), result, uncut=True)
    elif record.closing != "story":
        untold = (f for f in left_over(result) if record.closing != "rounds" or f.severity != "nit")
        _part(screen, Part("Left on record", [with_fix(finding) for finding in untold]))
    _part(screen, Part("Warnings about the plan's claims", [about_claim(claim) for claim in warnings(record)]))
    unsupported = with_status(result, "unsupported")
    _findings(screen, "Unsupported: no true quote backs these", unsupported, result, uncut=uncut)
    edited = [finding for finding in in_the_way(result) if not uncut and awaits_review(finding, result)]
    _part(screen, Part("Edited, not yet re-reviewed", [about(finding) for finding in edited]))
    _findings(screen, "Open", [f for f in in_the_way(result) if f not in edited], result, uncut=uncut)
    _disputes(screen, result, contested(result))
    _closing(screen, result)
    return str(screen)


def render_status(record: Record, *, width: int = 80, color: bool = False) -> str:
    """Where a run stands, without its story."""
    screen, result = Screen(width, color), record.result
    _header(screen, record)
    for part in consensus(result):
        _part(screen, part)
    _steps(screen, result)
    unsettled = with_status(result, "open", "unsupported")
    _part(screen, Part("Open", [about(finding, note=standing(finding, result)) for finding in unsettled]))
    _closing(screen, result)
    return str(screen)


def render_disputes(result: Result, *, width: int = 80, color: bool = False) -> str:
    """Both sides of each dispute, and what is agreed."""
    screen = Screen(width, color)
    _disputes(screen, result, result.disputes)
    return str(screen)


def render_diff(subject: Record | Edit, *, width: int = 80, color: bool = False) -> str:
    """All that a run changed, or one edit. Lines are never cut: this is what the user agrees to."""
    screen = Screen(width, color)
    if isinstance(subject, Edit):
        fixes = f", for {wording.listed(subject.fixes)}" if subject.fixes else ""
        screen.heading(f"Edit {subject.number}: {subject.path}:{subject.line}{fixes}")
        _diff_lines(screen, compare(subject.old, subject.new))
        return str(screen)
    for file in subject.files:
        if file.original != file.final:
            screen.gap()
            screen.whole(f"--- {file.name}", style="bold")
            screen.whole(f"+++ {file.name}", style="bold")
            for hunk in hunks(compare(*readable(file))):
                old, new = (sum(line.kind != absent for line in hunk) for absent in ("added", "removed"))
                screen.whole(f"@@ -{hunk[0].old - (not old)},{old} +{hunk[0].new - (not new)},{new} @@", style="cyan")
                _diff_lines(screen, hunk)
    return str(screen)


def render_runs(summaries: Sequence[RunSummary], *, width: int = 80, color: bool = False) -> str:
    """A row for each run, and under it what would not fit: its name and roles."""
    if not summaries:
        return "No runs yet. `planproof review` starts one."
    screen = Screen(width, color)
    digits = len(str(max(summary.number for summary in summaries)))
    rows = [
        (
            str(summary.number),
            clip(summary.title, max(screen.width - digits - 46, 12)),
            summary.outcome,
            str(summary.rounds),
            wording.moment(summary.updated),
        )
        for summary in summaries
    ]
    details = [_run_details(summary) for summary in summaries]
    screen.table(("#", "Task", "Outcome", "Rounds", "Updated"), rows, indent=0, notes=details)
    return str(screen)


def _run_details(summary: RunSummary) -> str:
    state = [f"{summary.open} open"] * bool(summary.open) + ["revision not applied"] * summary.unapplied
    return f"{', '.join([summary.run, summary.preset, *state])}\n{_roles(summary.planner, summary.reviewers)}"


def _roles(planner: str | None, reviewers: Sequence[str]) -> str:
    reviewing = ", ".join(dict.fromkeys(map(short_agent, reviewers)))
    if {planner} == set(reviewers):
        return f"planner and reviewer: {reviewing}"
    roles = (planner and f"planner: {short_agent(planner)}", reviewing and f"reviewer: {reviewing}")
    return "; ".join(filter(None, roles)) or "no agent"


def _header(screen: Screen, record: Record) -> None:
    result = record.result
    screen.text(one_line(record.title), label="# ", label_style="dim", style="bold")
    targets = [*result.targets[:4], *([f"{len(result.targets) - 4} more"] if len(result.targets) > 4 else [])]
    kind = wording.kind_of_run(result)
    screen.text(f"{wording.listed(targets)}: {kind}" if targets else kind, indent=2, style="dim")
    screen.text(_roles(result.planner, result.reviewers), indent=2, style="dim")
    if result.high_risk:
        screen.text(f"high risk: {result.high_risk}", indent=2, style="dim")


def _part(screen: Screen, part: Part, *, uncut: bool = False) -> None:
    if not part:
        return
    screen.heading(part.heading)
    if part.rows:
        screen.table(part.columns, part.rows)
    hang = max((len(point.label) for point in part.points), default=0)
    for number, point in enumerate(part.points):
        text, *details = (said if uncut else clip(said, MOST_CHARACTERS) for said in (point.text, *point.details))
        if hang > screen.width // 5 and point.label:
            label, text = "- ", f"{point.label}: {text}"
        elif point.label:
            repeated = number and part.points[number - 1].label == point.label
            label = ("" if repeated else point.label).ljust(hang + 2)
        else:
            label = "- "
        screen.text(text, indent=2, label=label, label_style="cyan")
        for detail in filter(None, details):
            screen.text(detail, indent=2 + len(label), style="dim")


def _plans(screen: Screen, record: Record) -> None:
    for file in record.files:
        if file.is_plan:
            screen.heading(f"The plan: {file.name}")
            view = parse(file.final, file.name).view.strip()
            if view.count("\n") < MOST_PLAN_LINES:
                screen.quote(view, indent=2)
            else:
                screen.text("It is too long to repeat here; the report holds it.", indent=2)


def _steps(screen: Screen, result: Result) -> None:
    rows = []
    for step in result.steps:
        lacking = f"Lacks {wording.listed(step.lacking)}." if step.lacking else ""
        shown = ", ".join(step.delivered or [wording.place(evidence) for evidence in step.evidence])
        rows.append((step.title, step.status, clip(f"{lacking} {step.note}".strip() or shown, 300)))
    _part(screen, Part("Steps of the plan", columns=("Step", "Status", "Evidence"), rows=rows))


def _findings(screen: Screen, heading: str, findings: list[Finding], result: Result, *, uncut: bool) -> None:
    if findings:
        screen.heading(f"{heading} ({len(findings)})")
    indent = 4 + max((len(finding.id) for finding in findings), default=0)
    for number, finding in enumerate(findings):
        if number:
            screen.gap()
        style = SEVERITY_STYLES[finding.severity]
        screen.text(
            one_line(finding.title), indent=2, label=finding.id.ljust(indent - 2), label_style=style, style="bold"
        )
        edited = "; edited, not yet re-reviewed" if awaits_review(finding, result) else ""
        screen.text(f"{finding.severity}, from {wording.listed(finding.lenses)}{edited}", indent=indent, style="dim")
        if finding.reason:
            screen.text(finding.reason if uncut else clip(finding.reason, MOST_CHARACTERS), indent=indent)
        for evidence in finding.evidence[: None if uncut else MOST_QUOTES]:
            _evidence(screen, evidence, indent, uncut=uncut)
        if finding.change:
            change = finding.change if uncut else clip(finding.change, MOST_CHARACTERS)
            screen.text(change, indent=indent, label="Fix: ", label_style="green")
        answer = planner_answer(finding)
        if answer and not any(dispute.id == finding.id for dispute in result.disputes):
            said = f"The planner {wording.ACTIONS[answer.action]}: {clip(answer.reason, MOST_CHARACTERS)}"
            screen.text(said, indent=indent, style="dim")


def _evidence(screen: Screen, evidence: Evidence, indent: int, *, uncut: bool) -> None:
    screen.text(one_line(wording.place(evidence)), indent=indent, style="cyan")
    lines = dedent(evidence.quote).strip("\r\n").split("\n")
    if not uncut:
        more = ["..."] if len(lines) > MOST_QUOTED_LINES else []
        lines = [line if len(line) < 300 else clip(line, 300) for line in lines[:MOST_QUOTED_LINES]] + more
    screen.quote("\n".join(lines), indent=indent)


def _disputes(screen: Screen, result: Result, disputes: list[Dispute]) -> None:
    for dispute in disputes:
        screen.heading(f"{'Deadlock' if dispute.deadlocked else 'Dispute'} on {dispute.id}: {dispute.title}")
        where = [dispute.severity, f"round{'s' * (len(dispute.rounds) > 1)} {wording.listed(map(str, dispute.rounds))}"]
        screen.text("; ".join([*where, *filter(None, [", ".join(dispute.files)])]), indent=2, style="dim")
        rows = [
            ("Position", dispute.reviewer_position, dispute.planner_position or "has not answered"),
            ("Because", dispute.reviewer_reason, dispute.planner_reason),
            (
                "Conceded",
                *("; ".join(said) or "nothing" for said in (dispute.reviewer_conceded, dispute.planner_conceded)),
            ),
        ]
        screen.table(("", "Reviewer", "Planner"), rows, even=True)
    if disputes:
        agreed = [about(finding, note=finding.status) for finding in with_status(result, "resolved", "withdrawn")]
        if titles := [section.title for section in result.sections if section.state == "agreed" and section.title]:
            agreed.append(Point(f"Sections: {'; '.join(titles)}"))
        _part(screen, Part("Agreed", agreed or [Point("Nothing yet.")]))


def _closing(screen: Screen, result: Result) -> None:
    """What waits for someone, what was left out, what it took, and the verdict."""
    _questions(screen, result)
    if result.tasks:
        screen.heading("Tasks: answer each prompt in its reply file")
    for task in result.tasks:
        screen.text(f"{task.role} ({task.lens})" if task.lens else task.role, indent=2)
        screen.whole(task.prompt_file, label="    prompt  ")
        screen.whole(task.reply_file, label="    reply   ")
    _part(screen, Part("Not checked", [Point(line) for line in result.not_checked]), uncut=True)
    _part(screen, Part("Notes", [Point(line) for line in result.notes]), uncut=True)
    screen.gap()
    screen.whole(result.run, label="Run     ")
    screen.text(wording.spent(result.usage), label="Spent   ", label_style="dim")
    for path in result.final_plans if result.unapplied else ():
        screen.whole(path, label="Plan    ")
    screen.whole(result.report, label="Report  ")
    style = TONE_STYLES[wording.tone(result)]
    screen.heading(f"{wording.headline(result)}.", style)
    screen.text(result.message, indent=2)
    for number, command in enumerate(result.next):
        screen.whole(command, label="    or: " if number else "  Next: ", style="cyan")
    screen.heading(f"VERDICT: {result.outcome.upper()}", style)


def _questions(screen: Screen, result: Result) -> None:
    for question in result.questions:
        screen.heading(f"Question {question.id}")
        screen.text(question.question, indent=2)
        if question.why:
            screen.text(question.why, indent=2, style="dim")
        for number, option in enumerate(question.options, 1):
            screen.text(option + " (recommended)" * (number == 1), indent=2, label=f"{number}. ", label_style="cyan")


def _diff_lines(screen: Screen, lines: list[Line]) -> None:
    for line in lines:
        screen.whole(SIGNS[line.kind] + line.text, style=DIFF_STYLES[line.kind])
