"""The tests of wording that every kind of claim shares."""

import re
from collections.abc import Iterable
from functools import lru_cache

from planproof.facts.cues import cue
from planproof.facts.text import Excerpt, Sentence
from planproof.repo.patterns import lazy_pattern

REACH = 160  # how far from a claim a cue still counts; it also keeps one huge sentence from costing its square
_CLAUSE_END = lazy_pattern(r"[;；。]|\s[—–-]{1,2}\s|—")
_PHRASE_END = lazy_pattern(r"[;；。,，:：(（)）]|\s[—–-]{1,2}\s|—|\bbut\b")


def before(sentence: Sentence, excerpt: Excerpt) -> str:
    """The prose that leads up to an excerpt."""
    return sentence.prose[max(0, excerpt.at - REACH) : excerpt.at]


def after(sentence: Sentence, excerpt: Excerpt) -> str:
    return sentence.prose[excerpt.to : excerpt.to + REACH]


def at_end(matches: Iterable[re.Match[str]]) -> re.Match[str] | None:
    """The match with which its text ends, as a cue does that stands just before a name."""
    return next((it for it in matches if it.end() == len(it.string)), None)


def last_clause(prose: str) -> str:
    return _CLAUSE_END.split(prose)[-1]


def first_clause(prose: str) -> str:
    return _CLAUSE_END.split(prose, maxsplit=1)[0]


def hedged(sentence: Sentence, excerpt: Excerpt) -> bool:
    """Whether the plan offers the excerpt as an example, a guess or one of several choices."""
    left = last_clause(before(sentence, excerpt))
    right = after(sentence, excerpt).lstrip("` ")
    doubt = cue("hedge_after").search(right[:70].partition(";")[0])
    # What follows a dash or a colon describes the thing, and its doubts are about something else.
    reach = 6 if right.startswith(("—", "–", "- ", ":", "：")) else 36
    return bool(
        cue("hedge_before").search(left)
        or (doubt and doubt.start() < reach)
        or cue("either").match(right.lstrip(",， (（"))
        or cue("either").search(left[-12:])
    )


def negated(sentence: Sentence, excerpt: Excerpt) -> bool:
    """Whether the plan says that the excerpt is not there, or is not to be used."""
    left = _PHRASE_END.split(before(sentence, excerpt))[-1]
    return bool(cue("negation_before").search(left) or cue("negation_after").search(after(sentence, excerpt)[:50]))


def disowned(sentence: Sentence, excerpt: Excerpt, *, with_lines: bool = False) -> bool:
    """Whether the plan does not vouch for a path at all. Who cites its lines has seen it, which outweighs weak cues."""
    left, right = before(sentence, excerpt), after(sentence, excerpt)
    if not with_lines and (cue("test_data").search(left[-80:]) or cue("absent_before").search(left[-24:])):
        return True
    return bool(
        cue("example").search(left[-80:])
        or cue("unsure_of_existence").search(right[:50])
        or cue("made_by_other_work").search(right[:50])
        or cue("negation_after").search(right[:50])
        or cue("elsewhere").search(left[-60:] + " " + right[:48])
        or cue("expected").match(sentence.prose)
    )


def in_doubt(sentence: Sentence, excerpt: Excerpt) -> bool:
    return hedged(sentence, excerpt) or negated(sentence, excerpt) or _out_of_scope(sentence.headings[1:])


@lru_cache(maxsize=64)
def _out_of_scope(headings: tuple[str, ...]) -> bool:
    return any(cue("out_of_scope").search(heading) and not cue("step").match(heading) for heading in headings)
