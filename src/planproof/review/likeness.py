"""Whether two findings, or two questions, say the same thing. In doubt they do not."""

import re
from collections.abc import Sequence

from planproof.review.model import Evidence

_FILLER = frozenset(
    "a an the of to for and or in on at by with is are be it its that this has have no not does do as from "  # noqa: SIM905
    "plan step task will would should when".split()
)
_NEAR = 2  # lines


def _words(text: str) -> set[str]:
    words = {
        re.sub(r"(?<=\w{3})(ing|ed|es|s|e)$", "", word)
        for word in re.findall(r"[^\W一-鿿]+", text.lower())
        if word not in _FILLER
    }
    runs = re.findall(r"[一-鿿]+", text)  # Chinese has no spaces: compare pairs of characters
    return words | {run[n : n + 2] for run in runs for n in range(max(len(run) - 1, 1))}


def same_title(one: str, other: str) -> bool:
    words = _words(one)
    return words == _words(other) if words else one.strip() == other.strip()


def same_point(one: str, other: str) -> bool:
    """Whether two titles agree, given that their evidence overlaps."""
    first, second = _words(one), _words(other)
    shared = len(first & second)
    share = 2 * shared / max(len(first) + len(second), 1)
    return share >= 0.7 or (share >= 0.5 and shared >= 4)


def evidence_overlaps(some: Sequence[Evidence], others: Sequence[Evidence]) -> bool:
    return any(_overlap(one, other) for one in some for other in others)


def _overlap(one: Evidence, other: Evidence) -> bool:
    if (one.path, one.plan) != (other.path, other.plan):
        return False
    first, second = (" ".join(item.quote.split()) for item in (one, other))
    if first in second or second in first:
        return True
    if not (one.line and other.line and one.source and other.source):
        return False
    slack = _NEAR if one.path else 0
    return (
        one.line <= other.line + other.quote.count("\n") + slack
        and other.line <= one.line + one.quote.count("\n") + slack
    )
