"""What a run changed, as the report shows it: file by file, and round by round."""

from dataclasses import dataclass, field

from planproof.document import parse
from planproof.render.diff import Line, Words, compare, hunks, with_words
from planproof.review.model import PLANNER, Edit, Entry, Finding
from planproof.review.result import Record

Hunk = list[tuple[Line, Words]]


@dataclass(frozen=True)
class FileChange:
    name: str
    hunks: list[Hunk]
    added: int
    removed: int


@dataclass
class Revision:
    edits: list[tuple[Edit, Hunk]] = field(default_factory=list)
    skipped: list[tuple[Finding, Entry]] = field(default_factory=list)
    """Findings that the planner answered without an edit."""
    faults: list[str] = field(default_factory=list)


def file_changes(record: Record) -> list[FileChange]:
    changes = []
    for file in record.files:
        if file.original == file.final:
            continue
        # A plan's view leaves out the review block, which the report tells in full anyway.
        texts = [parse(text, file.name).view if file.is_plan else text for text in (file.original, file.final)]
        lines = compare(texts[0], texts[1])
        added, removed = (sum(line.kind == kind for line in lines) for kind in ("added", "removed"))
        if added or removed:
            changes.append(FileChange(file.name, [_trimmed(hunk) for hunk in hunks(lines, 1)], added, removed))
    return changes


def _trimmed(hunk: list[Line]) -> Hunk:
    """An empty line at either end is no context."""
    return list(with_words([line for line in hunk if line.text or line.kind != "same" or hunk[0] != line != hunk[-1]]))


def revisions(record: Record) -> list[tuple[int, Revision]]:
    result = record.result
    rounds: dict[int, Revision] = {}
    for edit in result.edits:
        lines = list(with_words(compare(edit.old, edit.new, edit.line)))
        rounds.setdefault(edit.round, Revision()).edits.append((edit, lines))
    edited = {(edit.round, fixed) for edit in result.edits for fixed in edit.fixes}
    for finding in result.findings:
        for entry in finding.history:
            if entry.round and entry.by == PLANNER and (entry.round, finding.id) not in edited:
                rounds.setdefault(entry.round, Revision()).skipped.append((finding, entry))
    for phase in record.phases:
        if phase.faults:
            rounds.setdefault(phase.round, Revision()).faults += phase.faults
    return sorted(rounds.items(), key=lambda pair: pair[0])
