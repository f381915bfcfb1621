"""The few kinds of question that a terminal is asked. Ctrl-D raises EOFError, and Ctrl-C KeyboardInterrupt."""

import os
import select
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from planproof.cli.screen import say


def ask_text(prompt: str = "> ") -> str:
    with suppress(ImportError):
        import readline  # noqa: F401 - gives input() the arrow keys
    if early := _typed_ahead():
        say(f"{prompt}{early}")
        return early
    try:
        return input(prompt).strip()
    except UnicodeDecodeError:
        say("That was not text in this terminal's encoding.")
        return ask_text(prompt)
    except (EOFError, KeyboardInterrupt):
        say()
        raise


def _typed_ahead() -> str:
    """An Enter pressed during a long wait must not pick a default that the user has not seen."""
    while os.name == "posix" and select.select([sys.stdin], [], [], 0)[0]:
        line = os.read(sys.stdin.fileno(), 4096)
        if not line:
            raise EOFError
        if line.strip():
            return line.decode(errors="replace").strip()
    return ""


def choose(question: str, choices: Mapping[str, str], *, default: str | None = None) -> str:
    """A menu of words, each with what it does. A word is picked by its number, or by as much of it as is unique."""
    say()
    say(question, style="bold")
    widest = max(map(len, choices))
    for number, (word, meaning) in enumerate(choices.items(), 1):
        say(meaning, label=f"  {number}) {word.ljust(widest)}  ")
    numbers = {str(number): word for number, word in enumerate(choices, 1)}
    return pick("Choice", list(choices), default=default, synonyms=numbers)


def pick(prompt: str, words: Sequence[str], *, default: str | None, synonyms: Mapping[str, str] | None = None) -> str:
    meanings = {word: word for word in words} | dict(synonyms or {})
    while True:
        typed = ask_text(f"{prompt} [{default}]: " if default else f"{prompt}: ").lower() or default or ""
        if len(fitting := {word for name, word in meanings.items() if name.startswith(typed)}) == 1:
            return fitting.pop()
        say(f"Type {', '.join(words[:-1])} or {words[-1]}.")


def confirm(question: str, *, default: str = "no") -> bool:
    return pick(f"{question} (yes/no)", ["yes", "no"], default=default) == "yes"


def ask_path(prompt: str) -> str:
    """A path, with Tab to complete it. A terminal puts quotes around a file that is dropped on it."""
    with suppress(ImportError):
        import readline

        readline.set_completer_delims("")
        readline.set_completer(_complete_path)
        readline.parse_and_bind("bind ^I rl_complete" if "libedit" in (readline.__doc__ or "") else "tab: complete")
    return os.path.expanduser(ask_text(prompt).strip("'\""))  # noqa: PTH111 - Path would raise for an unknown user


def _complete_path(typed: str, index: int) -> str | None:
    folder, start = os.path.split(typed)
    with suppress(OSError, RuntimeError, IndexError):
        match = sorted(it for it in Path(folder).expanduser().iterdir() if it.name.startswith(start))[index]
        return typed.removesuffix(start) + match.name + ("/" if match.is_dir() else "")
    return None
