"""Writes sure corrections into a plan's text."""

from collections.abc import Iterable

from planproof.document import Document
from planproof.document.text import splice
from planproof.facts.model import Claim


def apply_corrections(document: Document, claims: Iterable[Claim]) -> str:
    """The plan with each sure correction in place of its claim. Every other character stays."""
    changes: list[tuple[int, int, str]] = []
    for claim in sorted(claims, key=lambda claim: claim.start):
        if claim.verdict != "refuted" or not claim.sure or claim.correction is None:
            continue
        overlaps = changes and claim.start < changes[-1][1]
        is_markup = any(mark in claim.correction for mark in ('<>&"' if document.kind == "html" else "`\n"))
        if document.text[claim.start : claim.end] == claim.text and not overlaps and not is_markup:
            changes.append((claim.start, claim.end, claim.correction))
    return splice(document.text, changes)
