"""The skills, subagents and hook that coding agents are given. Every form is made from the same templates."""

import json
import shlex
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from planproof.integrations.hook import REVIEW_SECONDS, warning
from planproof.review.lenses import builtin_lenses

Form = Literal["plugin", "claude", "agents"]
"""Claude Code's plugin, Claude Code's own folders, or the open Agent Skills form."""

TEMPLATES = Path(__file__).with_name("templates")
PREFIX = "planproof-"
"""Outside a plugin, which has a namespace of its own, every name starts with this."""

IN_PLACE_OF_HOOK = "before-presenting-a-plan"
"""Codex shows its model only the names of skills, so this one's name says when to use it."""

SUBAGENTS = ("architecture", "completeness", "testability", "risk", "conventions", "ux", "accessibility", "adversarial")
RUN_TOOLS = (
    *(f"Bash(planproof {command} *)" for command in ("review", "plan", "status", "resume")),
    "Edit(.planproof/runs/**/reply.json)",
)


def skill_files(form: Form) -> dict[str, str]:
    """Texts by their path under the agent's folder."""
    prefix = "" if form == "plugin" else PREFIX
    shared = {"claude": form != "agents", "prefix": prefix or "planproof:", "run_tools": ", ".join(RUN_TOOLS)}
    shared["background"] = "" if form == "agents" else " --background"  # Codex's sandbox ends what a command leaves
    files = {}
    for path in sorted((TEMPLATES / "skills").glob("*.md")):
        if path.stem == IN_PLACE_OF_HOOK and form != "agents":
            continue
        name = prefix + path.stem
        files[f"skills/{name}/SKILL.md"] = _render(f"skills/{path.name}", name=name, **shared)
    if form != "agents":
        lenses = {lens.name: lens for lens in builtin_lenses()}
        for lens in (lenses[name] for name in SUBAGENTS):
            about = f"Read-only {lens.name} reviewer of a plan or a change. Use when asked for that review. It asks: "
            description = json.dumps(about + lens.description, ensure_ascii=False)  # a JSON string is YAML too
            name = prefix + lens.name
            files[f"agents/{name}.md"] = _render("reviewer.md", name=name, description=description, lens=lens)
    return files


def _render(template: str, **values: object) -> str:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, keep_trailing_newline=True)
    return environment.get_template(template).render(values)


def hook_entry() -> dict[str, Any]:
    """An entry of Claude Code's `PreToolUse` hooks. The shell speaks up where planproof itself cannot."""
    missing = _note("it is not on PATH. Install it from its checkout or git URL with uv tool install or pipx install")
    broken = _note("it failed to run. Try planproof doctor")
    command = f"if command -v planproof >/dev/null 2>&1; then planproof hook || {broken}; else {missing}; fi"
    handler = {
        "type": "command",
        "command": command,
        "timeout": REVIEW_SECONDS + 60,
        "statusMessage": "planproof is checking the plan",
    }
    return {"matcher": "ExitPlanMode", "hooks": [handler]}


def _note(cause: str) -> str:
    return "echo " + shlex.quote(json.dumps(warning(f"planproof did not check this plan: {cause}.", {})))
