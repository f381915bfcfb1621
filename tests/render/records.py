"""Records built by hand: one run that has a bit of everything, and ways to vary it."""

from planproof.review.model import (
    Call,
    ChangedFile,
    Draft,
    Edit,
    Entry,
    Evidence,
    Fact,
    Finding,
    LensReview,
    Question,
    SectionState,
    StepStatus,
    Task,
    Usage,
)
from planproof.review.result import Dispute, FileVersions, Phase, PlanEntry, Record, Result, RunSummary

NAME = "docs/plans/renew.md"
OLD, NEW = "Try it once by hand.", "Try it on the due date and on the day after."
ORIGINAL = f"""# Let readers renew a loan

## Steps

1. Read `LOAN_DAYS` in `library/loans.py`, and add `library/renewals.py`.
2. Move the due date forward when the reader asks.
   - [x] Tell the desk through `library/desk.py`.
   - [ ] Call `notify()`; see [the notes](docs/notes.md).

| Field | Meaning |
|---|---|
| `renewed` | how often |

## Testing

{OLD}

```sh
make test
```
"""
FINAL = ORIGINAL.replace(OLD, NEW)
WHEN = "2026-03-04T10:15:00+00:00"
CODE = Evidence(
    path="library/loans.py",
    line=9,
    quote="return today > due_date(loan)",
    source="code",
    context=["", "def is_overdue(loan, today):", "    return today > due_date(loan)"],
    context_line=7,
)


def in_plan(quote, line=6):
    return Evidence(quote=quote, line=line, source="plan", plan=NAME)


def said(round, by, action, reason=""):
    return Entry(round=round, by=by, action=action, reason=reason)


def finding(id, title, severity="blocking", status="open", lenses=("risk",), evidence=(CODE,), later=(), **fields):
    fields = {"reason": f"The reason for {id}.", "change": f"The fix for {id}.", **fields}
    history = [said(1, lenses[0], "raised"), *later]
    gating = severity in ("blocking", "important")
    return Finding(
        id=id,
        title=title,
        severity=severity,
        status=status,
        gating=gating,
        lenses=[*lenses],
        evidence=[*evidence],
        history=history,
        **fields,
    )


def claim(text, verdict, plan=FINAL, **fields):
    start = plan.index(text)
    line = plan.count("\n", 0, start) + 1
    return Fact(
        plan=NAME, line=line, start=start, end=start + len(text), text=text, kind="path", verdict=verdict, **fields
    )


def call(role, round, started, lens=None, **fields):
    fields = {"agent": "claude", "seconds": 12, "sent": 900, "received": 300, "usage": Usage(calls=1), **fields}
    return Call(role=role, lens=lens, round=round, started=started, **fields)


def vary(record, **changes):
    """A copy with other fields, of the record or of its result."""
    own = {key: changes.pop(key) for key in list(changes) if key in Record.model_fields}
    return record.model_copy(update={**own, "result": record.result.model_copy(update=changes)})


def busy(**changes):
    """Two rounds: R1 mended, R2 disputed, R3 a nit left on record, R4 unsupported, S1 a suggestion."""
    mended = [said(1, "planner", "accepted", "Both days matter."), said(2, "testability", "resolved", "It does now.")]
    refused = [said(1, "planner", "rejected", "The desk sets no limit."), said(2, "risk", "reasserted", "It must.")]
    findings = [
        finding("R1", "The last day has no test", "important", "resolved", ["testability"], [in_plan(OLD, 16)], mended),
        finding(
            "R2",
            "A loan can be renewed for ever",
            lenses=["risk", "correctness"],
            evidence=[CODE, in_plan("Move the due date forward")],
            later=refused,
        ),
        finding("R3", "A field is badly named", "nit", "recorded", ["correctness"], [in_plan("how often", 12)]),
        finding("R4", "Fines are lost", status="unsupported", evidence=[Evidence(path="fines.py", quote="drop(all)")]),
        finding("S1", "Send a reminder", "suggestion", later=[said(1, "planner", "recorded", "Another time.")]),
    ]
    edit = Edit(
        number=1, round=1, path=NAME, op="replace", anchor=OLD, text=NEW, fixes=["R1"], line=16, old=OLD, new=NEW
    )

    def entries(round, planner):
        pairs = ((each.id, entry) for each in findings for entry in each.history)
        return [(id, entry) for id, entry in pairs if entry.round == round and (entry.by == "planner") == planner]

    reviews = [LensReview(lens="risk", agent="codex", summary="One gap is serious.", strengths=["Small steps."])]
    first = {"blocking": 1, "important": 1, "nit": 1, "suggestion": 1}
    phases = [
        Phase(kind="check", round=1, refuted=1),
        Phase(kind="review", round=1, entries=entries(1, False), reviews=reviews, open=first, gating=2, refuted=1),
        Phase(kind="revise", round=1, entries=entries(1, True), edits=[edit], texts={NAME: FINAL}, churn=0.125),
        Phase(
            kind="review",
            round=2,
            entries=entries(2, False),
            reviews=reviews,
            open={"blocking": 1, "suggestion": 1},
            gating=1,
        ),
    ]
    dispute = Dispute(
        id="R2",
        title=findings[1].title,
        severity="blocking",
        deadlocked=True,
        reviewer_position="Cap the renewals at two.",
        reviewer_reason="Other readers wait for the book.",
        reviewer_conceded=["Staff may override it."],
        planner_position="Leave it open.",
        planner_reason="The desk sets no limit.",
        planner_conceded=[],
        rounds=[1, 2],
        files=["library/loans.py"],
    )
    result = Result(
        run="2026-03-04-renew-loan",
        mode="plan",
        preset="standard",
        outcome="needs_input",
        stop="deadlock",
        message="One finding waits for your ruling.",
        next=["planproof resume --rule R2=planner"],
        exit_code=4,
        rounds=2,
        written=False,
        targets=[NAME],
        lenses=["correctness", "risk", "testability"],
        planner="claude",
        reviewers=["codex"],
        findings=findings,
        questions=[
            Question(id="Q2", question="May a late loan be renewed?", why="It moves the check.", options=["No", "Yes"])
        ],
        answered=[Question(id="Q1", question="For how long?", answer="Two weeks")],
        disputes=[dispute],
        tasks=[],
        edits=[edit],
        sections=[
            SectionState(plan=NAME, title="Steps", line=3, state="disputed", findings=["R2"]),
            SectionState(plan=NAME, title="Testing", line=14, state="agreed"),
        ],
        not_checked=["1 claim could not be settled."],
        usage=Usage(calls=4, seconds=75),
        folder=".planproof/runs/2026-03-04-renew-loan",
        report=".planproof/runs/2026-03-04-renew-loan/report.html",
        created=WHEN,
        updated=WHEN,
    )
    record = Record(
        result=result,
        title="Let readers renew a loan",
        closing="summary",
        files=[FileVersions(name=NAME, original=ORIGINAL, final=FINAL)],
        claims=[
            claim("library/loans.py", "confirmed", evidence="it is there"),
            claim("library/renewals.py", "planned"),
            claim("library/desk.py", "refuted", severity="warning", evidence="no such file", correction="desk.py"),
            claim("notify", "unverifiable"),
            claim("docs/notes.md", "confirmed"),
        ],
        phases=phases,
        calls=[
            call("review", 1, 1000, "risk"),
            call("review", 1, 1000, "correctness", seconds=30, error="It ran out of time."),
            call("revise", 1, 1031),
            call("review", 2, 90000, "risk"),
        ],
    )
    return vary(record, **changes)


def crowded(**changes):
    """`busy`, with every section that a report can have."""
    step = {"plan": NAME, "line": 5, "by": "checker"}
    everything = {
        "steps": [
            StepStatus(number=1, title="Add renewals", status="done", delivered=["library/renewals.py"], **step),
            StepStatus(number=2, title="Tell the desk", status="missing", lacking=["desk.py"], evidence=[CODE], **step),
        ],
        "tasks": [Task(role="review", lens="risk", prompt_file="tasks/1/prompt.md", reply_file="tasks/1/reply.json")],
        "drafts": [
            Draft(leaning="least", agent="claude", markdown=ORIGINAL, refuted=2),
            Draft(leaning="careful", agent="claude", error="It ran out of time."),
            Draft(leaning="judge", agent="claude", markdown=FINAL),
        ],
        "request": "Let readers renew.",
        "requirements": ["No new table."],
        "changes": [ChangedFile(path="logo.png", status="added", digest="0", skipped="binary")],
        "notes": ["The plan was read from the work tree."],
        "high_risk": "it touches stored data",
        "goal": "Keep a book for longer.",
    }
    return busy(**(everything | changes))


def tainted(text, **changes):
    """`crowded`, with `text` in everything that a plan, a file's name or a model can supply."""
    free = {"title", "reason", "change", "quote", "summary", "question", "why", "answer", "message", "note", "error"}
    free |= {"path", "name", "plan", "text", "old", "new", "section", "evidence", "correction", "agent", "planner"}
    free |= {"targets", "reviewers", "lenses", "lens", "options", "strengths", "context", "notes", "not_checked"}
    free |= {"final", "markdown", "request", "requirements", "goal", "high_risk", "lacking", "delivered", "files"}
    free |= {"next", "prompt_file", "reply_file", "leaning", "preset", "run", "report"}
    free |= {f"{side}_{part}" for side in ("reviewer", "planner") for part in ("position", "reason", "conceded")}

    def taint(value, key=None):
        if isinstance(value, dict):
            return {name: taint(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return [taint(item, key) for item in value]
        return f"{value}{text}" if isinstance(value, str) and key in free else value

    return Record.model_validate(taint(crowded(**changes).model_dump()))


def summary(number=1, **fields):
    fields = {
        "run": "2026-03-04-renew-loan",
        "title": "Let readers renew a loan",
        "outcome": "approved",
        "open": 0,
        "unapplied": False,
        **fields,
    }
    same = {"mode": "plan", "preset": "cross", "rounds": 2, "targets": [NAME], "created": WHEN, "updated": WHEN}
    return RunSummary(number=number, planner="claude", reviewers=["codex"], **same, **fields)


def gallery_entries():
    return [
        PlanEntry(
            name=NAME, title="Renew a loan", goal="Keep a book.", badge="approved", latest=summary(), report="a.html"
        ),
        PlanEntry(
            name="fines.md", title="Charge fines", badge="open findings", latest=summary(outcome="revise", open=3)
        ),
        PlanEntry(name="holds.md", title="Hold a book", badge="stale", latest=summary(), report="runs/b c/report.html"),
        PlanEntry(name="cards.md", title="Replace a lost card", badge="never reviewed"),
        PlanEntry(name="hours.md", title="Open on Sundays", badge="not approved", latest=summary(outcome="failed")),
    ]
