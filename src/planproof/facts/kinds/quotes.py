"""Code that a plan quotes as it stands today."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache, partial

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import PlanNames, names_of, stance
from planproof.facts.names.phrases import lowered, says
from planproof.facts.names.quoting import Quote, find_quotes
from planproof.facts.text import Excerpt
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_prose
from planproof.repo.search import places_of
from planproof.repo.symbols.uses import Use

_TOKEN = lazy_pattern(r"\w+")
_NOISE = "\"'`;,\\"
_TRAILING_COMMENT = lazy_pattern(r"\s+(?://|#|<-+|←)\s.*")
_ELLIPSIS = lazy_pattern(r"\.\.\.(?!\w)|…|<[a-z][\w -]*>$")
_REACH = 200  # characters that an abridged line may leave out
_MOST_LINES = 60


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    squeezed = cache(lambda path: _squeezed(names.symbols.text(path)))
    quotes = list(find_quotes(context))
    names.symbols.expect(_longest_word(line) for quote in quotes for line in quote.lines)
    for quote in quotes:
        paths = [path for path in quote.paths or (() if quote.is_block else names.near) if names.symbols.text(path)]
        if paths:
            yield _judge(names, quote, paths, squeezed)


def _judge(names: PlanNames, quote: Quote, paths: list[str], squeezed: Callable[[str], str]) -> Claim:
    verdict = partial(claim, "quote", quote.passage)
    missing = [line for line in quote.lines if not any(_stands_in(line.text, squeezed(path)) for path in paths)]
    if not missing:
        path = next(path for path in paths if _stands_in(quote.lines[0].text, squeezed(path)))
        return verdict(quote.lines[0], "confirmed", f"stands in {path}", path=path)
    around = list(dict.fromkeys([*paths, *names.near]))
    code = [path for path in around if not is_prose(path)]
    for line in () if _may_differ(names, quote, paths) else missing[:_MOST_LINES]:
        if _ELLIPSIS.search(line.text) or _is_written_earlier(names, quote, line):
            continue
        if any(_stands_in(line.text, squeezed(it)) or _is_abridged(line.text, names.symbols.text(it)) for it in around):
            continue
        nearest = _nearest(names, line, paths if quote.is_block else code, _least_likeness(quote))
        if nearest and not _is_pattern(line.text, nearest.text) and not _stands_elsewhere(names, line, squeezed):
            evidence = f"not in the code as quoted; the nearest is {nearest.where}: {nearest.text}"
            return verdict(line, "warning", evidence, correction=nearest.text if quote.is_block else None)
    evidence = f"not word for word in {paths[0]}; it may be abridged, or come from an earlier step"
    return verdict(missing[0], "unverifiable", evidence)


def _least_likeness(quote: Quote) -> int:
    """The plainer it is that the plan quotes today's code, the less the real line need look like it."""
    if quote.is_block:
        return 70
    return 55 if quote.paths and says("now", lowered(quote.passage.text[: quote.lines[0].at][-50:])) else 62


def _may_differ(names: PlanNames, quote: Quote, paths: list[str]) -> bool:
    """Whether the quote is of a later time, of code that a ticked step has changed, or a pattern for several files."""
    label = stance.label(quote.passage)
    if quote.passage.done or not names.ticked_files.isdisjoint(paths) or says("later", label.partition(" ; ")[0]):
        return True
    return quote.is_block and bool(re.search(r"\b(?:each|all|every|pattern)\b|每个|所有", label))


def _is_written_earlier(names: PlanNames, quote: Quote, line: Excerpt) -> bool:
    fences = names.context.fences
    place = bisect_left(fences, quote.passage.line, key=lambda fence: fence.line)
    return any(_stands_in(line.text, _squeezed(it.text)) for it in fences[max(0, place - _MOST_LINES) : place])


def _stands_elsewhere(names: PlanNames, line: Excerpt, squeezed: Callable[[str], str]) -> bool:
    """Whether the line is true of a file that the plan does not name."""
    return any(
        _stands_in(line.text, squeezed(path)) for path in list(names.symbols.find(_longest_word(line)).lines)[:100]
    )


def _longest_word(line: Excerpt) -> str:
    return max(_TOKEN.findall(line.text), key=len, default="")


def _squeezed(text: str) -> str:
    """Without white space, quote marks and separators, which formatters and authors change freely."""
    for mark in _NOISE:  # many times as fast as `translate`, on text that is not all ASCII
        text = text.replace(mark, "")
    return "".join(text.split())


def _stands_in(line: str, squeezed: str) -> bool:
    return all(_squeezed(part).strip("{}") in squeezed for part in _ELLIPSIS.split(_TRAILING_COMMENT.sub("", line)))


def _is_abridged(line: str, text: str) -> bool:
    """Whether the line's words stand close together and in order, so that the quote only leaves something out."""
    words = _TOKEN.findall(_TRAILING_COMMENT.sub("", line))
    if not words or not all(word in text for word in words):
        return not words
    stretches = (iter(_TOKEN.findall(text, at, at + 3 * len(line) + _REACH)) for at in places_of(text, words[0])[:300])
    return any(all(word in stretch for word in words) for stretch in stretches)


def _is_pattern(quoted: str, real: str) -> bool:
    """Whether the quote differs only by stand-ins, as `Some(x)` does from `Some(profile)`."""
    strangers = set(_TOKEN.findall(quoted)) - set(_TOKEN.findall(real))
    return bool(strangers) and all(len(word) <= 2 and word.isalpha() for word in strangers)


def _nearest(names: PlanNames, line: Excerpt, paths: list[str], least: int) -> Use | None:
    """The line that the quote was evidently meant to be. Without one, it may be a sketch."""
    from rapidfuzz import fuzz

    words = {word for word in _TOKEN.findall(line.text) if len(word) > 3}
    best, most = None, float(least)
    for path in paths:
        for number, each in enumerate(names.symbols.text(path).split("\n"), 1):
            if any(word in each for word in words) and not (real := each.strip()[:300]).startswith(("//", "#", "*")):
                score = (fuzz.partial_ratio if len(real) > len(line.text) else fuzz.ratio)(line.text, real)
                if score > most:
                    best, most = Use(path, number, real), score
    return best
