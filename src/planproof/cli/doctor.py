import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from planproof import __version__
from planproof.agents import PROGRAMS, running_inside
from planproof.cli import completion, options
from planproof.cli.results import emit_json
from planproof.cli.screen import say
from planproof.settings import Settings, flag_name, load_settings, to_toml

if TYPE_CHECKING:
    from planproof.agents.checkup import Checkup

ROLE_SETTINGS = ("agent", "plan_with", "review_with")


@click.command()
@click.option("--smoke", is_flag=True, help="Make one small call with each agent, to prove that it can read here.")
@click.option(
    "--agent",
    "only",
    metavar="SPEC",
    multiple=True,
    shell_complete=completion.agents,
    help="Look at this agent alone. Repeatable.",
)
@options.format_option("text", "json")
@options.repo
def command(smoke: bool, only: tuple[str, ...], format: str, repo: Path | None) -> None:
    """Show which agents are ready, and the settings in force.

    Exit 1 if an agent that you named, here or in a setting, is not ready, or if --smoke fails.
    """
    from dataclasses import asdict

    import anyio

    from planproof.agents import checkup
    from planproof.repo import open_repo

    repository = open_repo(repo)
    settings = load_settings(repository.root)
    named = list(only) or _named(settings)
    specs = list(dict.fromkeys([*named, *([] if only else PROGRAMS)]))
    found = dict(zip(specs, checkup.examine(specs), strict=True))
    ready = [spec for spec in sorted(specs, key=lambda spec: spec != running_inside()) if found[spec].ready]
    used = named or ready[:1]
    healthy = all(found[spec].ready for spec in named)
    if smoke:
        tested = [found[spec] for spec in ready if not spec.startswith("host")]
        if tested:
            say(f"Making one small call with {' and '.join(it.spec for it in tested)}.", style="dim")
            anyio.run(checkup.smoke, tested, repository, settings.get("timeout"))
        healthy = healthy and bool(tested) and all(it.reads for it in tested)

    if format == "json":
        rows = {
            flag_name(key): {"value": value, "source": settings.source(key)} for key, value in settings.values.items()
        }
        about = {"schema": 1, "version": __version__, "repo": str(repository.root), "inside": running_inside()}
        emit_json(about | {"agents": list(map(asdict, found.values())), "picked": used, "settings": rows})
    else:
        _line(f"planproof {__version__} in {repository.root}{'' if repository.is_git else ' (no git repository)'}")
        _print_agents(list(found.values()))
        if not only:
            _line(_choice(used, named=bool(named)))
        _print_settings(settings)
    sys.exit(0 if healthy else 1)


def _named(settings: Settings) -> list[str]:
    values = [settings.get(key, []) for key in ROLE_SETTINGS]
    return list(dict.fromkeys(spec for value in values for spec in ([value] if isinstance(value, str) else value)))


def _line(text: str = "", indent: str = "", style: str = "") -> None:
    say(text, label=indent, style=style, stream=sys.stdout)


def _print_agents(checkups: "list[Checkup]") -> None:
    _line()
    _line("Agents", style="bold")
    for it in checkups:
        name = f"{it.spec} {it.version}" if it.version else it.spec
        if it.ready and it.reads is not False:
            _line(f"{name}: {'reads the repository' if it.reads else 'ready'} ({it.billing})", "  ", style="green")
        elif it.installed:
            _line(f"{name}: {f'smoke test failed ({it.billing})' if it.ready else 'not ready'}", "  ", style="red")
            _line(it.problem or "", "    ")
        else:
            _line(it.problem or "", "  ", style="dim")


def _choice(used: list[str], *, named: bool) -> str:
    if named:
        return f"Your settings choose {', '.join(used)}."
    if not used:
        return (
            "No agent is ready, so a review would use the built-in checker alone. Install one, or use --agent api:..."
        )
    why = "planproof runs inside it" if used[0] == running_inside() else "it is the first that is ready"
    return f"A review would use {used[0]}: {why}."


def _print_settings(settings: Settings) -> None:
    _line()
    _line("Settings", style="bold")
    for key in sorted(settings.values):
        _line(f"{flag_name(key)} = {to_toml(settings.get(key))} (from {settings.source(key)})", "  ")
    if not settings.values:
        _line("Nothing is set, so the preset's defaults hold.", "  ")
