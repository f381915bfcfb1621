"""Claims that the user has asked not to hear about."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from planproof.document import Document
from planproof.facts.model import Claim
from planproof.repo.patterns import lazy_pattern

_COMMENT = lazy_pattern(
    r"(?<!`)(?:<!--|#|//)[ \t]*planproof[:\s-]{1,3}ignore(?![\w-])(?:[^\n>]{0,200}-->)?", re.IGNORECASE
)
_NEXT_WORD = lazy_pattern(r"\S")


def without_ignored(claims: Sequence[Claim], document: Document, patterns: Sequence[str]) -> list[Claim]:
    lines = _ignored_lines(document)
    return [claim for claim in claims if claim.line not in lines and not _matches(claim, patterns)]


def _ignored_lines(document: Document) -> set[int]:
    """A comment covers its own line or, where it stands alone, the next line that holds anything."""
    lines: set[int] = set()
    for comment in _COMMENT.finditer(document.text):
        line = document.line_of(comment.start())
        if line in lines:
            continue
        lines.add(line)
        alone = not document.text[document.lines.start(line) : comment.start()].strip()
        if alone and (following := _NEXT_WORD.search(document.text, comment.end())):
            lines.add(document.line_of(following.start()))
    return lines


def _matches(claim: Claim, patterns: Sequence[str]) -> bool:
    """A pattern is a glob for the claim's text or its file. One that names a folder covers all that is in it."""
    if not patterns:
        return False
    written = re.sub(r"(?::~?|#L)\d.*", "", claim.text).replace("\\", "/").removeprefix("./")
    names = {claim.text, written, claim.path or written}
    return any(
        name == pattern or fnmatchcase(name, pattern) or fnmatchcase(name, f"{pattern.rstrip('/')}/*")
        for pattern in patterns
        for name in names
    )
