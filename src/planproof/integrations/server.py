"""The MCP server: five tools over the library, for one repository."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import anyio
from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import CallToolResult, ToolAnnotations
from pydantic import BaseModel, Field

from planproof import __version__
from planproof.api import checking, managing, reviewing
from planproof.facts.model import Severity, Verdict
from planproof.integrations.replies import hand_in
from planproof.integrations.tool_calls import answer, drive
from planproof.review.model import Mode
from planproof.review.result import Result

INSTRUCTIONS = """\
planproof tests an implementation plan against its repository, then the code against the plan. `check` is free: use it \
on any plan. `review`, `plan` and `resume` spend model calls: use them only when the user asks. Act on a result's \
`outcome`. needs_input: put `questions` and `disputes` to the user, then `resume` with their answers and rulings. \
waiting: follow each task's `prompt_file`, with a fresh subagent for a review, then `resume` with the replies. \
running: call `status`. Only `approved` is an approval."""

Preset = Literal["standard", "team", "converge", "adversarial", "cross", "harden"]
Agent = Annotated[
    str | None,
    Field(description="claude, codex, gemini or opencode (each with an optional :MODEL), api:PROVIDER:MODEL, or host."),
]
Text = Annotated[str | None, Field(description="A plan that is in no file.")]
Require = Annotated[list[str] | None, Field(description="The user's constraints. No edit may contradict them.")]
Run = Annotated[str | None, Field(description="A run's name. Default: the newest.")]
Write = Annotated[
    bool | None, Field(description="Write the revision to the user's files. Default: as the preset says.")
]
Background = Annotated[bool, Field(description="Return at once with the outcome `running`.")]
RunResult = Annotated[CallToolResult, Result]


class CheckedClaim(BaseModel):
    line: int
    text: str
    kind: str
    verdict: Verdict
    severity: Severity | None = None
    evidence: str
    correction: str | None = None


class CheckedPlan(BaseModel):
    path: str
    claims: list[CheckedClaim]


class Checked(BaseModel):
    plans: list[CheckedPlan]


class Tools:
    def __init__(self, root: Path) -> None:
        self.root = root

    async def check(
        self,
        plans: Annotated[list[str] | None, Field(description="Plan files or folders.")] = None,
        text: Text = None,
        at: Annotated[str | None, Field(description="Check against this revision, not the work tree.")] = None,
        since: Annotated[str | None, Field(description="Name the commits since this one that broke a claim.")] = None,
        against: Annotated[str | None, Field(description="Hold the changes since this one against the plan.")] = None,
    ) -> Annotated[CallToolResult, Checked]:
        """Prove or refute what a plan says of the repository: paths, lines, symbols, values, commands. No model."""
        targets = self._targets(plans, text)
        work = partial(checking.check, *targets, stdin_text=text, repo=self.root, at=at, since=since, against=against)
        return await anyio.to_thread.run_sync(answer, work)

    async def review(
        self,
        context: Context,
        targets: Annotated[
            list[str] | None, Field(description="Plan or source files. Default: the changes, else the newest plan.")
        ] = None,
        text: Text = None,
        mode: Mode | None = None,
        plan: Annotated[str | None, Field(description="The plan file to hold the code against.")] = None,
        base: Annotated[str | None, Field(description="Review the branch's changes since this revision.")] = None,
        goal: Annotated[str | None, Field(description="What the user asked for.")] = None,
        require: Require = None,
        preset: Preset | None = None,
        rounds: int | None = None,
        agent: Agent = None,
        plan_with: Agent = None,
        max_cost: float | None = None,
        write: Write = None,
        again: Annotated[bool, Field(description="Review even if an earlier approval holds.")] = False,
        background: Background = False,
    ) -> RunResult:
        """Review a plan or code changes with independent reviewers whose evidence is verified. Spends model calls."""
        work = partial(
            reviewing.review,
            *self._targets(targets, text),
            stdin_text=text,
            repo=self.root,
            mode=mode,
            plan=plan and str(self.root / plan),
            base=base,
            goal=goal,
            require=require,
            preset=preset,
            rounds=rounds,
            agent=_safe(agent),
            plan_with=_safe(plan_with),
            max_cost=max_cost,
            write=write,
            again=again,
            background=background,
        )
        return await drive(context, work)

    async def plan(
        self,
        context: Context,
        request: Annotated[str, Field(description="What to plan, in the user's words.")],
        require: Require = None,
        preset: Preset | None = None,
        planners: int | None = None,
        clarify: Annotated[bool | None, Field(description="Ask first where the request is unclear.")] = None,
        agent: Agent = None,
        plan_with: Agent = None,
        max_cost: float | None = None,
        write: Write = None,
        background: Background = False,
    ) -> RunResult:
        """Draft a plan with rival planners and a judge, review it, and save it as a new file. Spends model calls."""
        work = partial(
            reviewing.plan,
            request,
            repo=self.root,
            require=require,
            preset=preset,
            planners=planners,
            clarify=clarify,
            agent=_safe(agent),
            plan_with=_safe(plan_with),
            max_cost=max_cost,
            write=write,
            background=background,
        )
        return await drive(context, work)

    async def status(
        self,
        run: Run = None,
        wait: Annotated[float, Field(ge=0, description="Seconds to wait, at most, while it is running.")] = 0,
    ) -> RunResult:
        """How a run stands. It calls no model."""
        deadline = anyio.current_time() + wait
        while True:
            state = await anyio.to_thread.run_sync(answer, partial(managing.status, run, repo=self.root))
            run, outcome = state.structured_content["run"], state.structured_content["outcome"]
            if outcome != "running" or anyio.current_time() >= deadline:
                return state
            await anyio.sleep(min(1, deadline - anyio.current_time()))

    async def resume(
        self,
        context: Context,
        run: Run = None,
        answers: Annotated[dict[str, str] | None, Field(description="The user's answers, by question id.")] = None,
        rulings: Annotated[
            dict[str, str] | None, Field(description="The user's rulings by finding id: planner, reviewer, or words.")
        ] = None,
        replies: Annotated[
            dict[str, dict[str, Any]] | None, Field(description="Replies, by the task's place in `tasks`, from 1.")
        ] = None,
        self_reviewed: Annotated[bool, Field(description="You answered review tasks without a subagent.")] = False,
        note: Annotated[str | None, Field(description="In a code review: what was mended.")] = None,
        more_rounds: Annotated[int, Field(ge=0)] = 0,
        accept: Annotated[bool, Field(description="The user takes the work as it is.")] = False,
        abandon: Annotated[bool, Field(description="The user gives the run up.")] = False,
        agent: Agent = None,
        max_cost: float | None = None,
        write: Write = None,
        background: Background = False,
    ) -> RunResult:
        """Go on with a run that paused, failed or was cancelled. No finished call is paid for again."""
        agent = _safe(agent)

        def work(**driving: Any) -> Result:
            texts = {number: json.dumps(reply) for number, reply in (replies or {}).items()}
            return reviewing.resume(
                hand_in(run, texts, repo=self.root) if texts else run,
                repo=self.root,
                answers=answers or {},
                rulings=rulings or {},
                self_reviewed=self_reviewed,
                note=note,
                more_rounds=more_rounds,
                accept=accept,
                abandon=abandon,
                agent=agent,
                max_cost=max_cost,
                write=write,
                background=background,
                **driving,
            )

        return await drive(context, work)

    def _targets(self, names: list[str] | None, text: str | None) -> list[str]:
        """Paths start at the repository, wherever the client started the server. None is ever standard input."""
        return [*(str(self.root / name) for name in names or ()), *([] if text is None else ["-"])]


def serve(root: Path) -> None:
    server = MCPServer("planproof", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(root)
    for free in (tools.check, tools.status):
        server.add_tool(free, annotations=ToolAnnotations(read_only_hint=True, open_world_hint=False))
    for paid in (tools.review, tools.plan, tools.resume):
        server.add_tool(paid, annotations=ToolAnnotations(read_only_hint=False, open_world_hint=True))
    server.run("stdio")


def _safe(agent: str | None) -> str | None:
    """A tool's arguments come from a model, which must not get a shell or a new address for the code this way."""
    if agent and (agent.strip().lower().startswith("cmd") or "://" in agent):
        raise ToolError("a tool call may not name a command or a URL as its agent. Set PLANPROOF_AGENT for the server.")
    return agent
