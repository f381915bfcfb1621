"""A `cmd:` agent that plays rules, replies for it to give, and a small project for it to review.

    library = Library(project)                     # a committed project with the plan `library.plan`
    library.agent.play(*fixed_once())              # or: when("review", review(finding()), round=1), ...
    code, result = library.review("--write")       # the JSON result
    assert len(library.agent.requests("review")) == 2

Run as a program (`scripted.py FOLDER`), this file is the agent. It needs only the standard library.
"""

import fcntl
import json
import os
import shlex
import sys
import time
from pathlib import Path

LOANS = """LOAN_DAYS = 21


def due_date(loan):
    return loan.started + days(LOAN_DAYS)


def is_overdue(loan, today):
    return today > due_date(loan)
"""
PLAN = """# Let readers renew a loan

## Goal
A reader can keep a book for longer without coming to the desk.

## Steps
- Modify: `library/loans.py`
- [ ] Move the due date forward when the reader asks.

## Testing
Try it once by hand.
"""
PLAN_NAME = "docs/plans/renew.md"
FILES = {
    "library/loans.py": LOANS,
    "docs/hours.txt": "Opening hours\nThe reading room is shut on the first Monday of a month.\n",
    PLAN_NAME: PLAN,
}

ANCHOR = "Try it once by hand."
MENDED = "Test a renewal on the due date and on the day after."
MENDED_PLAN = PLAN.replace(ANCHOR, MENDED)
STEP = "Move the due date forward when the reader asks."
"""A second place to anchor an edit."""

CODE = {"path": "library/loans.py", "line": 9, "quote": "return today > due_date(loan)"}
UNPROMPTED = {"path": "docs/hours.txt", "line": 2, "quote": "The reading room is shut on the first Monday of a month."}
"""No prompt holds this, so it proves that a reviewer can read the repository."""


def finding(title="The last day of a loan has no test", severity="blocking", evidence=(CODE,), **fields):
    reason, change = "A renewal on the due date is the case most likely to be wrong.", "Test both sides of that day."
    return {"title": title, "severity": severity, "reason": reason, "change": change, "evidence": [*evidence], **fields}


def question(text="May an overdue loan be renewed?", options=("No, it must come back first", "Yes, after a fine")):
    return {"question": text, "why": "It decides where the check goes.", "options": [*options]}


def review(*findings, questions=(), inspected=(UNPROMPTED,), **updates):
    """`review(finding(), R1="resolved")`"""
    return {
        "summary": "I read the plan and the loan code.",
        "inspected": [*inspected],
        "findings": [*findings],
        "updates": [
            {"id": id, "status": status, "reason": "I read the comparison again.", "evidence": [CODE]}
            for id, status in updates.items()
        ],
        "questions": [*questions],
    }


def edit(anchor=ANCHOR, text=MENDED, fixes=("R1",), op="replace", **fields):
    return {"op": op, "anchor": anchor, "text": text, "fixes": [*fixes], **fields}


def revision(*edits, questions=(), **decisions):
    """`revision(edit(), R2="rejected")`. What an edit fixes is accepted unless a keyword says otherwise."""
    decided = {id: "accepted" for each in edits for id in each["fixes"]} | decisions
    reasons = {"rejected": "The comparison is already strict, so that day is safe."}
    return {
        "decisions": [
            {"id": id, "decision": decision, "reason": reasons.get(decision, "That is right."), "evidence": [CODE]}
            for id, decision in decided.items()
        ],
        "edits": [*edits],
        "questions": [*questions],
    }


def when(role, reply=None, *, lens=None, round=None, nth=None, sleep=0, append=None, exit=None, raw=None):
    """A rule. The first that fits a request is played; `nth` fits only the nth request like that, from 1.

    It sleeps, appends text to files (`{path: text}`, relative to the repository), and then fails with the code `exit`
    (saying `raw` on stderr), or prints `raw`, or prints `reply` as JSON.
    """
    match = {key: value for key, value in {"role": role, "lens": lens, "round": round}.items() if value is not None}
    output = raw if raw is not None or exit else json.dumps(reply)
    return {"match": match, "nth": nth, "sleep": sleep, "append": append or {}, "exit": exit, "output": output}


def clean():
    return [when("review", review())]


def fixed_once():
    """R1 is raised, mended and confirmed."""
    return [
        when("review", review(finding()), round=1),
        when("revise", revision(edit())),
        when("review", review(R1="resolved")),
    ]


def deadlocked():
    """The planner keeps turning R1 down, and the reviewer keeps holding to it."""
    return [
        when("review", review(finding()), round=1),
        when("revise", revision(R1="rejected")),
        when("review", review(R1="reasserted")),
    ]


class ScriptedAgent:
    """Keeps its rules and its log in `folder`, which should lie outside the repository."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.spec = "cmd:" + shlex.join([sys.executable, "-IS", __file__, str(self.folder)])
        self._log, self._rules = self.folder / "requests.jsonl", self.folder / "rules.json"

    def play(self, *rules):
        self._rules.write_text(json.dumps(rules))
        return self

    def requests(self, role=None, **fields):
        """What it was asked, in order; each with its `pid` and the time `at`."""
        whole_lines = self._log.read_text().split("\n")[:-1] if self._log.exists() else []
        wanted = fields | ({"role": role} if role else {})
        return [request for request in map(json.loads, whole_lines) if _fits(request, wanted)]

    def wait_for(self, role, count=1, **fields):
        deadline = time.monotonic() + 90
        while len(found := self.requests(role, **fields)) < count:
            assert time.monotonic() < deadline, f"the agent was never asked to {role}"
            time.sleep(0.03)
        return found[-1]

    def answer(self, request):
        with self._log.open("a") as log:
            fcntl.flock(log, fcntl.LOCK_EX)  # parallel calls must agree on which is the nth
            print(json.dumps({**request, "pid": os.getpid(), "at": time.time()}), file=log, flush=True)
            rule = next((rule for rule in json.loads(self._rules.read_text()) if self._plays(rule, request)), None)
        if rule is None:
            sys.exit(f"no rule fits role {request['role']}, lens {request['lens']}, round {request['round']}")
        time.sleep(rule["sleep"])
        for path, text in rule["append"].items():
            with Path(path).open("a") as file:
                file.write(text)
        if rule["exit"]:
            print(rule["output"] or "the scripted agent failed", file=sys.stderr)
            sys.exit(rule["exit"])
        sys.stdout.buffer.write(rule["output"].encode())

    def _plays(self, rule, request):
        return _fits(request, rule["match"]) and rule["nth"] in (None, len(self.requests(**rule["match"])))


def _fits(request, fields):
    return all(request.get(key) == value for key, value in fields.items())


class Library:
    """The `project` fixture, filled with a lending library and a sound plan for it."""

    def __init__(self, project):
        self.project, self.root = project, project.root
        project.commit(FILES)
        self.plan = project.root / PLAN_NAME
        self.agent = ScriptedAgent(project.root.with_name(f"{project.root.name}-agent"))

    def review_args(self, *args):
        """One reviewer, unless the arguments choose a panel."""
        panel = () if {"--preset", "--reviewers", "--lens", "--high-risk"} & set(args) else ("--reviewers", "1")
        return ["review", PLAN_NAME, "--agent", self.agent.spec, *panel, *args]

    def review(self, *args, **options):
        """The exit code and the JSON result."""
        return self.project.json(*self.review_args(*args), **options)


def statuses(result):
    return {finding["id"]: finding["status"] for finding in result["findings"]}


if __name__ == "__main__":
    ScriptedAgent(sys.argv[1]).answer(json.load(sys.stdin))
