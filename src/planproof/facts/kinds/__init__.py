"""The kinds of claim. Each is a function from a plan's context to its claims."""

from collections.abc import Callable, Iterable

from planproof.facts.context import Context
from planproof.facts.kinds import (
    additions,
    commands,
    dependencies,
    lines,
    members,
    negatives,
    paths,
    quotes,
    signatures,
    symbol_lines,
    symbols,
    values,
)
from planproof.facts.model import Claim

KINDS: tuple[Callable[[Context], Iterable[Claim]], ...] = (
    paths.check,
    lines.check,
    commands.check,
    dependencies.check,
    symbols.check,
    additions.check,
    symbol_lines.check,
    members.check,
    signatures.check,
    values.check,
    negatives.check,
    quotes.check,
)
