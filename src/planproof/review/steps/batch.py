"""What editing a plan and editing code share: a batch is sorted by file, applied, and booked."""

from collections.abc import Callable, Sequence

from planproof import document
from planproof.review.model import Edit
from planproof.review.replies import NewEdit
from planproof.review.state import State

Numbered = list[tuple[int, NewEdit]]
"""The edits of one file, each with its place in the batch, from 1."""


class Batch:
    def __init__(self, state: State) -> None:
        self.round, self.earlier = state.round, len(state.edits)
        self.edits: list[Edit] = []
        self.faults: list[str] = []

    def refuse(self, number: int, fault: str) -> None:
        self.faults.append(f"Edit {number}: {fault}")

    def apply(
        self, path: str, edits: Numbered, editor: Callable[[Sequence[document.Edit]], document.Applied]
    ) -> str | None:
        """The file's new text, or None where an edit is at fault."""
        plain = [
            document.Edit("insert_after" if edit.op == "insert_after" else "replace", edit.anchor, edit.text, edit.line)
            for _, edit in edits
        ]
        try:
            applied = editor(plain)
        except document.EditFaults as refusal:
            for index, fault in refusal.faults:
                self.refuse(edits[index][0], fault)
            return None
        for (number, edit), change in zip(edits, applied.changes, strict=True):
            self.book(number, path, edit, change.line, change.old, change.new)
        return applied.text

    def book(self, number: int, path: str, edit: NewEdit, line: int, old: str, new: str) -> None:
        said = edit.model_dump(include={"op", "anchor", "text", "fixes"})
        self.edits.append(
            Edit(number=self.earlier + number, round=self.round, path=path, line=line, old=old, new=new, **said)
        )
        self.edits.sort(key=lambda each: each.number)
