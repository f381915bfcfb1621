"""Expressions built from the cue words in cues/symbols.toml."""

import re
from collections.abc import Iterator
from functools import cache

from planproof import precompiled
from planproof.facts.cues import cue_tables

_FIRST_CHINESE = "\u2e80"


class Phrase:
    """An expression for lower-case prose, in which `<table>` stands for any cue word of that table.

    Compiling costs far more than matching, and much of it goes on Chinese, so English prose gets the English alone.
    """

    def __init__(self, template: str) -> None:
        self._template = template

    def _for(self, prose: str) -> re.Pattern[str]:
        return _compile(self._template, not prose.isascii() and max(prose) >= _FIRST_CHINESE)

    def search(self, prose: str) -> re.Match[str] | None:
        return self._for(prose).search(prose)

    def match(self, prose: str) -> re.Match[str] | None:
        return self._for(prose).match(prose)

    def fullmatch(self, prose: str) -> re.Match[str] | None:
        return self._for(prose).fullmatch(prose)

    def finditer(self, prose: str) -> Iterator[re.Match[str]]:
        return self._for(prose).finditer(prose)

    def remove(self, prose: str) -> str:
        return self._for(prose).sub("", prose)


@cache
def _compile(template: str, with_chinese: bool) -> re.Pattern[str]:
    def words(table: re.Match[str]) -> str:
        cues = cue_tables("symbols")[table[1]]
        english = rf"\b(?:{'|'.join(cues['en'])})(?!\w)" if "en" in cues else "(?!)"
        return f"(?:{'|'.join([english, *cues.get('zh', [])]) if with_chinese else english})"

    def without_chinese(characters: re.Match[str]) -> str:
        kept = "".join(character for character in characters[0] if character < _FIRST_CHINESE)
        return "(?!)" if kept == "[]" else kept

    if not with_chinese:
        template = re.sub(r"\[[^\[\]]*\]", without_chinese, template)
    return precompiled.pattern(re.sub(r"(?<!\?P)<([a-z_]+)>", words, template), re.ASCII)


def says(table: str, prose: str) -> bool:
    return bool(Phrase(f"<{table}>").search(prose))


def lowered(text: str) -> str:
    """Lower case and Simplified Chinese, with every character in its place."""
    lower = text.lower()
    if lower.isascii():
        return lower
    if max(lower) >= _FIRST_CHINESE:
        traditional, simplified = _simplifications()
        lower = traditional.sub(lambda found: simplified[found[0]], lower)
    return lower if len(lower) == len(text) else "".join(character.lower()[0] for character in text)


@cache
def _simplifications() -> tuple[re.Pattern[str], dict[str, str]]:
    pairs = dict(pair.split("=") for row in cue_tables("symbols")["traditional"]["pairs"] for pair in row.split())
    return precompiled.pattern("|".join(sorted(pairs, key=len, reverse=True))), pairs
