"""The kinds of claim. Each is a function from a plan's context to its claims."""

from collections.abc import Callable, Iterable

from planproof.facts.context import Context
from planproof.facts.kinds import commands, dependencies, lines, paths
from planproof.facts.model import Claim

KINDS: tuple[Callable[[Context], Iterable[Claim]], ...] = (
    paths.check,
    lines.check,
    commands.check,
    dependencies.check,
)
