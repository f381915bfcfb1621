"""Finds the names in a sentence, and the files that it ties them to. Whether they are there is not asked here."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from planproof.facts.mentions import Mention, has_extension
from planproof.facts.names.phrases import Phrase, lowered
from planproof.facts.text import Excerpt, Sentence
from planproof.facts.wording import REACH
from planproof.repo.patterns import lazy_pattern

_NAME = lazy_pattern(
    r"(?:(?:export|pub|async|func|def|fn|fun|function|class|struct|type|interface|enum|trait|const) )*"
    r"(?:\((?:\w+ )?\*?(?P<receiver>\w+)\)[. ])?"
    r"(?P<path>[A-Za-z_$][\w$]*(?:(?:\.|::|#|->)[A-Za-z_$][\w$]*)*)[?!]?(?:<[\w, ]*>)?"
    r"(?:\((?P<arguments>(?:[^()]|\([^()]*\))*)\)(?:(?::| ->| [\w(*\[])[^=]*)?|\s?=\s?(?P<value>[^=]+))?",
    re.ASCII,
)
_SEPARATOR = lazy_pattern(r"\.|::|#|->")
_COMPOUND = lazy_pattern(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z0-9]_[A-Za-z0-9]")
_JOINER = lazy_pattern(r"`\s*(?:[,/+&、，和与及]|,? ?and|以及)\s*`")
_MORE_FILES = lazy_pattern(r"`?\s*(?:[,/+&;、，和]|,? ?and)\s*`?")
_THEN_FILE = lazy_pattern(
    r"(?: ?[\w'-]+){0,4}?\s*"
    r"(?:[(（](?:see |见\s?|(?:[a-z]+,? ){0,3}(?:in|at|from) |\w{0,4}[在于]\s?)?"
    r"| (?:in|at|from|out of) |[在于]|[—–@] |, (?:\w+ )?(?:in|from) )\s*`?"
)
_THEN_NAME = lazy_pattern(
    r"`?(?:\s*[:：(（—–-]|'s|\s*(?:[中里](?:定义)?的?|的)|(?:,? which| that)?(?: already)? (?:exports|defines|has)"
    r"|[,:] (?:update|modify|remove|delete|rename|refactor))?\s*(?:the |an? )?(?:existing |已有的|现有的)?"
)
_MOST_GROUPED = 30


@dataclass(eq=False, repr=False)
class Name:
    """A name in a plan. Names that stand in a row, as in "`a`, `b` and `c`", share their wording and their files."""

    sentence: Sentence
    excerpt: Excerpt
    word: str  # the last part of `Owner.word`
    owner: str | None = None
    arguments: str | None = None  # what stands between its brackets
    value: str | None = None  # as in `LIMIT = 5`
    group: list[Name] = field(default_factory=list)
    files: list[Mention] = field(default_factory=list)  # where the plan says that it is
    tie: str = ""  # the words that say so
    file_first: bool = False  # "`a.py`: `name`", which may as well be something to put there

    @property
    def full(self) -> str:
        return f"{self.owner}.{self.word}" if self.owner else self.word

    @property
    def written(self) -> str:
        """As the plan spells it, without its arguments."""
        return self.excerpt.text.partition("(")[0].strip() or self.word

    @property
    def is_cited(self) -> bool:
        """Whether a file and a line follow it, which plans only give for what they have seen."""
        return not self.file_first and any(mention.lines for mention in self.files)

    @cached_property
    def is_distinct(self) -> bool:
        """Whether it can only be code, where a plain word may be a value, a command or just a word."""
        return len(self.word) > 3 and bool(_COMPOUND.search(self.word) or self.arguments is not None)

    @cached_property
    def left(self) -> str:
        """The lower-case prose before its group."""
        at = self.group[0].excerpt.at
        return lowered(self.sentence.prose[max(0, at - REACH) : at]).removesuffix("`")

    @cached_property
    def right(self) -> str:
        to = self.group[-1].excerpt.to
        return lowered(self.sentence.prose[to : to + REACH]).removeprefix("`")


def find_names(sentence: Sentence, mentions: Sequence[Mention]) -> list[Name]:
    paths = {mention.excerpt.at for mention in mentions if mention.form == "code"}
    names = [name for code in sentence.codes if code.at not in paths and (name := read_name(sentence, code))]
    group: list[Name] = []
    for name in names:
        joined = group and _JOINER.fullmatch(sentence.text, group[-1].excerpt.to, name.excerpt.at)
        group = group if joined and len(group) < _MOST_GROUPED else []
        group.append(name)
        name.group = group
    files = [mention for mention in mentions if mention.form != "command"]
    if files:
        starts = {mention.excerpt.at: place for place, mention in enumerate(files)}
        ends = {mention.excerpt.to: mention for mention in files}
        for name in names:
            if name is name.group[0]:
                _tie(name, files, starts, ends)
    return [*names, *_after_colon(sentence, files)]


def read_name(sentence: Sentence, code: Excerpt) -> Name | None:
    found = _NAME.fullmatch(code.text) if len(code.text) < 300 else None
    if not found or has_extension(found["path"]):
        return None
    *owners, word = _SEPARATOR.split(found["path"])
    return Name(sentence, code, word, owners[-1] if owners else found["receiver"], found["arguments"], found["value"])


def _tie(first: Name, files: list[Mention], starts: dict[int, int], ends: dict[int, Mention]) -> None:
    text, at, to = first.sentence.text, first.excerpt.at - 1, first.group[-1].excerpt.to + 1
    tied: list[Mention] = []
    words, file_first = "", False
    following = next((starts[place] for place in range(to, to + 60) if place in starts), None)
    said = _says_where_defined(first, files[following]) if following is not None else ""
    if following is not None and said:
        tied, words = [files[following]], said
    elif following is not None and _THEN_FILE.fullmatch(first.right, 0, files[following].excerpt.at - to):
        tied, words = [files[following]], first.right[: files[following].excerpt.at - to]
        for mention in files[following + 1 : following + 8]:
            if _MORE_FILES.fullmatch(text, tied[-1].excerpt.to, mention.excerpt.at):
                tied.append(mention)
    elif preceding := next((ends[place] for place in range(at, max(at - REACH, 0), -1) if place in ends), None):
        if "定义" in first.right[:8] or "defined" in first.right[:24]:
            same = Phrase(r"(?:[\w ]{0,12}?)<defined>(?: in |[在于]| )<same_file>").match(first.right)
            tied, words = ([preceding], same[0]) if same else ([], "")
        if not tied and _THEN_NAME.fullmatch(text, preceding.excerpt.to, at):
            tied, words, file_first = [preceding], text[preceding.excerpt.to : at], True
    for name in first.group:
        name.files, name.tie, name.file_first = tied, words, file_first


def _says_where_defined(name: Name, file: Mention) -> str:
    """The words of "`name`, which `file` declares" and "`name` is a helper that lives in `file`"."""
    gap = name.right[: file.excerpt.at - name.group[-1].excerpt.to - 1].removesuffix("`")
    if "`" in gap or ";" in gap:
        return ""
    if gap.endswith(("which ", "that ")):
        verb = Phrase(r"`? (?:already |currently )?<defines>").match(
            lowered(name.sentence.prose[file.excerpt.to :][:30])
        )
        return f"{gap}defined" if verb else ""
    return gap if Phrase(r"<defined>(?: today| already| now)?(?: in | at | by | from |[在于] ?| )$").search(gap) else ""


def _after_colon(sentence: Sentence, files: list[Mention]) -> Iterator[Name]:
    """The names in `file.go:name` and `file.py::Class::name`."""
    for mention in files:
        if mention.member:
            *owners, word = _SEPARATOR.split(mention.member.rstrip(".:").replace(":", ".").replace("..", "."))
            name = Name(
                sentence, mention.excerpt, word, owners[-1] if owners else None, files=[mention], file_first=True
            )
            name.group = [name]
            yield name
