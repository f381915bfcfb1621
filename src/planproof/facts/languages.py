"""The little that is read of languages other than English and Chinese: their labels, and that they are not read."""

from functools import cache

from planproof.facts.cues import cue_tables
from planproof.facts.model import Intent
from planproof.facts.text import Passage, Sentence
from planproof.repo.patterns import lazy_pattern

_INTENTS: tuple[Intent, ...] = ("create", "modify", "delete")
_WORD = lazy_pattern(r"[^\W\d_]+")
# Cyrillic, Hebrew and Arabic, India's scripts and Thai, Vietnamese vowels, kana, Hangul
_OTHER_SCRIPT = lazy_pattern("[\u0400-\u04ff\u0590-\u06ff\u0900-\u0e7f\u1ea0-\u1ef9\u3041-\u30fa\uac00-\ud7a3]")


@cache
def _words(table: str) -> frozenset[str]:
    return frozenset(" ".join(line for lines in cue_tables("languages")[table].values() for line in lines).split())


def other_label(label: str) -> Intent | None:
    """The intent of a label such as "Crear:" or "Файлы для удаления" that says nothing else."""
    words = set(_WORD.findall(label.lower())) if len(label) <= 60 and "\0" not in label else set()
    if words and (words := words - _words("filler")):
        return next((intent for intent in _INTENTS if words <= _words(intent)), None)
    return None


def says_new(words: str) -> bool:
    return not _words("create").isdisjoint(_WORD.findall(words.lower()))


def is_unread(passage: Passage) -> bool:
    """Whether a sentence, or what introduces it, is in a language whose wording is not read."""
    sentences = [it.prose for it in (passage, passage.lead) if isinstance(it, Sentence)]
    words = " ".join([*sentences, *passage.headings[1:][-1:]])
    return bool(_OTHER_SCRIPT.search(words)) or len(_words("common").intersection(_WORD.findall(words.lower()))) >= 2
