"""The ways to get a plan reviewed and mended: planproof with a preset, and the rival's two plain requests."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import anyio
from cases import Case

import planproof
from planproof.agents import get_agent
from planproof.agents.protocol import AwaitingHost, Request
from planproof.api.managing import load_record

RIVAL = "rival"
SEVERITIES = (
    "blocking (built as written, it fails or does harm), important (a concrete gap that would cost rework), "
    "nit or suggestion"
)
REVIEW = f"""Review this implementation plan against the repository, which is your working directory. Read the code, and
change nothing. Report its faults: false statements about the code, design faults, and what it leaves out.
Give each a severity: {SEVERITIES}."""
FIX = """Here are an implementation plan and a review of it. The repository is your working directory; read it, and
change nothing. Fix the plan, and return the whole of it."""


class Waiting(Exception):
    """The host has prompts to answer."""

    def __init__(self, prompts):
        self.prompts = list(prompts)


@dataclass
class Entry:
    """What one entrant made of one case."""

    findings: list[dict]
    final: str
    run: dict = field(default_factory=dict)


def shape(**fields):
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def many(**fields):
    return {"type": "array", "items": shape(**fields)}


TEXT, YES_NO = {"type": "string"}, {"type": "boolean"}


def ask(agent: str, repo: Path, folder: Path, prompt: str, schema: dict, readable=()) -> dict:
    """One call outside planproof's loop. Its reply is kept, so that a second pass pays nothing."""
    kept = folder / "answer.json"
    if not kept.exists():
        request = Request("review", None, 1, prompt, schema, repo, folder, timeout=1800, readable=tuple(readable))
        try:
            answer = json.loads(anyio.run(get_agent(agent).ask, request).text)
        except AwaitingHost as task:
            raise Waiting([task.prompt_file]) from None
        folder.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(answer))
    return json.loads(kept.read_text())


def plain_review(agent: str, repo: Path, folder: Path, case: Case, text: str) -> list[dict]:
    severity = {"type": "string", "enum": ["blocking", "important", "nit", "suggestion"]}
    schema = shape(findings=many(title=TEXT, severity=severity, reason=TEXT, change=TEXT))
    return ask(agent, repo, folder, f"{REVIEW}\n\n{_given(case, text)}", schema)["findings"]


def rival(agent: str, repo: Path, folder: Path, case: Case) -> Entry:
    findings = plain_review(agent, repo, folder / "review", case, case.text)
    review = json.dumps(findings, ensure_ascii=False, indent=1)
    prompt = f"{FIX}\n\n{_given(case, case.text)}\n\n<review>\n{review}\n</review>"
    final = ask(agent, repo, folder / "fix", prompt, shape(markdown=TEXT))["markdown"]
    return Entry([{**each, "gating": each["severity"] in ("blocking", "important")} for each in findings], final)


def with_preset(agent: str, repo: Path, folder: Path, case: Case, preset: str, reviewer: str | None) -> Entry:
    """A question gets its recommended answer, so that there is a final plan to judge."""
    where = {"repo": repo, "state_dir": folder}
    if not (folder / "runs").exists():
        flags = {"preset": preset, "agent": agent, "review_with": reviewer, "goal": case.entry.get("goal")}
        if preset == "cross":
            flags["baseline"] = False
            if not reviewer:  # one vendor plays both sides
                folder.mkdir(parents=True, exist_ok=True)
                flags["preset"] = folder / "cross.toml"
                flags["preset"].write_text('extends = "cross"\ntwo-vendors = false\n')
        result = planproof.review("-", stdin_text=case.text, stdin_filename=case.entry["plan"], **flags, **where)
    elif (result := load_record(**where).result).outcome in ("failed", "interrupted") or any(
        Path(task.reply_file).exists() for task in result.tasks
    ):
        result = planproof.resume(**where)
    while result.questions:
        result = planproof.resume(
            answers={each.id: "1" if each.options else "You decide." for each in result.questions}, **where
        )
    if result.tasks:
        raise Waiting(Path(task.prompt_file) for task in result.tasks)
    return _entry(load_record(**where))


def _entry(record) -> Entry:
    result = record.result
    findings = [
        each.model_dump(include={"title", "reason", "change"})
        | {"gating": each.gating and not any(e.by == "checker" and e.action == "recorded" for e in each.history)}
        for each in result.findings
        if each.status != "unsupported"
    ]
    run = {
        "outcome": result.outcome,
        "stop": result.stop,
        "rounds": result.rounds,
        "questions": [each.question for each in result.answered],
        "lenses": len(result.lenses),
        "calls": len(record.calls),
        "sent_back": sum(call.attempt == 2 for call in record.calls),
        "sent": sum(call.sent for call in record.calls),
        "received": sum(call.received for call in record.calls),
    }
    return Entry(findings, record.files[0].final, run)


def _given(case: Case, text: str) -> str:
    goal = f"The goal: {case.entry['goal']}\n\n" if case.entry.get("goal") else ""
    return f"{goal}<plan name={case.entry['plan']!r}>\n{text}\n</plan>"
