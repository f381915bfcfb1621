"""Flags that several commands share. A flag that is a setting has no default here, so that it hides no other source."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from planproof.cli import completion

Function = TypeVar("Function", bound=Callable[..., Any])
Decorator = Callable[[Function], Function]

RESULT_FORMATS = ("text", "json", "sarif", "github", "markdown", "review-loop")
OUTCOMES = (  # review.result.Outcome, without the import of pydantic that --help would pay for
    *("accepted", "abandoned", "failed", "waiting", "needs_input", "unverified", "revise", "checked", "approved"),
    *("running", "interrupted"),
)
SECTIONS = ("What", "Options", "Rounds", "Agents", "Limits", "Writing", "Permissions", "Output", "Places")


class Flag(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, *args: Any, section: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.section = section


class SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = {title: [] for title in SECTIONS}
        for param in self.params:
            if isinstance(param, Flag) and (row := param.get_help_record(ctx)):
                rows[param.section].append((row[0].replace(f"{param.opts[0]} / --no-", "--[no-]"), row[1]))
        for title in filter(rows.get, SECTIONS):
            with formatter.section(title):
                formatter.write_dl([(name.ljust(21), help) for name, help in rows[title]])


def flag(section: str, name: str, metavar: str | None, help: str, **extra: Any) -> Decorator[Any]:
    """`metavar` None makes a switch, which is None until it is given."""
    if metavar is None:
        extra = {"is_flag": True, "default": None, **extra}
    elif metavar in ("FILE", "DIR"):
        extra = {"type": click.Path(file_okay=metavar == "FILE", dir_okay=metavar == "DIR"), **extra}
    return click.option(name, cls=Flag, section=section, metavar=metavar, help=help, **extra)


def together(*decorators: Decorator[Any]) -> Decorator[Any]:
    def decorate(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def format_option(*formats: str) -> Decorator[Any]:
    help = f"{formats[0]} (the default), {', '.join(formats[1:])}."
    return flag("Output", "--format", "FORMAT", help, type=click.Choice(formats), default=formats[0])


def outcome(help: str) -> Decorator[Any]:
    return click.option("--outcome", type=click.Choice(OUTCOMES), metavar="OUTCOME", help=help)


def given(flags: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None and value != ()}


def _agent(name: str, help: str, **extra: Any) -> Decorator[Any]:
    return flag("Agents", name, "SPEC", help, shell_complete=completion.agents, **extra)


run_argument = click.argument("run", required=False, shell_complete=completion.runs)

repo = flag(
    "Places",
    "--repo",
    "DIR",
    "The repository. Default: the one you are in.",
    type=click.Path(file_okay=False, path_type=Path),
)
place = together(repo, flag("Places", "--state-dir", "DIR", "Where runs are kept. Default: .planproof."))

intent = together(
    flag("What", "--goal", "TEXT", "What the work is for. Default: the plan's own goal."),
    flag("What", "--require", "TEXT", "A constraint that no fix may break. Repeatable.", multiple=True),
    flag("Places", "--dir", "DIR", "The folder that holds your plans."),
)

rounds = together(
    flag(
        "Rounds",
        "--preset",
        "NAME",
        "A way of working from `planproof presets`, or a TOML file.",
        shell_complete=completion.presets,
    ),
    flag("Rounds", "--rounds", "N", "Most rounds of review. 1 gives findings only."),
    flag("Rounds", "--reviewers", "N", "How many lenses review at once."),
    flag(
        "Rounds",
        "--lens",
        "NAME",
        "Review through this lens. Repeatable.",
        multiple=True,
        shell_complete=completion.lenses,
    ),
    flag("Rounds", "--stop-after-clean", "N", "Clean rounds in a row that an approval needs."),
    flag("Rounds", "--max-growth", "PERCENT", "How much the plan may grow. Default: 50."),
    flag("Rounds", "--high-risk/--no-high-risk", None, "Overrule whether the plan is high risk."),
    flag("Rounds", "--ui/--no-ui", None, "Overrule whether the plan has a user interface."),
)

agents = together(
    _agent(
        "--agent",
        "For every role: claude, codex, gemini or opencode (each with an optional :MODEL), api:PROVIDER:MODEL, "
        "cmd:COMMAND or host.",
    ),
    _agent("--plan-with", "The agent that drafts and revises."),
    _agent("--review-with", "An agent that reviews. Repeatable.", multiple=True),
    flag(
        "Agents",
        "--effort",
        "LEVEL",
        "low, medium, high or xhigh, for agents that have such a setting.",
        type=click.Choice(["low", "medium", "high", "xhigh"]),
    ),
    flag("Agents", "--respawn/--no-respawn", None, "Brief a new reviewer if the conversation is lost."),
    flag("Agents", "--baseline/--no-baseline", None, "Have the planner describe the project once, for later runs."),
    flag("Agents", "--rescan", None, "Write that baseline anew."),
)
swap = flag("Agents", "--swap/--no-swap", None, "Exchange the planner's and the reviewer's vendor.")

limits = together(
    flag("Limits", "--timeout", "SECONDS", "Time limit of one call. Default: 600."),
    flag("Limits", "--max-cost", "DOLLARS", "Pause the run once it has cost this much."),
    flag("Limits", "--max-calls", "N", "Pause the run after this many calls."),
    flag("Limits", "--jobs", "N", "Most calls at a time."),
)

write = flag("Writing", "--write/--no-write", None, "Write the revised plan, or leave it. Default: ask on a terminal.")

fixing = together(
    flag("Writing", "--fix/--no-fix", None, "Let the planner mend the code. `undo` takes it back."),
    flag(
        "Writing", "--test-cmd", "COMMAND", "Run this after each fix, and before an approval. A failure is a finding."
    ),
)

permissions = together(
    flag("Permissions", "--allow-run", "PATTERN", "Let reviewers run, say, 'pytest *'. Repeatable.", multiple=True),
    flag("Permissions", "--allow-web/--no-allow-web", None, "Let reviewers search and read the web."),
    flag("Permissions", "--mcp-config", "FILE", "Give reviewers these MCP servers."),
)

output = together(
    format_option(*RESULT_FORMATS),
    flag("Output", "--background", None, "Detach, and print the run's name for `status`.", default=False),
    flag("Output", "--no-input", None, "Never ask, even on a terminal.", default=False),
    flag("Output", "--quiet", None, "Show no progress.", default=False),
)
