"""The settings of the one loop. A preset is a TOML file of them, and the user's settings override it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator

from planproof.agents.protocol import Effort, Permissions
from planproof.errors import PlanproofError
from planproof.review.model import SERIOUS, Model, Severity
from planproof.review.result import Closing
from planproof.settings import PARSERS, parse_settings, read_toml, refuse_untrusted

PRESETS = ("standard", "team", "converge", "adversarial", "cross", "harden")


class Options(Model):
    """Stored in the journal: a new setting needs a default that keeps an older run's behaviour."""

    model_config = ConfigDict(extra="forbid")

    preset: str = "standard"
    description: str = ""

    # Who reviews.
    lenses: list[str] = Field(default=["combined"], min_length=1)
    high_risk_lenses: list[str] = []
    ui_lenses: list[str] = []
    lens: list[str] = []
    reviewers: int | None = Field(default=None, ge=1, le=32)
    high_risk: bool | None = None
    ui: bool | None = None
    verifier: bool = False
    challenge: bool = False
    fresh_review: Literal["never", "high-risk", "always"] = "never"
    same_reviewer: bool = False
    respawn: bool = False
    two_vendors: bool = False
    swap: bool = False
    strengths: bool = False

    # When the loop stops.
    rounds: int = Field(default=3, ge=1)
    gates: list[Severity] = list(SERIOUS)
    stop_after_clean: int = Field(default=1, ge=1)
    revise_last: bool = False
    narrow: bool = False
    decide_all: bool = False
    consensus: bool = False
    stall_below: float = Field(default=0, ge=0, le=100)
    max_growth: float | None = Field(default=None, ge=0)

    # What the agents are told.
    goal: str | None = None
    require: list[str] = []
    project_baseline: bool = False
    baseline: bool | None = None
    rescan: bool = False
    ignore: list[str] = []

    # Drafting.
    planners: int = Field(default=3, ge=1, le=32)
    clarify: bool = True

    # Calls.
    agent: str | None = None
    plan_with: str | None = None
    review_with: list[str] = []
    effort: Effort | None = None
    timeout: float = Field(default=600, gt=0)
    max_cost: float | None = Field(default=None, ge=0)
    max_calls: int | None = Field(default=None, ge=0)
    jobs: int = Field(default=16, ge=1)
    allow_run: list[str] = []
    allow_web: bool = False
    mcp_config: str | None = None

    # What is written.
    write: bool | None = None
    review_block: bool = False
    fix: bool = False
    test_cmd: str | None = None
    closing: Closing = "summary"

    @field_validator("gates")
    @classmethod
    def _sane_gates(cls, value: list[Severity]) -> list[Severity]:
        if "blocking" not in value or "suggestion" in value:
            raise ValueError("blocking findings always gate, and suggestions never do")
        return value

    @property
    def permissions(self) -> Permissions:
        return Permissions(tuple(self.allow_run), self.allow_web, Path(self.mcp_config) if self.mcp_config else None)

    def changed(self, values: Mapping[str, Any], origin: str = "the settings") -> "Options":
        try:
            return Options.model_validate({**self.model_dump(), **values})
        except ValidationError as error:
            fault = error.errors()[0]
            key = str(fault["loc"][0]).replace("_", "-")
            cause = "is no setting of a preset" if fault["type"] == "extra_forbidden" else f"is wrong ({fault['msg']})"
            raise PlanproofError(f"in {origin}, {key} {cause}. docs/presets.md lists the settings.") from None


def load_preset(name: str, repository: Path | None = None, *, trusted: bool = True) -> Options:
    """A built-in preset by name, or a TOML file. A file inside the repository is the repository's, so untrusted."""
    if name in PRESETS:
        path, trusted = Path(__file__).with_name("presets") / f"{name}.toml", True
    else:
        path = Path(name).expanduser() if trusted or repository is None else repository / name
        inside = repository is not None and path.resolve().is_relative_to(repository.resolve())
        if not path.is_file() or not (trusted or inside):
            raise PlanproofError(f"no preset {name!r}. Use one of {', '.join(PRESETS)}, or the path of a TOML file.")
        trusted = not inside and not (repository and path.absolute().is_relative_to(repository))
    values = {key.replace("-", "_"): value for key, value in read_toml(path, name).items()}
    if not values:
        raise PlanproofError(f"the preset {name} is empty. `planproof presets standard` prints one to start from.")
    if not trusted:
        refuse_untrusted(values, name, repository)
    parent = values.pop("extends", None)
    if parent is not None and parent not in PRESETS:
        raise PlanproofError(f"{name} extends {parent!r}, which is no built-in preset. Use {', '.join(PRESETS)}.")
    shared = {key: value for key, value in values.items() if key in PARSERS}
    start = load_preset(parent) if parent else Options()
    return start.changed({**values, **parse_settings(shared, name), "preset": path.stem}, f"the preset {name}")
