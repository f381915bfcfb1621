"""Cue words: the files beside this one, as expressions and word lists."""

import re
from functools import cache
from pathlib import Path

from planproof import precompiled


@cache
def cue_tables(stem: str) -> dict[str, dict[str, list[str]]]:
    """The tables of cues/STEM.toml."""
    return precompiled.toml(Path(__file__).with_name(f"{stem}.toml").read_text(encoding="utf-8"))


def cue_source(name: str) -> str:
    """The expression for `table` of cues/plan.toml, or `file.table` of another file there."""
    stem, _, table = name.rpartition(".")
    words = cue_tables(stem or "plan")[table]
    # In ASCII mode a Chinese character ends a word, and the expression compiles in half the time.
    english = [rf"(?a:(?<!\w)(?:{'|'.join(words['en'])})(?!\w))"] if words.get("en") else []
    return f"(?:{'|'.join(english + words.get('zh', []))})"


@cache
def cue(name: str) -> re.Pattern[str]:
    return precompiled.pattern(cue_source(name), re.IGNORECASE)


@cache
def file_words(table: str) -> frozenset[str]:
    """A plain list of cues/files.toml."""
    return frozenset(" ".join(cue_tables("files")[table]["words"]).split())
