"""What the loop tells whoever watches it. Never a transcript or a model's reasoning."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Announced:
    """The target, mode, agents and most calls, before anything is spent."""

    run: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class CallChanged:
    """A call started or ended. `key` is the same for each attempt of it."""

    key: str
    label: str
    """The lens, or the role where there is none."""
    agent: str
    round: int
    state: str
    """`running`, `retrying`, `done`, `failed` or `waiting`."""
    seconds: float = 0


@dataclass(frozen=True)
class PhaseEnded:
    line: str


Progress = Announced | CallChanged | PhaseEnded
Listener = Callable[[Progress], None]
