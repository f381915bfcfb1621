"""`--format review-loop`: the JSON that scripts written for a planner and a reviewer read, a line per phase."""

import json
from typing import Any

from planproof.render.selection import planner_answer, with_status
from planproof.render.telling import raised_in
from planproof.render.wording import place
from planproof.review.model import PLANNER, SERIOUS, Entry, Evidence, Finding, Question
from planproof.review.result import Phase, Record

Json = dict[str, Any]

STATUSES = {"raised": "new", "seconded": "new", "reopened": "reasserted", "overturned": "reasserted"}
STATUSES |= {"upheld": "reasserted", "refuted": "withdrawn", "recorded": "new"}
STATUSES |= {status: status for status in ("resolved", "reasserted", "downgraded", "withdrawn")}
GROUPS = {"blocking": "blockingIssues", "important": "importantIssues", "nit": "nitpicks"}
GROUPS |= {"suggestion": "optionalSuggestions"}


def render_review_loop(record: Record) -> str:
    """The checker has no voice in this format, so its findings go with the next reviewer's."""
    lines: list[Json] = []
    plans = {file.name: file.original for file in record.files if file.is_plan}
    checks: list[Phase] = []
    for phase in record.phases:
        if phase.kind == "check":
            checks.append(phase)
        elif phase.kind == "revise":
            if any(entry.action == "raised" for check in checks for _, entry in check.entries):
                lines.append(_reviewer(record, checks))
                checks = []
            plans |= phase.texts
            lines.append(_planner(record, phase, "\n\n".join(plans.values())))
        elif phase.kind != "user":
            lines.append(_reviewer(record, [*checks, phase]))
            checks = []
    if any(check.entries for check in checks):
        lines.append(_reviewer(record, checks))
    return "\n".join(json.dumps(line) for line in (*lines, _end(record)))


def _reviewer(record: Record, phases: list[Phase]) -> Json:
    last, result = phases[-1], record.result
    findings = {finding.id: finding for finding in result.findings}
    updates: dict[str, Entry] = {}
    for name, entry in (pair for phase in phases for pair in phase.entries):
        if entry.action in STATUSES and (name not in updates or entry.action == "reasserted"):
            updates[name] = entry
    groups: dict[str, list[Json]] = {group: [] for group in GROUPS.values()}
    for name, entry in updates.items():
        issue = _issue(findings[name], STATUSES[entry.action], entry)
        groups[GROUPS[issue["severity"]]].append(issue)
    questions = _questions(record, last)
    deadlocked = result.stop == "deadlock" and last.round == result.rounds
    answered = bool(last.reviews) and not any(review.error for review in last.reviews)
    doubted = any(f.status == "unsupported" and f.severity == "blocking" for f in map(findings.__getitem__, updates))
    return {
        "round": last.round,
        "approved": answered and not (last.gating or questions or doubted),
        "requiresHumanInput": bool(questions) or deadlocked,
        **groups,
        "questionsForHuman": questions,
        "summary": "\n".join(filter(None, (review.error or review.summary for review in last.reviews))),
    }


def _planner(record: Record, phase: Phase, plan: str) -> Json:
    decisions = {name: entry for name, entry in phase.entries if entry.by == PLANNER}
    suggestions = {finding.id for finding in record.result.findings if finding.severity == "suggestion"}

    def decided(*actions: str, suggested: bool) -> list[str]:
        return [n for n, entry in decisions.items() if entry.action in actions and (n in suggestions) == suggested]

    questions = _questions(record, phase)
    return {
        "round": phase.round,
        "acceptedFindings": decided("accepted", suggested=False),
        "partiallyAcceptedFindings": decided("partial", suggested=False),
        "rejectedFindings": decided("rejected", "recorded", suggested=False),
        "acceptedSuggestions": decided("accepted", "partial", suggested=True),
        "rejectedSuggestions": decided("rejected", suggested=True),
        "recordedSuggestions": decided("recorded", suggested=True),
        "questionsForHuman": questions,
        "updatedPlan": plan,
        "validationNotes": [
            {
                "id": name,
                "decision": entry.action,
                "evidence": _evidence(entry.evidence),
                "reason": entry.reason,
                "planChange": "\n".join(edit.text for edit in phase.edits if name in edit.fixes),
            }
            for name, entry in decisions.items()
        ],
        "readyForReview": not (questions or phase.faults),
    }


def _end(record: Record) -> Json:
    result = record.result
    answers = [(finding, answer) for finding in result.findings if (answer := planner_answer(finding))]
    return {
        "finalVerdict": result.outcome,
        "roundsCompleted": result.rounds,
        "summary": result.message,
        "majorIssuesResolved": [_issue(f, f.status) for f in with_status(result, "resolved") if f.severity in SERIOUS],
        "rejectedFindings": [
            _decision(f, answer) for f, answer in answers if answer.action == "rejected" and f.severity != "suggestion"
        ],
        "suggestionsHandled": [_decision(f, answer) for f, answer in answers if f.severity == "suggestion"],
        "remainingFindings": [
            _issue(finding, finding.status)
            for finding in with_status(result, "open", "unsupported", "recorded")
            if finding.severity != "suggestion" or not planner_answer(finding)
        ],
        "humanQuestionsAsked": [{**_question(q), "answer": q.answer} for q in (*result.answered, *result.questions)],
        "freshFinalReview": _fresh(record),
        "finalPlan": "\n\n".join(file.final for file in record.files if file.is_plan),
    }


def _fresh(record: Record) -> Json:
    phases = [phase for phase in record.phases if phase.kind == "fresh"]
    issues = raised_in(phases, record.result)
    if not phases:
        outcome = "not_performed"
    elif any(review.error for review in phases[-1].reviews):
        outcome = "failed"
    else:
        outcome = "issues_found" if any(finding.severity in SERIOUS for finding in issues) else "approved"
    return {"performed": bool(phases), "result": outcome, "issues": [_issue(f, f.status) for f in issues]}


def _issue(finding: Finding, status: str, update: Entry | None = None) -> Json:
    return {
        "id": finding.id,
        "title": finding.title,
        "severity": (update and update.severity) or finding.severity,
        "evidence": _evidence((update and update.evidence) or finding.evidence),
        "reason": (update and update.reason) or finding.reason,
        "suggestedPlanChange": finding.change,
        "status": status,
    }


def _decision(finding: Finding, answer: Entry) -> Json:
    return {"id": finding.id, "title": finding.title, "decision": answer.action, "reason": answer.reason}


def _evidence(quotes: list[Evidence]) -> str:
    return "\n".join(f"{place(evidence)}: {evidence.quote}" for evidence in quotes)


def _questions(record: Record, phase: Phase) -> list[Json]:
    return [_question(q) for q in (*record.result.answered, *record.result.questions) if q.id in phase.questions]


def _question(question: Question) -> Json:
    return {"id": question.id, "question": question.question, "whyItMatters": question.why, "options": question.options}
