"""Shell completion: the script that switches it on, and the words that it offers."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script that completes commands, runs and presets.

    \b
    bash, in ~/.bashrc:   eval "$(planproof completion bash)"
    zsh, in ~/.zshrc:     eval "$(planproof completion zsh)"
    fish, in config.fish: planproof completion fish | source
    """
    from click.shell_completion import BashComplete, FishComplete, ZshComplete

    kind = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}[shell]
    click.echo(kind(click.get_current_context().find_root().command, {}, "planproof", "_PLANPROOF_COMPLETE").source())
