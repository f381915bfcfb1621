"""The commands as click knows them. Each is the `command` of the module with its name, loaded when it is used."""

import os
from collections.abc import Sequence
from importlib import import_module

import click

from planproof import __version__
from planproof.cli import USAGE_ERROR
from planproof.errors import PlanproofError

SECTIONS = {
    "Everyday": ("review", "check", "plan"),
    "Runs": ("status", "resume", "apply", "undo", "dismiss", "report", "list", "delete"),
    "Setup": ("doctor", "presets", "config", "install", "completion", "hook", "mcp"),
}
COMMANDS = tuple(name for names in SECTIONS.values() for name in names)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"{__package__}.{cmd_name}").command
        command.name = cmd_name
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if name not in COMMANDS and not name.startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            near = [f"review {name}"] if os.path.isfile(name) else get_close_matches(name, COMMANDS, 1)  # noqa: PTH113
            remedy = f"Did you mean `planproof {near[0]}`?" if near else "`planproof --help` lists them."
            raise PlanproofError(f"no such command: {name!r}. {remedy}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        widest = max(map(len, COMMANDS))
        for title, names in SECTIONS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(title):
                formatter.write_dl([(name.ljust(widest), it.get_short_help_str(120)) for name, it in commands.items()])


@click.group(
    "planproof",
    cls=LazyGroup,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Start with `planproof review PLAN.md`. `planproof COMMAND --help` explains a command.",
)
@click.version_option(__version__, "-V", "--version", message="planproof %(version)s")
def planproof() -> None:
    """Test an implementation plan against its repository, then the code against the plan."""


def dispatch(args: Sequence[str]) -> int:
    """Click's own `main` would turn a closed pipe into exit 1, which here means that the plan has faults."""
    try:
        if "_PLANPROOF_COMPLETE" in os.environ:
            planproof.main(prog_name="planproof")
        with planproof.make_context("planproof", [*args]) as context:
            code = planproof.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except SystemExit as done:
        if not isinstance(done.code, int):
            raise
        return done.code
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return USAGE_ERROR
    except click.UsageError as error:
        cause = error.format_message().strip()
        command = error.ctx.command_path if error.ctx else "planproof"
        end = "" if cause.endswith((".", "?", ")")) else "."
        raise PlanproofError(f"{cause}{end} See `{command} --help`.") from error
    except click.ClickException as error:
        raise PlanproofError(error.format_message()) from error
    except click.Abort as error:
        raise KeyboardInterrupt from error
    return code if isinstance(code, int) else 0
