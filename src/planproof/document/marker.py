"""Recognise planproof's own review block. It carries its checksum, so that a hand-edited one counts as plan."""

from planproof.repo.patterns import lazy_pattern

OPENING = lazy_pattern(r"<!-- planproof:review ([0-9a-f]{16}) -->")
CLOSING = "<!-- /planproof:review -->"


def sealed(body: str) -> str:
    return f"<!-- planproof:review {_checksum(body)} -->{body}{CLOSING}"


def find_review_block(text: str) -> tuple[int, int, bool] | None:
    """The last block's span, with the line ends that were added around it, and whether it is untouched."""
    closing = text.rfind(CLOSING)
    opening = OPENING.match(text, max(text.rfind("<!-- planproof:review ", 0, max(closing, 0)), 0))
    if closing < 0 or not opening:
        return None
    start, end = opening.start(), closing + len(CLOSING)
    # The block's own kind of line end first: a stray carriage return beside it belongs to the plan.
    ends = sorted(("\r\n", "\n", "\r"), key=lambda mark: not text.startswith(mark, opening.end()))
    start -= next((len(mark) for mark in ends if text.endswith(mark, 0, start)), 0)
    end += next((len(mark) for mark in ends if text.startswith(mark, end)), 0)
    return start, end, opening[1] == _checksum(text[opening.end() : closing])


def _checksum(body: str) -> str:
    """White space is left out: git and formatters change it without anyone having touched the block."""
    import hashlib

    return hashlib.sha256("".join(body.split()).encode("utf-8", "surrogatepass")).hexdigest()[:16]
