"""An agent's text cut into what would be rows of the view, and matched with the rows that it replaces."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from rapidfuzz.distance import Indel

from planproof.document.edits import Fault
from planproof.document.replacing import FENCE, marker_of, without_marker

STEP_LABEL = re.compile(r"(?:^|(?<=\s))[*_]{0,2}(Why|Verify)[*_]{0,2}:[*_]{0,2}\s*")


def chunks_of(text: str) -> list[str]:
    """What would be the rows of a text: its lines, with wrapped ones joined and fenced code kept whole."""
    chunks: list[list[str]] = []
    fenced, open_ended = False, False
    for line in text.split("\n"):
        is_fence = bool(FENCE.match(line))
        wraps = line.strip()[:1].islower() and not marker_of(line) and not is_fence
        if fenced:
            chunks[-1].append(f"\n{line}")
        elif open_ended and wraps:
            chunks[-1].append(f" {line.strip()}")
        elif without_marker(line).strip(" \t|:-"):
            chunks.append([line.rstrip()])
        open_ended = bool(line.strip()) and bool(chunks) and not is_fence and not line.rstrip().endswith((":", "."))
        fenced ^= is_fence
    if fenced:
        raise Fault("Its text opens a code fence and does not close it. Close the fence.")
    return ["".join(chunk) for chunk in chunks]


def unflattened(chunks: list[str], terms: set[str], labels: set[str]) -> list[str]:
    """Models join a term with its definition, and a step with its Why and Verify, on one line. Part them again."""
    parted = []
    for chunk in chunks:
        term, colon, rest = chunk.partition(":")
        if f"{term.strip()}{colon}" in terms and rest.strip():
            parted += [term + colon, rest.strip()]
            continue
        cuts = [] if FENCE.match(chunk) else [it.start() for it in STEP_LABEL.finditer(chunk) if f"{it[1]}:" in labels]
        pieces = (chunk[start:end].rstrip() for start, end in pairwise([0, *cuts, len(chunk)]))
        parted += [piece for piece in pieces if without_marker(piece).strip()]
    return parted


def cells_of(chunk: str) -> list[str]:
    inner = chunk.strip().removeprefix("|").removesuffix("|")
    return [cell.strip().replace("\\|", "|") for cell in re.findall(r"((?:`[^`]*`|\\\||[^|])*)\|", f"{inner}|")]


def code_of(chunk: str) -> str:
    return "\n".join(chunk.split("\n")[1:-1])


def aligned(old: list[str], new: list[str]) -> Iterator[tuple[range, list[str]]]:
    """Old rows, and what becomes of them. A step moves as one with its Why and Verify."""
    if len(old) == len(new) == 1:
        yield range(1), new
        return
    before, after = _steps(old), _steps(new)
    for gone, added in _matched([old[at] for at in before[:-1]], [new[at] for at in after[:-1]]):
        if len(gone) != len(added):
            yield range(before[gone.start], before[gone.stop]), new[after[added.start] : after[added.stop]]
            continue
        for step, twin in zip(gone, added, strict=True):
            first, lines = before[step], new[after[twin] : after[twin + 1]]
            for rows, chunks in _runs(old[first : before[step + 1]], lines, _kind):
                yield range(first + rows.start, first + rows.stop), lines[chunks.start : chunks.stop]


def _steps(chunks: list[str]) -> list[int]:
    """Where each row that stands for itself begins, and then where the last one ends."""
    heads = [at for at, chunk in enumerate(chunks) if not at or not STEP_LABEL.match(without_marker(chunk))]
    return [*heads, len(chunks)]


def _matched(old: list[str], new: list[str]) -> Iterator[tuple[range, range]]:
    """By their words first, and then by their kind."""
    for gone, added in _runs(old, new, lambda chunk: without_marker(chunk).replace("`", "")):
        for rows, chunks in _runs(old[gone.start : gone.stop], new[added.start : added.stop], _kind):
            yield gone[rows.start : rows.stop], added[chunks.start : chunks.stop]


def _runs(old: list[str], new: list[str], key: Callable[[str], str]) -> Iterator[tuple[range, range]]:
    """Stretches that agree, and the stretches between them."""
    edges = [(0, 0)]
    for match in Indel.opcodes(list(map(key, old)), list(map(key, new))).as_matching_blocks():
        edges += [(match.a, match.b), (match.a + match.size, match.b + match.size)]
    for (start, first), (end, last) in pairwise(dict.fromkeys([*edges, (len(old), len(new))])):
        yield range(start, end), range(first, last)


def _kind(chunk: str) -> str:
    label = STEP_LABEL.match(without_marker(chunk))
    first = "```" if FENCE.match(chunk) else "|" if chunk.lstrip().startswith("|") else marker_of(chunk)[:1]
    return label[1] if label else first if first in ("", "#", "|", "```") else "-"
