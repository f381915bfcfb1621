"""The lines of a journal, format 1. A step of the loop ends in exactly one event, so a crash never halves a step."""

import time
from typing import Annotated, Any, Literal

from pydantic import Field

from planproof.review.lenses import Lens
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
    StepStatus,
    Task,
)
from planproof.review.options import Options
from planproof.review.result import Outcome, StopReason
from planproof.runs.writes import FileWrite


class Change(Model):
    """A finding as it now stands, and the entry that its history gains."""

    finding: Finding
    entry: Entry | None = None


class Panel(Model):
    lenses: list[Lens]
    high_risk: str | None = None
    notes: list[str] = []


class PlanFile(Model):
    name: str
    text: str
    data: bytes | None = None
    """The user's file as it was. None: the plan came from standard input, or was drafted."""


class Conversation(Model):
    agent: str
    session: str


class Event(Model):
    at: float = Field(default_factory=time.time)
    changes: list[Change] = []
    questions: list[Question] = []
    notes: list[str] = []
    cited: dict[str, str | None] = {}
    """Digests of the files that the plan and its reviewers rest on. None: there is no such file."""


class Started(Event):
    type: Literal["started"] = "started"
    title: str
    mode: Mode
    targets: list[str]
    options: Options
    planner: str | None
    reviewers: list[str]
    needs_model: bool = False
    """The built-in checker cannot stand in for what was asked."""
    panel: Panel
    plans: list[PlanFile] = []
    goal: str | None = None
    request: str | None = None
    out: str | None = None
    """Where a drafted plan goes."""
    base: str | None = None
    """The commit that code is compared with."""
    head: str | None = None
    promised_at: str | None = None
    """The commit at which the plan was approved: steps that were committed since count as delivered."""
    whole_files: list[str] = []
    plan_folders: list[str] = []


class Replied(Event):
    """One attempt of a call, as it came back. It is on disk before it is looked at."""

    type: Literal["replied"] = "replied"
    key: str
    call: Call
    text: str = ""
    session: str | None = None
    outputs: list[str] = []
    failure: str | None = None
    reset_at: float | None = None


class Baselined(Event):
    type: Literal["baselined"] = "baselined"
    markdown: str | None
    """None: the user is asked first."""


class Clarified(Event):
    type: Literal["clarified"] = "clarified"


class Drafted(Event):
    """Drafts, and the plan where they have settled it."""

    type: Literal["drafted"] = "drafted"
    drafts: list[Draft]
    plan: PlanFile | None = None
    panel: Panel | None = None


class Checked(Event):
    type: Literal["checked"] = "checked"
    facts: list[Fact] = []
    files: list[ChangedFile] = []
    tree: dict[str, str | None] = {}
    """Digests of the files that differed from HEAD, to tell later what the user has changed."""
    steps: list[StepStatus] = []
    unplanned: list[str] = []


class Reviewed(Event):
    type: Literal["reviewed"] = "reviewed"
    round: int
    kind: Literal["round", "retry", "fresh"] = "round"
    """`retry` completes a round by asking the lenses that it lost."""
    reviews: dict[str, LensReview]
    """By seat."""
    conversations: dict[str, Conversation] = {}
    facts: list[Fact] = []
    steps: list[StepStatus] = []
    sections: list[SectionState] = []


class Challenged(Event):
    type: Literal["challenged"] = "challenged"


class Revised(Event):
    type: Literal["revised"] = "revised"
    scope: Literal["all", "minor"] = "all"
    """`minor`: the planner only decided on what does not gate."""
    edits: list[Edit] = []
    texts: dict[str, str] = {}
    facts: list[Fact] | None = None
    churn: float = 0
    writes: list[FileWrite] = []
    """Edits to the code, still to be made."""
    faults: list[str] = []
    conversation: Conversation | None = None
    unfinished: bool = False
    """The planner left gating findings for after its questions."""


class Drifted(Event):
    """The code is no longer what was checked."""

    type: Literal["drifted"] = "drifted"


class Resumed(Event):
    """What the user said to a stopped run."""

    type: Literal["resumed"] = "resumed"
    options: dict[str, Any] = {}
    planner: str | None = None
    reviewers: list[str] | None = None
    answers: dict[str, str] = {}
    more_rounds: int = 0
    verdict: Literal["accepted", "abandoned"] | None = None
    note: str | None = None
    self_reviewed: bool = False
    retry: bool = False
    """Ask again what failed or was lost."""
    code_changed: bool = False
    plans: list[PlanFile] = []
    """The plan that code is held against, as the user has edited it."""


class Stopped(Event):
    type: Literal["stopped"] = "stopped"
    outcome: Outcome
    stop: StopReason | None
    detail: str = ""
    tasks: list[Task] = []
    retry_at: float | None = None
    failed_role: str | None = None
    spoilt: list[str] = []
    """Calls whose replies were all invalid. They start afresh on resume."""


class Writing(Event):
    type: Literal["writing"] = "writing"
    writes: list[FileWrite]
    partial: bool = False
    """The user chose only some of the edits."""


class Wrote(Event):
    """The announced writes were made, or refused as a whole."""

    type: Literal["wrote"] = "wrote"
    refused: str | None = None


class Undone(Event):
    type: Literal["undone"] = "undone"
    kept: list[str] = []


AnyEvent = Annotated[
    Started
    | Replied
    | Baselined
    | Clarified
    | Drafted
    | Checked
    | Reviewed
    | Challenged
    | Revised
    | Drifted
    | Resumed
    | Stopped
    | Writing
    | Wrote
    | Undone,
    Field(discriminator="type"),
]
