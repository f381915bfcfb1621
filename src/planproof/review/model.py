"""The things that a run keeps books of. They are stored in the journal, so a field is never renamed or removed."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Mode = Literal["plan", "code", "code-vs-plan"]
Severity = Literal["blocking", "important", "nit", "suggestion"]
Status = Literal["open", "resolved", "withdrawn", "recorded", "dismissed", "unsupported"]
Role = Literal["review", "revise", "challenge", "verify", "draft", "judge", "baseline", "clarify"]
Action = Literal[
    Literal["raised", "seconded", "reopened", "overturned"],  # a reviewer or the checker reports it
    Literal["resolved", "reasserted", "downgraded", "withdrawn"],  # a reviewer's update
    Literal["accepted", "partial", "rejected", "recorded"],  # the planner's decision
    Literal["upheld", "refuted"],  # another lens challenges it
    Literal["dismissed", "ruled", "extended"],  # the user
]

SEVERITIES: tuple[Severity, ...] = ("blocking", "important", "nit", "suggestion")
SERIOUS: tuple[Severity, ...] = ("blocking", "important")
PLANNER_ROLES: tuple[Role, ...] = ("revise", "draft", "judge", "baseline", "clarify")

# Who acts on a finding, besides the lenses.
CHECKER, PLANNER, USER, VERIFIER, FRESH = "checker", "planner", "user", "verifier", "fresh"


class Model(BaseModel):
    model_config = ConfigDict(defer_build=True, ser_json_bytes="base64", val_json_bytes="base64")


class Evidence(Model):
    path: str | None = None
    """None quotes the plan, or a command's output."""
    line: int | None = None
    quote: str
    source: Literal["code", "plan", "removed", "command", "user"] | None = None
    """Where the quote was found. None: nowhere."""
    plan: str | None = None
    """Which file of the plan holds it."""
    context: list[str] = []
    """The lines around quoted code, as they were then; the first is line `context_line`."""
    context_line: int | None = None


class Entry(Model):
    """One line of a finding's history."""

    round: int
    by: str
    """A lens, or `checker`, `verifier`, `planner` or `user`."""
    action: Action
    severity: Severity | None = None
    """The finding's, after this entry."""
    reason: str = ""
    evidence: list[Evidence] = []


class Finding(Model):
    id: str
    title: str
    severity: Severity
    status: Status = "open"
    gating: bool = True
    """Whether it stands in the way of approval while it is open."""
    lenses: list[str]
    reason: str = ""
    change: str = ""
    evidence: list[Evidence] = []
    section: str | None = None
    """The title of the plan's section that it concerns."""
    fact: str | None = None
    """For the checker's findings: what identifies the claim from one check to the next."""
    history: list[Entry] = []


class Question(Model):
    id: str
    question: str
    why: str = ""
    options: list[str] = []
    """The recommended one first."""
    asked_by: str = ""
    round: int = 0
    answer: str | None = None


class Edit(Model):
    """An edit that was applied to the working copy of the plan, or to the code."""

    number: int
    """From 1, through the whole run."""
    round: int
    path: str
    op: Literal["replace", "insert_after", "create"]
    anchor: str
    text: str
    fixes: list[str] = []
    line: int
    """Where it starts, in the text as it was before its batch."""
    old: str
    new: str
    section: str | None = None


class Usage(Model):
    """None is unknown. A total is None if any of its calls is."""

    calls: int = 0
    input_tokens: int | None = None
    cached_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    seconds: float = 0
    """Time during which at least one call was under way."""


class Call(Model):
    role: Role
    lens: str | None = None
    round: int
    agent: str
    model: str | None = None
    attempt: int = 1
    """2: the reply had gone back with its faults."""
    started: float
    """Seconds since the epoch."""
    seconds: float
    sent: int
    received: int
    """Bytes of the prompt and of the reply."""
    usage: Usage
    error: str | None = None


class Fact(Model):
    """A claim of the plan, with the verdict of the checker or of the verifier."""

    plan: str
    line: int | None
    start: int | None = None
    end: int | None = None
    """Offsets in the text that was checked. The verifier's claims have none."""
    text: str
    kind: str
    verdict: Literal["confirmed", "planned", "refuted", "unverifiable"]
    severity: Literal["error", "warning"] | None = None
    evidence: str = ""
    correction: str | None = None
    path: str | None = None
    intent: str | None = None


class StepStatus(Model):
    """A row of the table that holds the code against the plan."""

    number: int
    title: str
    plan: str
    line: int
    status: Literal["done", "partial", "missing", "changed", "unverified"]
    by: str
    """`checker`, or the lens whose verified evidence marked it."""
    note: str = ""
    delivered: list[str] = []
    lacking: list[str] = []
    evidence: list[Evidence] = []


class ChangedFile(Model):
    path: str
    status: Literal["added", "modified", "deleted", "renamed", "whole"]
    """`whole`: a file that was named as the target."""
    old_path: str | None = None
    digest: str
    part: int | None = None
    """Which part of the diff holds it. None: no reviewer is given it."""
    skipped: Literal["binary", "generated", "too large"] | None = None


class LensReview(Model):
    lens: str
    agent: str
    summary: str = ""
    strengths: list[str] = []
    error: str | None = None
    """Why the lens was lost."""


class Draft(Model):
    leaning: str
    """The planner's leaning, or `judge`."""
    agent: str
    markdown: str = ""
    refuted: int = 0
    error: str | None = None


class SectionState(Model):
    plan: str
    title: str
    line: int
    state: Literal["agreed", "disputed"]
    findings: list[str] = []


class Task(Model):
    """A call that waits for the host."""

    role: Role
    lens: str | None
    prompt_file: str
    reply_file: str
