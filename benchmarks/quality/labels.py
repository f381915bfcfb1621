"""A model labels the findings and the final plans of a case, without being told whose they are."""

import random
from pathlib import Path
from string import ascii_uppercase

from cases import Case
from entrants import TEXT, YES_NO, Entry, ask, many, shape

PROMPT = """Grade reviews of an implementation plan.
The repository is your working directory; read it, and change nothing.
The plan as it was reviewed is {original}. Several reviewers' findings are mixed below, and you are not told whose.

1. `findings`: one entry for each. `right` is true only if you have checked, in the plan and the code, that the fault is
real and worth mending before the plan is built; false if it is mistaken, already handled, or a matter of taste.
`planted` lists the known faults (P1...) that it reports, if any.
2. `mended`: for each known fault and each revised plan, whether that plan is really free of the fault.
3. `questions`: for each, whether it is `real`: only the plan's owner could settle it, and it would change the work.

Revised plans:
{plans}

Known faults:
{planted}

Findings:
{findings}

Questions:
{questions}
"""
SCHEMA = shape(
    findings=many(id=TEXT, right=YES_NO, planted={"type": "array", "items": TEXT}),
    mended=many(fault=TEXT, plan=TEXT, mended=YES_NO),
    questions=many(id=TEXT, real=YES_NO),
)


def label(agent: str, repo: Path, folder: Path, case: Case, entries: dict[str, Entry]) -> dict[str, dict]:
    """By entrant: planted faults found and mended, gating findings and how many are right, and real questions."""
    chance = random.Random(case.key)
    letters = dict(zip(chance.sample(list(entries), len(entries)), ascii_uppercase, strict=False))
    findings = [(name, each) for name, entry in entries.items() for each in entry.findings]
    findings = {f"N{n}": pair for n, pair in enumerate(chance.sample(findings, len(findings)), 1)}
    questions = [(name, text) for name, entry in entries.items() for text in entry.run.get("questions", [])]
    questions = {f"Q{n}": pair for n, pair in enumerate(questions, 1)}
    folder.mkdir(parents=True, exist_ok=True)
    files = {"original": case.text} | {letter: entries[name].final for name, letter in letters.items() if case.planted}
    for name, text in files.items():
        (folder / f"{name}.md").write_text(text)
    prompt = PROMPT.format(
        original=folder / "original.md",
        plans=_listed(f"{name}: {folder / name}.md" for name in sorted(files) if name != "original"),
        planted=_listed(f"P{n}: {text}" for n, text in enumerate(case.planted, 1)),
        findings=_listed(f"{key}: {each['title']}. {each['reason']}" for key, (_, each) in findings.items()),
        questions=_listed(f"{key}: {text}" for key, (_, text) in questions.items()),
    )
    reply = ask(agent, repo, folder, prompt, SCHEMA, [folder / f"{name}.md" for name in files])
    marks = {each["id"]: each for each in reply["findings"]}
    real = {each["id"] for each in reply["questions"] if each["real"]}
    scores = {}
    for name, letter in letters.items():
        own = {key: each for key, (owner, each) in findings.items() if owner == name}
        gating = [key for key, each in own.items() if each["gating"]]
        scores[name] = {
            "found": len({fault for key in own for fault in marks[key]["planted"]}),
            "mended": len({each["fault"] for each in reply["mended"] if each["plan"] == letter and each["mended"]}),
            "gating": len(gating),
            "gating_right": sum(marks[key]["right"] for key in gating),
            "real_questions": sum(key in real for key, (owner, _) in questions.items() if owner == name),
        }
    return scores


def _listed(lines) -> str:
    return "\n".join(f"- {line}" for line in lines) or "(none)"
