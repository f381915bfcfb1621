"""What happens to a plan before a coding agent presents it. It starts on every plan, so it imports little."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from planproof.document import Source, decode, parse, read_source
from planproof.errors import PlanproofError
from planproof.facts import check_plans
from planproof.facts.model import Claim
from planproof.integrations.tally import Tally
from planproof.render.plain import one_line
from planproof.repo import Repo, open_repo
from planproof.settings import load_settings

REVIEW_SECONDS = 900
MOST_RETURNS = 2
MOST_LISTED = 25
DESIGN_DECISION = (
    r"(?i)\b(?:architecture|design (?:decision|choice)s?|trade-?offs?|alternatives?|option [AB12]|redesign|migration"
    r"|schema change|breaking change|new (?:dependency|service))\b|架构|设计决策|权衡|取舍|备选方案|选型|迁移"
)


@dataclass(frozen=True)
class Advice:
    back: str = ""
    """For the model: why the plan must wait."""
    note: str = ""
    """For the user, if the plan is presented."""
    warns: bool = False
    """The user should read the note before they approve."""
    offers: bool = False


class Plan:
    """A plan that has been checked. `path` is None where it exists only in the conversation."""

    def __init__(self, source: Source, path: Path | None, repo: Repo) -> None:
        self.source, self.path, self.repo = source, path, repo
        self.settings = load_settings(repo.root)
        self.document = parse(source.text, repo.relative(path) or str(path) if path else "<stdin>")
        self.claims = check_plans([self.document], repo, ignore=self.settings.get("ignore", ()))[0].claims
        self.errors = [claim for claim in self.claims if claim.severity == "error"]

    @property
    def is_trivial(self) -> bool:
        changed = {claim.path for claim in self.claims if claim.path and claim.intent in ("create", "modify", "delete")}
        return len(changed) < 2 and not re.search(DESIGN_DECISION, self.document.view)

    @cached_property
    def earlier_review(self) -> Advice | None:
        """What a review of this very text came to."""
        if not (self.settings.get("state_dir") or (self.repo.root / ".planproof" / "runs").is_dir()):
            return None
        from planproof.integrations.auto_review import earlier_review

        return earlier_review(self)


def answer(data: bytes, repo: Path | None = None) -> dict[str, Any]:
    """The reply to Claude Code's event. Whatever goes wrong, the user still gets their plan."""
    if os.environ.get("PLANPROOF_ACTIVE"):
        return {}
    tool_input = None
    try:
        event = json.loads(data)
        tool_input = event.get("tool_input")
        advice = _on_event(event, repo)
    except Exception as error:
        cause = str(error) if isinstance(error, PlanproofError) else f"{type(error).__name__}: {error}"
        advice = Advice(note=f"planproof did not check this plan: {one_line(cause)[:400]}", warns=True)
    if advice.back:
        return _decision("deny", advice.back)
    if advice.warns and isinstance(tool_input, dict):
        return warning(advice.note, tool_input)
    return {"systemMessage": advice.note} if advice.note else {}


def warning(note: str, tool_input: dict[str, Any]) -> dict[str, Any]:
    """Claude Code shows a `systemMessage` only after approval, and the reason of an `ask` only beside an input."""
    return {"systemMessage": note, **_decision("ask", note, updatedInput=tool_input)}


def _decision(decision: str, reason: str, **more: object) -> dict[str, Any]:
    fields = {"hookEventName": "PreToolUse", "permissionDecision": decision, "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {**fields, **more}}


def _on_event(event: dict[str, Any], repo: Path | None) -> Advice:
    if event.get("tool_name", "ExitPlanMode") != "ExitPlanMode":
        return Advice()
    text, file = (event.get("tool_input", {}).get(key) for key in ("plan", "planFilePath"))
    if not text and not file:
        raise PlanproofError("no plan file was written.")
    source = decode(text.encode(errors="replace"), "the plan") if text else read_source(Path(file))
    path = Path(file) if file and Path(file).is_file() else None
    plan = Plan(source, path, open_repo(repo or Path(event.get("cwd") or "."), climb=repo is None))
    tally = Tally(f"{event.get('session_id')} {file}", plan.document.title)

    advice = _consider(plan, may_offer=not tally.offered and tally.returns < MOST_RETURNS)
    if not advice.back and _wants_review(plan):
        from planproof.integrations.auto_review import review_once

        reviewed = review_once(plan)
        advice = replace(reviewed, note=f"{advice.note} {reviewed.note}")
    if not advice.back:
        tally.passed()
    elif tally.returns >= MOST_RETURNS:
        tally.gave_up()
        return Advice(note=f"{advice.note}\nIt was sent back twice already.", warns=True)
    else:
        try:
            tally.sent_back(offered=advice.offers)
        except PlanproofError as error:  # without a count, it might be sent back for ever
            return Advice(note=f"{advice.note}\nIt was not sent back: {error}", warns=not advice.offers)
    return advice


def advise(name: str, stdin: bytes | None, repo: Path | None = None) -> Advice:
    """For an agent without a hook. It starts the review itself, since that can outlast a command."""
    path = Path(name).absolute() if stdin is None else None
    plan = Plan(read_source(path) if path else decode(stdin or b"", "standard input"), path, open_repo(repo))
    inside = bool(os.environ.get("PLANPROOF_ACTIVE"))
    advice = _consider(plan, may_offer=not inside)
    if advice.back or inside or not _wants_review(plan):
        return advice
    preset = plan.settings.get("auto_review_preset")
    flag = f", with --preset {one_line(preset)!r}" if preset else ""
    return Advice(f"The user has asked for plans like this to be reviewed first. Use the review-plan skill{flag}.")


def _wants_review(plan: Plan) -> bool:
    return bool(plan.settings.get("auto_review")) and not plan.is_trivial and not plan.earlier_review


def _consider(plan: Plan, *, may_offer: bool) -> Advice:
    note = f"planproof: {_counts(plan.claims)}."
    if plan.errors:
        lines = listed([_describe(claim) for claim in plan.errors])
        return Advice(
            f"planproof checked this plan against the repository, and found these claims false:\n{lines}\n"
            "Read the code, correct the plan and whatever rests on these claims, then present it again. If the check "
            "is wrong about a line, end that line with <!-- planproof: ignore -->.",
            f"{note} Still false:\n{lines}",
        )
    chosen = plan.settings.get("auto_review")
    if not (may_offer if chosen is None else chosen) or plan.is_trivial:
        return Advice(note=note)
    if plan.earlier_review:
        return replace(plan.earlier_review, note=f"{note} {plan.earlier_review.note}")
    return Advice(note=note) if chosen else Advice(_offer(), note, offers=True)


def _offer() -> str:
    from planproof.agents import PROGRAMS, running_inside

    vendors = {vendor for name, vendor in PROGRAMS.items() if name == running_inside() or shutil.which(name)}
    cross = ", `cross` (another vendor's model reviews, and so sees the code)" if len(vendors) > 1 else ""
    return (
        "planproof found no false claim, and nothing needs mending. It can also have an independent model review plans "
        "like this one, which spends model calls. Unless the user has just told you, ask which they want:\n"
        f"- Always: ask for a preset, `standard` (1 to 3 calls), `team` (5 to 7 reviewers){cross}. Run "
        "`planproof config set auto-review true` and `planproof config set auto-review-preset NAME`.\n"
        "- This once: use planproof's review-plan skill.\n"
        "- Never: run `planproof config set auto-review false`.\n"
        "Tell them that `planproof config` changes it later. Then present the plan again."
    )


def listed(lines: Sequence[str]) -> str:
    more = [f"and {len(lines) - MOST_LISTED} more"] if len(lines) > MOST_LISTED else []
    return "\n".join(f"- {one_line(line)[:1500]}" for line in [*lines[:MOST_LISTED], *more])


def _describe(claim: Claim) -> str:
    correction = f" Correction: `{claim.correction}`" if claim.correction else ""
    return f"line {claim.line}, `{claim.text[:200]}`: {claim.evidence.rstrip('.')}.{correction}"


def _counts(claims: Sequence[Claim]) -> str:
    counts = Counter[str](claim.severity or claim.verdict for claim in claims)
    words = {"confirmed": "confirmed", "planned": "planned", "error": "false", "warning": "doubtful"}
    parts = [f"{counts[key]} {word}" for key, word in words.items() if counts[key] or key in ("confirmed", "error")]
    return f"of the plan's claims, {', '.join(parts)}, {counts['unverifiable']} unverifiable"
