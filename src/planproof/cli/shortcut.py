"""A plain `check` and the hook run on every plan, and loading click would be a tenth of their time.

So their everyday forms are read here. Anything else, and every mistake, is left to click.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from planproof.errors import PlanproofError

_ACCEPTS: dict[str, Callable[[str], bool]] = {
    "--at": bool,
    "--stdin-filename": bool,
    "--format": lambda value: value in ("text", "json"),
    "--repo": lambda value: os.access(os.path.join(value, ""), os.R_OK),  # noqa: PTH118
}


def shortcut(args: Sequence[str]) -> Callable[[], int] | None:
    """What to run, where these arguments are one of those forms."""
    if list(args) == ["hook"]:
        return answer_event
    if not args or args[0] != "check":
        return None
    plans: list[str] = []
    flags: dict[str, Any] = {}
    words = iter(args[1:])
    for word in words:
        if word == "-" or not word.startswith("-"):
            plans.append(word)
        elif word in _ACCEPTS and _ACCEPTS[word](value := next(words, "")):
            flags[word[2:].replace("-", "_")] = value
        else:
            return None
    from planproof.cli.checking import run_check

    return partial(run_check, plans, **flags)


def answer_event(repo: Path | None = None) -> int:
    """`planproof hook` as Claude Code runs it."""
    from planproof.integrations.hook import answer

    if sys.stdin.isatty():
        raise PlanproofError("`hook` reads Claude Code's event on standard input. Try `planproof check PLAN`.")
    if reply := answer(sys.stdin.buffer.read(), repo):
        print(json.dumps(reply))
    return 0
