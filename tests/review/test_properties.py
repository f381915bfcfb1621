"""What holds for any sequence of replies, shown on seeded random ones."""

import base64
import json
import random
import shutil

import pytest
from support.desk import in_plan
from support.scripted import CODE, LOANS, PLAN, STEP, edit, finding, question, review

from planproof import resume
from planproof.agents.protocol import AgentFailed, Answer
from planproof.review import calls

TITLES = ["Renewals never end", "The fine is skipped", "No test for the last day", "Holds are ignored"]
IDS = ["R1", "R2", "R3", "S1", "F1"]


class Dice:
    """An agent whose reply depends only on the seed and on which call it is."""

    resumes = False

    def __init__(self, seed, on_code, flaky):
        self.seed, self.on_code, self.flaky, self.asked = seed, on_code, flaky, []

    async def ask(self, request):
        self.asked.append(request.folder.name)
        dice = random.Random(f"{self.seed} {request.folder.name}")
        if self.flaky and dice.random() < 0.06:
            raise AgentFailed("crashed", "It crashed.")
        if self.flaky and dice.random() < 0.06:
            return Answer("APPROVED")
        return Answer(json.dumps(getattr(self, request.role)(dice, request)))

    def evidence(self, dice):
        return [
            dice.choice(
                [CODE, CODE, in_plan(STEP), {**CODE, "line": 1, "quote": "LOAN_DAYS ="}, {**CODE, "quote": "invented"}]
            )
        ]

    def review(self, dice, request):
        severities = ["blocking", "important", "nit", "suggestion"]
        count = dice.choice([0, 0, 1, 2] if request.round == 1 else [0, 0, 0, 1])
        found = [finding(dice.choice(TITLES), dice.choice(severities), self.evidence(dice)) for _ in range(count)]
        words = ["resolved", "resolved", "resolved", "reasserted", "downgraded", "withdrawn"]
        updates = {key: dice.choice(words) for key in IDS if dice.random() < 0.8}
        return review(*found, questions=[question()] * (self.flaky and dice.random() < 0.05), **updates)

    def revise(self, dice, request):
        words = ["accepted", "accepted", "partial", "rejected", "recorded"]
        decisions = [
            {"id": f"{kind}{n}", "decision": dice.choice(words), "evidence": [CODE]}
            for kind in "RSF"
            for n in range(1, 9)
        ]
        place = {"anchor": "def due_date(loan):", "path": "library/loans.py"} if self.on_code else {"anchor": STEP}
        edits = [edit(**place, text=f"    # Note {dice.random()}", fixes=[], op="insert_after")]
        return {
            "decisions": decisions,
            "edits": edits * ("send decisions only" not in request.prompt and dice.random() < 0.85),
        }

    def challenge(self, dice, request):
        return {
            "verdicts": [{"id": key, "stands": dice.random() < 0.6, "evidence": self.evidence(dice)} for key in IDS]
        }

    def verify(self, dice, request):
        return {
            "claims": [
                {
                    "claim": STEP,
                    "verdict": dice.choice(["confirmed", "confirmed", "refuted"]),
                    "evidence": self.evidence(dice),
                }
            ]
        }

    def draft(self, dice, request):
        return {"markdown": PLAN}

    judge = draft

    def clarify(self, dice, request):
        return {"questions": []}


WAYS = {
    "standard": lambda desk: desk.review(high_risk=True, write=True),
    "team": lambda desk: desk.review(preset="team", rounds=2),
    "converge": lambda desk: desk.review(preset="converge", high_risk=True, write=True),
    "cross": lambda desk: desk.review(preset="cross", review_with=["cmd:git"], baseline=False, write=True),
    "plan": lambda desk: desk.draft(out="new.md"),
    "fix": lambda desk: desk.review_code("library/loans.py", fix=True),
}


def cast(monkeypatch, way, seed, flaky):
    agent = Dice(seed, way == "fix", flaky)
    monkeypatch.setattr(calls, "get_agent", lambda spec: agent)
    return agent


def start_over(desk):
    shutil.rmtree(desk.root / ".planproof", ignore_errors=True)
    restore_files(desk)


def restore_files(desk):
    desk.plan.write_text(PLAN)
    desk.project.write("library/loans.py", LOANS)
    for name in ("new.md", "docs/plans/renew-review.html"):
        (desk.root / name).unlink(missing_ok=True)


@pytest.mark.parametrize("way", WAYS)
def test_no_replies_give_approved_with_a_gating_finding_open(desk, monkeypatch, way):
    outcomes = set()
    for seed in range(20):
        start_over(desk)
        cast(monkeypatch, way, seed, flaky=True)
        result = WAYS[way](desk)
        while result.questions:
            result = resume(answers={each.id: "1" for each in result.questions})
        outcomes.add(result.outcome)
        if result.outcome == "approved":
            phases = desk.record().phases
            last_review = max(n for n, phase in enumerate(phases) if phase.kind == "review")
            assert not any(phase.edits for phase in phases[last_review:]), seed
            assert not any(each.error for each in phases[last_review].reviews), seed
            for found in result.findings:
                assert found.status != "open" and (found.status, found.severity) != ("unsupported", "blocking"), seed
                if found.severity in ("blocking", "important") and found.status in ("resolved", "withdrawn"):
                    assert any(
                        e.by != "planner" and e.action in ("resolved", "withdrawn", "refuted") for e in found.history
                    ), seed
    assert "approved" in outcomes and len(outcomes) > 1


def essence(desk, result):
    files = {
        path.name: path.read_text()
        for path in (desk.plan, desk.root / "new.md", desk.root / "library/loans.py")
        if path.exists()
    }
    return result.model_dump(include={"outcome", "stop", "rounds", "findings", "edits", "exit_code"}), files


@pytest.mark.parametrize("way", WAYS)
def test_a_run_stopped_after_any_line_resumes_to_the_same_result(desk, monkeypatch, way):
    for seed in range(40):
        start_over(desk)
        agent = cast(monkeypatch, way, seed, flaky=False)
        whole = WAYS[way](desk)
        if whole.edits and whole.rounds > 1 and whole.usage.calls < 16:
            break
    expected, every_call = essence(desk, whole), sorted(agent.asked)
    assert whole.edits
    journal = desk.journal(whole)
    lines = journal.read_bytes().splitlines(keepends=True)
    for cut in range(1, len(lines) + 1):
        kept = [json.loads(line) for line in lines[:cut]]
        journal.write_bytes(b"".join(lines[:cut]) + b"".join(lines[cut : cut + 1])[:30])  # and a torn line
        restore_files(desk)
        for index, event in enumerate(kept):
            for write in event.get("writes", []) if index + 1 < cut else []:
                desk.project.write(write["name"], base64.urlsafe_b64decode(write["after"]))
        agent.asked.clear()
        assert essence(desk, resume()) == expected, f"after line {cut}"
        assert len(agent.asked) + sum(event["type"] == "replied" for event in kept) == len(every_call), (
            f"after line {cut}"
        )
