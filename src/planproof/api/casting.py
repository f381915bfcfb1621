"""Who plans and who reviews. Code never goes to a second vendor unasked, and nothing stands in silently."""

from dataclasses import dataclass, field

from planproof.agents import PROGRAMS, available_agents, get_agent, pick_agent, running_inside
from planproof.agents.protocol import AgentFailed, Permissions
from planproof.review.options import Options
from planproof.review.wording import ADD_A_MODEL


@dataclass
class Cast:
    planner: str | None = None
    reviewers: list[str] = field(default_factory=list)
    failure: str | None = None
    """Why the run cannot have what it needs."""
    failed_role: str = "review"


def cast_for(options: Options, *, needs_model: bool) -> Cast:
    cast = _two_vendors(options) if options.two_vendors else _as_named(options)
    if not cast.reviewers and not cast.failure and needs_model:
        cast.failure = f"This review needs a model, and no agent is installed and logged in. {ADD_A_MODEL}"
    return cast if cast.failure else confirmed(cast, options)


def confirmed(cast: Cast, options: Options) -> Cast:
    """The cast, with a failure where one of its agents cannot be had."""
    roles = [("review", spec, options.permissions) for spec in dict.fromkeys(cast.reviewers)]
    if cast.planner and cast.planner not in cast.reviewers:
        roles.append(("revise", cast.planner, Permissions()))
    for role, spec, permissions in roles:
        try:
            get_agent(spec).require(permissions)
        except AgentFailed as error:
            return Cast(cast.planner, cast.reviewers, str(error), role)
    if options.two_vendors and cast.planner and _vendor(cast.planner) in map(_vendor, cast.reviewers):
        cast.failure = _ONE_VENDOR.format(vendor=_vendor(cast.planner))
    return cast


_ONE_VENDOR = (
    "This preset needs two vendors, and only {vendor} is here. Install and log in to another (Claude Code, Codex or "
    "Gemini CLI), or name both with --plan-with and --review-with."
)


def _as_named(options: Options) -> Cast:
    planner = options.plan_with or options.agent
    reviewers = options.review_with or ([options.agent] if options.agent else [])
    if not reviewers and planner and not planner.startswith("host"):
        reviewers = [planner]
    if not reviewers:
        picked, inside = pick_agent(), running_inside()
        if picked and not (planner and inside and picked.vendor != PROGRAMS[inside]):
            reviewers = [picked.spec]
        elif planner:
            reviewers = [planner]
    return Cast(planner or next(iter(reviewers), None), reviewers)


def _two_vendors(options: Options) -> Cast:
    planner, reviewers = options.plan_with or options.agent, options.review_with
    if not (planner and reviewers):
        ready = [agent.spec for agent in available_agents()]
        planner = planner or next((spec for spec in ready if _vendor(spec) not in map(_vendor, reviewers)), None)
        reviewers = reviewers or [spec for spec in ready if planner and _vendor(spec) != _vendor(planner)][:1]
    if not (planner and reviewers):
        only = planner or next(iter(reviewers), None)
        return Cast(failure=_ONE_VENDOR.format(vendor=_vendor(only)) if only else None)
    return Cast(reviewers[0], [planner]) if options.swap else Cast(planner, reviewers)


def _vendor(spec: str) -> str:
    return get_agent(spec).vendor
