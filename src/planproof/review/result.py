"""What a run comes to: the public result, and the fuller record that reports are made from."""

from typing import Any, Literal

from planproof.review.model import (
    Call,
    ChangedFile,
    Draft,
    Edit,
    Entry,
    Fact,
    Finding,
    LensReview,
    Mode,
    Model,
    Question,
    SectionState,
    Severity,
    StepStatus,
    Task,
    Usage,
)

Outcome = Literal[
    Literal["accepted", "abandoned", "failed", "waiting", "needs_input", "unverified", "revise", "checked", "approved"],
    Literal["running", "interrupted"],  # no verdict yet: a process holds the run, or none does
]
StopReason = Literal[
    Literal["clean", "round_cap", "stalled", "budget", "deadlock", "question", "host", "user", "error", "limit"],
    "needs_fix",  # a code review waits for the code to be mended
    "conversation_lost",
    "changed",  # the code changed under the reviewer
    "incomplete",  # a lens was lost, a file unread, or a blocking finding unsupported
]
Closing = Literal["summary", "synthesis", "story", "rounds", "verbatim", "sides"]


class Dispute(Model):
    """An open finding, with each side's last word."""

    id: str
    title: str
    severity: Severity
    deadlocked: bool
    reviewer_position: str
    reviewer_reason: str
    reviewer_conceded: list[str]
    planner_position: str
    planner_reason: str
    planner_conceded: list[str]
    rounds: list[int]
    files: list[str]


class Result(Model):
    """The outcome of a run. `to_json()` is what `--format json` prints."""

    run: str
    mode: Mode
    preset: str
    outcome: Outcome
    stop: StopReason | None = None
    message: str
    """The outcome in plain words."""
    next: list[str] = []
    """Commands that take it further, the likeliest first."""
    exit_code: int
    rounds: int
    written: bool
    """The run's revision is in the user's files."""
    unapplied: bool = False
    """There is a revision that `apply` would write."""
    remembered: bool = False
    """An earlier approval still holds, and no call was made."""
    independent: bool = True
    """False where the host answered the reviews itself."""
    targets: list[str]
    goal: str | None = None
    lenses: list[str]
    planner: str | None = None
    reviewers: list[str] = []
    high_risk: str | None = None
    """The reason."""
    findings: list[Finding]
    questions: list[Question]
    """Those that wait for an answer."""
    answered: list[Question] = []
    disputes: list[Dispute] = []
    """At a deadlock, a stall or the cap."""
    tasks: list[Task]
    edits: list[Edit] = []
    steps: list[StepStatus] = []
    sections: list[SectionState] = []
    not_checked: list[str] = []
    """What nobody looked at: lost lenses, unread files, claims that the checker could not settle."""
    notes: list[str] = []
    usage: Usage
    retry_at: float | None = None
    """When a usage limit ends, in seconds since the epoch."""
    failed_role: str | None = None
    folder: str
    """The run's folder. The run's paths are relative only where the working directory is the repository's root."""
    report: str
    final_plans: list[str] = []
    """The run's copies of the plan as it now stands."""
    created: str
    updated: str

    def to_json(self) -> dict[str, Any]:
        unlisted = {"context", "context_line", "fact"}
        data: dict[str, Any] = _without(self.model_dump(mode="json"), unlisted)
        return {"schema": 1, **data}


def _without(value: Any, keys: set[str]) -> Any:
    if isinstance(value, dict):
        return {key: _without(item, keys) for key, item in value.items() if key not in keys}
    return [_without(item, keys) for item in value] if isinstance(value, list) else value


class Phase(Model):
    """A finished step of the loop."""

    kind: Literal["check", "review", "challenge", "fresh", "revise", "user"]
    round: int
    entries: list[tuple[str, Entry]] = []
    """What it entered in the ledger, by finding id."""
    reviews: list[LensReview] = []
    sections: list[SectionState] = []
    questions: list[str] = []
    """Ids of those that it asked."""
    edits: list[Edit] = []
    texts: dict[str, str] = {}
    """After a revision: each changed plan's whole text."""
    churn: float = 0
    """The share of the plan that a revision changed."""
    faults: list[str] = []
    """Why a batch of edits was refused."""
    refuted: int = 0
    """Refuted claims at its end."""
    open: dict[Severity, int] = {}
    """Open findings at its end."""
    gating: int = 0
    """Open gating findings at its end."""


class FileVersions(Model):
    """A plan, or a source file that `--fix` edited."""

    name: str
    original: str
    final: str
    is_plan: bool = True


class Record(Model):
    """All that is known of a run. Not public."""

    result: Result
    title: str
    closing: Closing
    """How the preset wants the run told."""
    files: list[FileVersions]
    claims: list[Fact]
    """Of the final text."""
    phases: list[Phase]
    calls: list[Call]
    drafts: list[Draft] = []
    request: str | None = None
    changes: list[ChangedFile] = []
    requirements: list[str] = []
    write: bool | None = None
    """Whether the run writes its revision. None: nobody has chosen."""
    hidden_paths: list[str] = []
    """Absolute folders that a report must not show: the repository, the run's folder and the user's home."""


class RunSummary(Model):
    """A row of `planproof list`."""

    number: int = 0
    """From 1, the newest first."""
    run: str
    title: str
    mode: Mode
    preset: str
    outcome: Outcome
    rounds: int
    targets: list[str]
    planner: str | None
    reviewers: list[str]
    open: int
    """Open gating findings."""
    unapplied: bool
    created: str
    updated: str


class PlanEntry(Model):
    """A row of the gallery of a repository's plans."""

    name: str
    title: str
    goal: str | None = None
    badge: Literal["approved", "open findings", "stale", "never reviewed", "not approved"]
    latest: RunSummary | None = None
    report: str | None = None
    """The latest run's report, relative to the gallery."""
