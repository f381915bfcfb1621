"""What every editor shares: a batch of edits applies whole, or is refused with all of its faults."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from planproof.document.quotes import nearest_passage
from planproof.document.text import Lines, splice

Replacement = tuple[int, int, str]
UNWRITABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff]")


@dataclass(frozen=True)
class Edit:
    op: Literal["replace", "insert_after"]
    anchor: str
    text: str
    line: int | None = None  # picks among the places where the anchor stands


@dataclass(frozen=True)
class AppliedEdit:
    line: int  # in the old text
    end_line: int
    old: str  # as an agent would read it; empty for an insertion
    new: str


@dataclass(frozen=True)
class Applied:
    text: str
    changes: tuple[AppliedEdit, ...]


class EditFaults(Exception):
    """Each fault is the index of an edit, and a sentence that lets its sender mend it."""

    def __init__(self, faults: list[tuple[int, str]]) -> None:
        super().__init__("; ".join(f"edit {index + 1}: {fault}" for index, fault in faults))
        self.faults = faults


class Fault(Exception):
    """What is wrong with one edit."""


@dataclass(frozen=True)
class Patch:
    """One edit, worked out."""

    replacements: Sequence[Replacement]
    claimed: tuple[int, int]  # no other edit may reach into this span of what the agent read
    change: AppliedEdit


def apply_batch(text: str, edits: Sequence[Edit], work_out: Callable[[Edit], Patch], lines: Lines) -> Applied:
    """`lines` belongs to the text that the agent read."""
    patches: dict[int, Patch] = {}
    faults = []
    for index, edit in enumerate(edits):
        try:
            _validate(edit)
            patches[index] = work_out(edit)
        except Fault as fault:
            faults.append((index, str(fault)))
    reach = 0
    for index, patch in sorted(patches.items(), key=lambda pair: pair[1].claimed):
        start, end = patch.claimed
        if start < reach:
            fault_text = f"It overlaps another edit at line {lines.number(start)}. Merge the two into one edit."
            faults.append((index, fault_text))
        reach = max(reach, end)
    if faults:
        raise EditFaults(sorted(faults))
    new_text = splice(text, [replacement for patch in patches.values() for replacement in patch.replacements])
    return Applied(new_text, tuple(patch.change for patch in patches.values()))


def _validate(edit: Edit) -> None:
    if not edit.anchor.strip():
        raise Fault("The anchor is empty. Quote the text that the edit replaces or follows.")
    if edit.op == "insert_after" and not edit.text.strip():
        raise Fault("There is nothing to insert. To delete text, use replace with an empty text.")
    if bad := UNWRITABLE.search(edit.text):
        raise Fault(f"The text holds the control character {bad[0]!a}. Send plain text.")


def pick(text: str, lines: Lines, found: Sequence[tuple[int, int]], edit: Edit) -> tuple[int, int]:
    """The one place that an anchor means."""
    if not found:
        near = nearest_passage(text, edit.anchor)
        hint = f" The nearest passage, at line {near.line}, is: {_excerpt(text[near.start : near.end])}" if near else ""
        raise Fault(f"The anchor {_excerpt(edit.anchor, 80)} is not in the text. Copy it word for word.{hint}")
    if len(found) == 1:
        return found[0]
    if (line := edit.line) is not None:
        distances = [abs(lines.number(start) - line) for start, _ in found]
        best, second = sorted(distances)[:2]
        # Models miscount by a line or two, but a line halfway between two repeats chooses neither.
        if best * 2 < second:
            return found[distances.index(best)]
    numbers = list(dict.fromkeys(lines.number(start) for start, _ in found))
    listed = ", ".join(map(str, numbers[:8])) + (" and more" if len(numbers) > 8 else "")
    by_line = ", or set `line` to the one that you mean" if len(numbers) > 1 else ""
    raise Fault(
        f"The anchor {_excerpt(edit.anchor, 80)} stands {len(found)} times, at line{'s' * (len(numbers) > 1)} "
        f"{listed}. Quote more of the text around it{by_line}."
    )


def _excerpt(text: str, limit: int = 500) -> str:
    text = text.strip()
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}..."'
