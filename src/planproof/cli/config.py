import sys
from pathlib import Path

import click

from planproof import settings
from planproof.cli import completion, options
from planproof.cli.results import emit_json
from planproof.cli.screen import emit, say
from planproof.errors import PlanproofError
from planproof.render.plain import plain

key_argument = click.argument("key", shell_complete=completion.setting_names)


@click.group(invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also list the settings that nothing sets.")
@options.format_option("text", "json")
@options.repo
@click.pass_context
def command(ctx: click.Context, everything: bool, format: str, repo: Path | None) -> None:
    """Show the settings in force, or change your own.

    A setting has the name of its flag. Flags come first, then PLANPROOF_* variables, then the repository's
    .planproof.toml, then your own file, which `set` and `unset` change.
    """
    if ctx.invoked_subcommand:
        return
    found = _load(repo)
    keys = sorted(settings.PARSERS if everything else found.values)
    if format == "json":
        rows = {settings.flag_name(key): {"value": found.get(key), "source": found.source(key)} for key in keys}
        emit_json({"schema": 1, "file": str(settings.user_config_path()), "settings": rows})
        return
    if not keys:
        emit("Nothing is set. `planproof config set KEY VALUE` sets something; --all lists the keys.")
    for key in keys:
        name = settings.flag_name(key)
        is_set = key in found.values
        emit(plain(f"{name} = {settings.to_toml(found.get(key))}  # {found.source(key)}" if is_set else f"# {name}"))


@command.command()
@key_argument
@options.repo
@click.pass_context
def get(ctx: click.Context, key: str, repo: Path | None) -> None:
    """Print a setting. Exit 1 if nothing sets it."""
    value = _load(repo or (ctx.parent.params["repo"] if ctx.parent else None)).get(settings.known_key(key))
    if value is None:
        sys.exit(1)
    for item in value if isinstance(value, list) else [value]:
        emit(plain(item if isinstance(item, str) else settings.to_toml(item)))


@command.command("set")
@key_argument
@click.argument("values", nargs=-1, required=True, metavar="VALUE...")
def set_(key: str, values: tuple[str, ...]) -> None:
    """Set it in your own file. A list takes several values."""
    settings.set_user_setting(key, values[0] if len(values) == 1 else list(values))
    say(f"Set {settings.flag_name(key)} in {settings.user_config_path()}.", stream=sys.stdout)
    _warn_if_hidden(settings.known_key(key))


@command.command()
@key_argument
def unset(key: str) -> None:
    """Take it out of your own file."""
    settings.unset_user_setting(key)
    say(f"Unset {settings.flag_name(key)} in {settings.user_config_path()}.", stream=sys.stdout)


@command.command()
def path() -> None:
    """Print the path of your own file."""
    emit(plain(str(settings.user_config_path())))


def _load(repo: Path | None) -> settings.Settings:
    from planproof.repo import open_repo

    return settings.load_settings(open_repo(repo).root)


def _warn_if_hidden(key: str) -> None:
    try:
        source = _load(None).source(key)
    except PlanproofError:
        return  # the setting is saved; the next command that reads the faulty source names it
    if source not in (str(settings.user_config_path()), "default"):
        say(f"Here, {source} overrides it.", style="yellow")
