"""Which passage of the plan, as it now stands, a finding concerns."""

from collections.abc import Iterator, Sequence

from planproof.document import Document
from planproof.render.selection import edits_by_finding
from planproof.review.model import Edit, Finding
from planproof.review.result import Result

LONGEST_CLUE = 200


def place_findings(
    result: Result, documents: Sequence[Document]
) -> tuple[dict[str, list[tuple[int, Finding]]], list[Finding]]:
    """Each plan's findings with their offsets, and those that have no place in any."""
    edits = edits_by_finding(result)
    placed: dict[str, list[tuple[int, Finding]]] = {document.name: [] for document in documents}
    loose = []
    for finding in result.findings:
        if found := next(_places(finding, edits[finding.id], documents), None):
            placed[found[0]].append((found[1], finding))
        else:
            loose.append(finding)
    return placed, loose


def _places(finding: Finding, edits: list[Edit], documents: Sequence[Document]) -> Iterator[tuple[str, int]]:
    """The best first: the passage that it quotes, or once that is mended the new text, or else its section."""
    quoted = [(e.plan, e.line, e.quote) for e in finding.evidence if e.source == "plan"]
    mended = [(edit.path, edit.line, _opening(text)) for edit in edits[::-1] for text in (edit.text, edit.new)]
    for name, line, clue in [*mended, *quoted] if finding.status == "resolved" else [*quoted, *mended]:
        for document in documents:
            if clue and name in (None, document.name) and (spans := document.locate(clue)):
                yield document.name, min(spans, key=lambda span: abs(span.line - (line or 0))).start
    for document in documents:
        for section in document.sections:
            if finding.section and section.title == finding.section:
                yield document.name, section.start


def _opening(text: str) -> str:
    """A later edit may have changed the rest."""
    line = text.strip().partition("\n")[0]
    return line if len(line) <= LONGEST_CLUE else line[:LONGEST_CLUE].rpartition(" ")[0]
