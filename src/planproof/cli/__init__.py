"""The `planproof` command. Each subcommand is the `command` of the module with its name, loaded when it is used."""

from __future__ import annotations  # here, the submodule `list` hides the built-in once it is loaded

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import click

from planproof import __version__
from planproof.errors import PlanproofError

USAGE_ERROR, INTERRUPTED, BROKEN_PIPE = 2, 130, 141
_OBJECTS_PER_COLLECTION = 200_000  # nearly all that a check makes lives to its end, so looking for garbage finds none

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
        command: click.Command = import_module(f"{__name__}.{cmd_name}").command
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


def main(args: Sequence[str] | None = None) -> NoReturn:
    """Run the command. Without `args` it is the whole process, and may set how that collects garbage."""
    if args is not None:
        sys.exit(_run(args))
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    try:
        sys.exit(_run(sys.argv[1:]))
    finally:
        gc.freeze()  # spares Python from taking apart, object by object, what is about to go anyway


def _run(args: Sequence[str]) -> int:
    _prepare_streams()
    try:
        try:
            code = _dispatch(args)
        finally:
            sys.stdout.flush()  # a full disk or a closed pipe must show here, not while Python shuts down
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        code = USAGE_ERROR
    except click.UsageError as error:
        cause = error.format_message().strip()
        command = error.ctx.command_path if error.ctx else "planproof"
        code = _fail(f"{cause if cause.endswith(('.', '?', ')')) else cause + '.'} See `{command} --help`.")
    except click.ClickException as error:
        code = _fail(error.format_message())
    except PlanproofError as error:
        code = _fail(str(error))
    except (KeyboardInterrupt, click.Abort):
        code = _fail("interrupted.", INTERRUPTED)
    except BrokenPipeError:
        _drop_stdout()
        code = BROKEN_PIPE
    except OSError as error:
        _drop_stdout()
        place = f"{error.filename}: " if error.filename else ""
        code = _fail(f"{place}{error.strerror or error}. Check the path, its permissions and the free space.")
    return code


def _dispatch(args: Sequence[str]) -> int:
    """Click's own `main` would turn a closed pipe into exit 1, which here means that the plan has faults."""
    if "_PLANPROOF_COMPLETE" in os.environ:
        planproof.main(prog_name="planproof")
    try:
        with planproof.make_context("planproof", [*args]) as context:
            code = planproof.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    return code if isinstance(code, int) else 0


def _prepare_streams() -> None:
    """A stream that is closed, or whose encoding lacks a character, must not cost the user a result."""
    for name in ("stdin", "stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "r" if name == "stdin" else "w"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper) and name != "stdin":
            stream.reconfigure(errors="backslashreplace")


def _fail(message: str, code: int = USAGE_ERROR) -> int:
    line = " ".join(part.strip() for part in message.splitlines())
    shown = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)
    with suppress(OSError):
        print(f"planproof: {shown}", file=sys.stderr, flush=True)
    return code


def _drop_stdout() -> None:
    """Python would try to flush it once more at exit, and complain."""
    with suppress(OSError, ValueError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
