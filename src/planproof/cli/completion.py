"""Shell completion: the script that switches it on, and the words that it offers."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import click

from planproof.errors import PlanproofError

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Completer = Callable[[click.Context, click.Parameter, str], "list[CompletionItem]"]


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]), metavar="SHELL")
def command(shell: str) -> None:
    """Print the script for a shell's tab completion.

    \b
    bash, in ~/.bashrc:    eval "$(planproof completion bash)"
    zsh, in ~/.zshrc:      eval "$(planproof completion zsh)"
    fish, in config.fish:  planproof completion fish | source
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    click.echo(kind(click.get_current_context().find_root().command, {}, "planproof", "_PLANPROOF_COMPLETE").source())


def _completer(words: Callable[[dict[str, Any]], Mapping[str, str]]) -> Completer:
    """`words` gives each word its description, from the flags typed so far."""

    def complete(ctx: click.Context, _param: click.Parameter, typed: str) -> "list[CompletionItem]":
        from click.shell_completion import CompletionItem

        from planproof.render.plain import one_line

        try:
            found = words(ctx.params)
        except (PlanproofError, OSError):
            return []  # a message would land in the middle of the user's command line
        # A repository can bring names of its own, and bash inserts a word without quoting it.
        safe = [word for word in found if all(char.isalnum() or char in "-_.:" for char in word)]
        return [CompletionItem(word, help=one_line(found[word])) for word in safe if word.startswith(typed)]

    return complete


@_completer
def runs(flags: dict[str, Any]) -> dict[str, str]:
    from planproof.api.managing import list_runs

    found = list_runs(repo=flags.get("repo"), state_dir=flags.get("state_dir"))
    return {summary.run: summary.outcome for summary in found}


@_completer
def presets(flags: dict[str, Any]) -> dict[str, str]:
    from planproof.api.presets import list_presets

    return {preset["name"]: preset["description"] for preset in list_presets(repo=flags.get("repo"))}


@_completer
def lenses(_flags: dict[str, Any]) -> dict[str, str]:
    from planproof.review.lenses import builtin_lenses

    return {lens.name: lens.description for lens in builtin_lenses()}


@_completer
def agents(_flags: dict[str, Any]) -> dict[str, str]:
    from planproof.agents import PROGRAMS

    return dict.fromkeys([*PROGRAMS, "api:", "cmd:", "host"], "")


@_completer
def setting_names(_flags: dict[str, Any]) -> dict[str, str]:
    from planproof.settings import PARSERS, flag_name

    return dict.fromkeys(sorted(map(flag_name, PARSERS)), "")
