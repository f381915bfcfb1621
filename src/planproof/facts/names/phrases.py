"""Expressions built from the cue words in cues/symbols.toml."""

import re
from functools import cache

from planproof.facts.wording import cue_source

_CLAUSE_END = re.compile(r"[;；。]|\s[—–-]{1,2}\s|—")


@cache
def phrase(template: str) -> re.Pattern[str]:
    """An expression for lower-case prose, in which `<table>` stands for any cue word of that table."""
    return re.compile(re.sub(r"(?<!\?P)<([a-z_]+)>", lambda table: cue_source(f"symbols.{table[1]}"), template))


def says(table: str, prose: str) -> bool:
    return bool(phrase(f"<{table}>").search(prose))


def lowered(text: str) -> str:
    """Lower case, with every character in its place."""
    lower = text.lower()
    return lower if len(lower) == len(text) else "".join(character.lower()[0] for character in text)


def last_clause(prose: str) -> str:
    return _CLAUSE_END.split(prose)[-1]


def first_clause(prose: str) -> str:
    return _CLAUSE_END.split(prose, maxsplit=1)[0]


def listed(items: list[str], most: int = 3) -> str:
    """Some items for a line of evidence, and how many were left out."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
