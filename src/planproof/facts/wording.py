"""Cue words, and the tests of wording that every kind of claim shares."""

import re
import tomllib
from functools import cache
from pathlib import Path

from planproof.facts.text import Excerpt, Sentence

REACH = 160  # how far from a claim a cue still counts; it also keeps one huge sentence from costing its square
_CLAUSE_END = re.compile(r"[;；。]|\s[—–-]{1,2}\s|—")
_PHRASE_END = re.compile(r"[;；。,，:：(（)）]|\s[—–-]{1,2}\s|—|\bbut\b")


@cache
def _cue_file(stem: str) -> dict[str, dict[str, list[str]]]:
    return tomllib.loads((Path(__file__).with_name("cues") / f"{stem}.toml").read_text(encoding="utf-8"))


def cue_source(name: str) -> str:
    """The expression for `table` of cues/plan.toml, or `file.table` of another file there."""
    stem, _, table = name.rpartition(".")
    words = _cue_file(stem or "plan")[table]
    # In ASCII mode a Chinese character ends a word, and the expression compiles in half the time.
    english = [rf"(?a:(?<!\w)(?:{'|'.join(words['en'])})(?!\w))"] if words.get("en") else []
    return f"(?:{'|'.join(english + words.get('zh', []))})"


@cache
def cue(name: str) -> re.Pattern[str]:
    return re.compile(cue_source(name), re.IGNORECASE)


@cache
def file_words(table: str) -> frozenset[str]:
    """A plain list of cues/files.toml."""
    return frozenset(" ".join(_cue_file("files")[table]["words"]).split())


def before(sentence: Sentence, excerpt: Excerpt) -> str:
    """The prose that leads up to an excerpt."""
    return sentence.prose[max(0, excerpt.at - REACH) : excerpt.at]


def after(sentence: Sentence, excerpt: Excerpt) -> str:
    return sentence.prose[excerpt.to : excerpt.to + REACH]


def hedged(sentence: Sentence, excerpt: Excerpt) -> bool:
    """Whether the plan offers the excerpt as an example, a guess or one of several choices."""
    left = _CLAUSE_END.split(before(sentence, excerpt))[-1]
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
