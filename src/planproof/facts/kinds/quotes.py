"""Code that a plan quotes as it stands today."""

import re
from collections.abc import Iterator
from functools import partial

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import PlanNames, names_of, stance
from planproof.facts.names.phrases import says
from planproof.facts.names.quoting import Quote, find_quotes
from planproof.facts.text import Excerpt

_TOKEN = re.compile(r"\w+")
_NOISE = re.compile(r"[\s\"'`;,\\]+")
_TRAILING_COMMENT = re.compile(r"\s+(?://|#|<-+|←)\s.*")
_ELLIPSIS = re.compile(r"\.\.\.|…|<[a-z][\w -]*>$")
_WINDOW = 12  # lines of a file that one quoted line may stand for


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for quote in find_quotes(context):
        paths = [path for path in quote.paths if names.symbols.text(path)]
        if paths:
            yield _judge(names, quote, paths)


def _judge(names: PlanNames, quote: Quote, paths: list[str]) -> Claim:
    verdict = partial(claim, "quote", quote.passage)
    texts = {path: _squeezed(names.symbols.text(path)) for path in paths}
    missing = [line for line in quote.lines if not any(_stands_in(line.text, text) for text in texts.values())]
    if not missing:
        path = next(path for path, text in texts.items() if _stands_in(quote.lines[0].text, text))
        return verdict(quote.lines[0], "confirmed", f"stands in {path}", path=path)
    earlier = _squeezed(
        "".join(fence.text for fence in names.context.fences if fence.text and fence.line < quote.passage.line)
    )
    is_pattern = quote.is_block and re.search(r"\b(?:each|all|every|pattern)\b|每个|所有", stance.label(quote.passage))
    for line in () if is_pattern else missing:
        if (
            _ELLIPSIS.search(line.text)
            or _stands_in(line.text, earlier)
            or any(_is_abridged(line.text, names.symbols.text(path)) for path in paths)
        ):
            continue
        if any(_stands_in(line.text, _squeezed(names.symbols.text(path))) for path in names.near):
            continue
        if nearest := _nearest(names, line, paths):
            where, text = nearest
            if (
                not quote.passage.done
                and names.ticked_files.isdisjoint(paths)
                and not says("future", stance.label(quote.passage).partition(" ; ")[0])
            ):
                return verdict(
                    line,
                    "warning",
                    f"not in the file as quoted; {where} reads: {text}",
                    correction=text if quote.is_block else None,
                )
    return verdict(
        missing[0], "unverifiable", f"not word for word in {paths[0]}; it may be abridged, or come from an earlier step"
    )


def _squeezed(text: str) -> str:
    """Without white space, quote marks and separators, which formatters and authors change freely."""
    return _NOISE.sub("", text)


def _stands_in(line: str, squeezed: str) -> bool:
    return all(_squeezed(part).strip("{}") in squeezed for part in _ELLIPSIS.split(_TRAILING_COMMENT.sub("", line)))


def _is_abridged(line: str, text: str) -> bool:
    """Whether the line's words all stand close together in the file, so that the quote only leaves something out."""
    words = set(_TOKEN.findall(_TRAILING_COMMENT.sub("", line)))
    rarest = min(words, key=text.count, default="")
    lines = text.split("\n")
    places = [number for number, each in enumerate(lines) if rarest in each][:50]
    return any(words <= set(_TOKEN.findall(" ".join(lines[max(0, n - _WINDOW) : n + _WINDOW]))) for n in places)


def _nearest(names: PlanNames, line: Excerpt, paths: list[str]) -> tuple[str, str] | None:
    """The line that the quote was evidently meant to be. Without one, it may be of some other file."""
    from rapidfuzz import fuzz, process

    best: tuple[float, str, str] | None = None
    for path in paths:
        lines = [each.strip()[:300] for each in names.symbols.text(path).split("\n")]

        def score(quoted: str, real: str, **_: object) -> float:
            return fuzz.partial_ratio(quoted, real) if len(real) > len(quoted) else fuzz.ratio(quoted, real)

        found = process.extractOne(line.text, lines, scorer=score, score_cutoff=70)
        if found and (best is None or found[1] > best[0]):
            best = (found[1], f"{path}:{found[2] + 1}", found[0])
    return best and best[1:]
