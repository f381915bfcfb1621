"""The shape of each role's reply. A reply is validated, never repaired."""

from functools import cache
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StringConstraints, ValidationError, model_validator

from planproof.review.model import Severity

Text = Annotated[str, StringConstraints(pattern=r"\S")]


class Reply(BaseModel):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _null_is_left_out(cls, data: Any) -> Any:
        """Strict schemas cannot leave a field out, so they send null."""
        return {key: value for key, value in data.items() if value is not None} if isinstance(data, dict) else data


class Quote(Reply):
    path: str | None = Field(default=None, description="From the repository's root; null quotes the plan")
    line: int | None = None
    quote: str


class Ask(Reply):
    question: Text
    why: str = ""
    options: list[str] = Field(default=[], description="The recommended one first")


class NewFinding(Reply):
    title: Text
    severity: Severity
    reason: str
    change: str
    evidence: list[Quote] = []


class Update(Reply):
    id: str
    status: Literal["resolved", "reasserted", "downgraded", "withdrawn"]
    reason: str = ""
    evidence: list[Quote] = []


class StepMark(Reply):
    step: int
    status: Literal["done", "partial", "missing", "changed"]
    note: str = ""
    evidence: list[Quote] = []


class Review(Reply):
    summary: Text
    inspected: list[Quote] = []
    findings: list[NewFinding]
    updates: list[Update] = []
    questions: list[Ask] = []
    strengths: list[str] = []
    steps: list[StepMark] = []


class Decision(Reply):
    id: str
    decision: Literal["accepted", "partial", "rejected", "recorded"]
    reason: str = ""
    evidence: list[Quote] = []


class NewEdit(Reply):
    op: Literal["replace", "insert_after", "create"]
    path: str | None = None
    anchor: str = ""
    line: int | None = None
    text: str
    fixes: list[str] = []


class Revision(Reply):
    decisions: list[Decision] = []
    edits: list[NewEdit] = []
    questions: list[Ask] = []


class Verdict(Reply):
    id: str
    stands: StrictBool
    reason: str = ""
    evidence: list[Quote] = []


class Challenge(Reply):
    verdicts: list[Verdict] = []


class ClaimVerdict(Reply):
    claim: Text
    verdict: Literal["confirmed", "planned", "refuted", "unverifiable"]
    correction: str = ""
    evidence: list[Quote] = []


class Verification(Reply):
    claims: list[ClaimVerdict] = []


class Markdown(Reply):
    markdown: Text


class Clarification(Reply):
    questions: list[Ask] = []


R = TypeVar("R", bound=Reply)


def read_reply(kind: type[R], text: str) -> tuple[R | None, list[str]]:
    """The reply, or everything that is wrong with its shape."""
    try:
        return kind.model_validate_json(text.removeprefix("\ufeff").encode("utf-8", "replace")), []
    except ValidationError as error:
        faults = []
        for fault in error.errors()[:20]:
            if not fault["loc"]:
                start = " ".join(text.split())[:120]
                faults.append(f"The reply is not one JSON object ({fault['msg']}). It began: {start!r}")
            else:
                faults.append(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}")
        return None, faults


@cache
def schema_of(kind: type[Reply]) -> dict[str, Any]:
    """The JSON Schema, without the titles and defaults that only cost tokens."""

    def trim(node: Any, names: bool = False) -> Any:
        if isinstance(node, dict):
            dropped = () if names else ("title", "default", "pattern")
            return {
                key: trim(value, not names and key == "properties") for key, value in node.items() if key not in dropped
            }
        return [trim(item) for item in node] if isinstance(node, list) else node

    schema: dict[str, Any] = trim(kind.model_json_schema())
    return schema
