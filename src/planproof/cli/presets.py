import sys
from pathlib import Path
from typing import Any

import click

from planproof.cli import completion, options
from planproof.cli.results import emit_json
from planproof.cli.screen import emit, look
from planproof.errors import PlanproofError
from planproof.render.plain import plain
from planproof.settings import flag_name, to_toml


@click.command()
@click.argument("name", required=False, shell_complete=completion.presets)
@options.format_option("text", "json")
@options.repo
def command(name: str | None, format: str, repo: Path | None) -> None:
    """List the ways of working, and what each can cost.

    With a NAME, print that preset as TOML: a start for a file of your own, which `--preset FILE` takes.
    """
    from planproof.api.presets import list_presets

    every = list_presets(repo=repo)
    presets = [preset for preset in every if name in (None, preset["name"])]
    if not presets:
        raise PlanproofError(f"there is no preset {name!r}. Pick one of {', '.join(it['name'] for it in every)}.")
    if format == "json":
        emit_json({"schema": 1, "presets": presets})
    else:
        emit(_as_toml(presets[0]) if name else _overview(presets))


def _as_toml(preset: dict[str, Any]) -> str:
    table = {"description": preset["description"], **preset["settings"]}
    return plain("\n".join(f"{flag_name(key)} = {to_toml(value)}" for key, value in table.items() if value is not None))


def _overview(presets: list[dict[str, Any]]) -> str:
    from planproof.render.screen import Screen

    screen = Screen(**look(sys.stdout))
    for preset in presets:
        pairs = [f"{flag_name(key)}={_brief(value)}" for key, value in preset["settings"].items() if value is not None]
        screen.heading(f"{preset['name']} ({preset['least_calls']} to {preset['most_calls']} calls)")
        screen.text(preset["description"], indent=2)
        screen.text(" ".join(pairs), indent=2, style="dim")
    screen.gap()
    screen.text("The calls are those of reviewing a plan; `plan` adds its questions, drafts and judge.", style="dim")
    return str(screen)


def _brief(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(str, value))
    return value if isinstance(value, str) else to_toml(value)
