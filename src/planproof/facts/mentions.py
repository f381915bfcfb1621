"""Finds what looks like a path in a plan. Whether it is there is not asked here."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal
from urllib.parse import unquote

from planproof.facts import wording
from planproof.facts.cues import cue, file_words
from planproof.facts.model import Intent
from planproof.facts.text import Excerpt, Passage, Sentence
from planproof.repo.patterns import lazy_pattern

Status = Literal["exists", "planned", "ambiguous", "missing", "unknown"]
Form = Literal["code", "prose", "link", "command", "tree", "lines"]
LONGEST = 400


@dataclass(eq=False, repr=False)
class Mention:
    """A path in a plan: as it was found, then what the plan means to do with it, then what it resolves to."""

    excerpt: Excerpt
    passage: Passage
    name: str  # with forward slashes and without its line numbers
    form: Form  # "command": among other words of code. "lines": line numbers that continue an earlier path
    lines: tuple[tuple[int, int], ...] = ()
    approximate: bool = False
    member: str | None = None  # file.go:func, file.py::test
    suffix: str = ""  # what follows the name in the excerpt
    continues: Mention | None = None

    intent: Intent | None = None
    stated: bool = False  # the intent is said of this very path, not guessed from its sentence
    listed: bool = False  # it opens an item, a cell or a heading, as in a step's list of files
    may_create: bool = False  # the wording fits a file that is not there yet
    moved_from: Mention | None = None

    status: Status = "unknown"
    path: str | None = None
    candidates: tuple[str, ...] = ()

    @cached_property
    def disowned(self) -> bool:
        """The strongest doubt: an example, a denial, something of another time or project."""
        if not isinstance(self.passage, Sentence):
            return False
        return wording.disowned(self.passage, self.excerpt, with_lines=bool(self.lines))

    @cached_property
    def hedged(self) -> bool:
        """The wording leaves doubt of any kind."""
        return self.disowned or (isinstance(self.passage, Sentence) and wording.in_doubt(self.passage, self.excerpt))

    @property
    def firm(self) -> bool:
        """The intent is stated, and nothing takes it back."""
        return self.stated and not self.hedged


_LETTERS = r"A-Za-z0-9_À-ԯ@~$*<>{}\[\]+…%\-"  # of scripts that put spaces between words
_RANGE = r"~?L?\d{1,7}(?:\s?[-–—~]\s?L?\d{1,7}|\+)?"
_LINES = rf"{_RANGE}(?:,\s?:?{_RANGE}){{0,20}}"
_SUFFIX = lazy_pattern(
    rf"(?:(?::|#(?=L\d)|\s(?=L\d))(?P<lines>{_LINES})(?::\d+)?|::?(?P<member>[A-Za-z_][\w.:]*)(?:\(\))?|#[\w-]*)$"
)
_WORD = lazy_pattern(
    rf"(?<![{_LETTERS}])[{_LETTERS}]*+(?:[./\\]|:(?=//|\\))[{_LETTERS}./\\]*+"
    rf"(?::{_RANGE}(?:,\d+(?:-\d+)?)*|#L\d+(?:-L?\d+)?)?"
)
_NAME = lazy_pattern(r"(?:[A-Za-z]:(?=/))?[\w./@~$*<>{}\[\]()+…,%?-]+")
_SPACED = lazy_pattern(r"[\w./&'() -]+")
_INNER_SPACE = lazy_pattern(r"[\w-]+/[^ .]+(?: [^ ./-][^ ./]*)+[./]|[A-Z][a-z]+(?: [A-Z][\w-]*){1,2}/")
_PATTERN = lazy_pattern(r"[*?<>{}$…%]|\.\.\.|YYYY|(?<![A-Za-z])(?:NN+|XX+|xxx)(?![A-Za-z])")
_REMARKED = lazy_pattern(r"([^\s:][^\s:/]*/[^\s:]+): \w+(?:, [\w ]+)*")
_OF = lazy_pattern(r"\)?\s(?:of|in)\s`?")
_LINES_HINT = lazy_pattern(r":[~L\d]|ines?\s[~L\d]|L\d\d|第")  # far cheaper than the whole expression
_MORE_LINES = lazy_pattern(
    rf"(?<![\w:.)\]]):(?P<colon>{_LINES})(?![\w/.]\w)|\b(?:[Ll]ines?\s|(?=L\d\d))(?P<word>{_LINES})\b"
    rf"|第\s?(?P<zh>{_LINES})\s?行"
)


def has_extension(name: str) -> bool:
    """Whether a name ends like a file's, or is one of those that need no extension."""
    base = name.rpartition("/")[2]
    stem, _, extension = base.rpartition(".")
    return bool(stem and extension.lower() in file_words("extensions")) or base in file_words("names")


def is_pattern(name: str) -> bool:
    """A glob, a placeholder or an ellipsis. `[id]` and `(group)` are literal names."""
    return bool(_PATTERN.search(name))


def parse_lines(text: str) -> tuple[tuple[int, int], ...]:
    ranges = ([int(number) for number in re.findall(r"\d+", part)] for part in text.split(","))
    return tuple((numbers[0], max(numbers)) for numbers in ranges)


def find_mentions(sentences: Iterable[Sentence], is_known: Callable[[str], bool]) -> Iterator[Mention]:
    """The paths of each sentence, in order. `is_known` vouches for odd names: with spaces, or with no extension."""
    last: Mention | None = None
    for sentence in sentences:
        found = sorted(_paths(sentence, is_known), key=lambda mention: mention.excerpt.at)
        if sentence.previous is None:
            last = None
        place = 0
        for match in _MORE_LINES.finditer(sentence.text) if _LINES_HINT.search(sentence.text) else ():
            while place < len(found) and found[place].excerpt.at <= match.start():
                last = found[place]
                place += 1
                yield last
            if place < len(found) and _OF.fullmatch(sentence.text, match.end(), found[place].excerpt.at):
                yield _continuation(sentence, match, found[place])
            elif last and _continues(sentence, match, last):
                yield _continuation(sentence, match, last)
        yield from found[place:]
        last = found[-1] if found else last


def _continues(sentence: Sentence, numbers: re.Match[str], last: Mention) -> bool:
    if last.passage is sentence and last.excerpt.to > numbers.start():
        return False  # they are the path's own
    if numbers["colon"]:
        return bool(last.lines)  # otherwise it has the shape of a port
    return last.passage is sentence and not sentence.is_code(numbers.start())


def _continuation(sentence: Sentence, match: re.Match[str], path: Mention) -> Mention:
    """Line numbers on their own, as in "`a.py:10` and `:25`" or "lines 10-25 of `a.py`"."""
    numbers = match["colon"] or match["word"] or match["zh"]
    excerpt = sentence.excerpt(*match.span())
    about = "~" in numbers or bool(cue("approximate").search(wording.before(sentence, excerpt)[-16:]))
    return Mention(excerpt, sentence, path.name, "lines", parse_lines(numbers), about, continues=path)


def _paths(sentence: Sentence, is_known: Callable[[str], bool]) -> Iterator[Mention]:
    prose = list(sentence.text)
    literal: dict[Form, Sequence[tuple[int, int]]] = {"code": sentence.code_spans, "link": sentence.links}
    for form, spans in literal.items():
        for at, to in spans:
            prose[at:to] = " " * (to - at)
            if whole := read_path(sentence, at, to, form, is_known):
                yield whole
            elif form == "code" and (first := _path_with_remark(sentence, at, to, is_known)):
                yield first
            elif form == "code":
                yield from find_words(sentence, sentence.text, at, to, "command", is_known)
    yield from find_words(sentence, "".join(prose), 0, len(prose), "prose", is_known)


def _path_with_remark(sentence: Sentence, at: int, to: int, is_known: Callable[[str], bool]) -> Mention | None:
    """As in `src/app.js: render, update`."""
    found = _REMARKED.fullmatch(sentence.text, at, to)
    mention = found and read_path(sentence, *found.span(1), "code", is_known)
    return mention if mention and has_extension(mention.name) else None


def find_words(
    passage: Passage, text: str, start: int, end: int, form: Form, is_known: Callable[[str], bool]
) -> Iterator[Mention]:
    """Paths among other words, where only their shape sets them apart."""
    for match in _WORD.finditer(text, start, end):
        word = match[0].rstrip(".…-+>]")
        if "." not in word and "/" not in word and "\\" not in word:
            continue  # the last word of a sentence
        at = match.end() - len(match[0].lstrip("[<>+-"))
        mention = read_path(passage, at, match.start() + len(word), form, is_known)
        if mention and (has_extension(mention.name) or ("/" in mention.name and is_known(mention.name))):
            yield mention


def read_path(passage: Passage, at: int, to: int, form: Form, is_known: Callable[[str], bool]) -> Mention | None:
    """The path that fills this stretch of a passage, if it is one."""
    written = passage.text[at:to]
    written = written.removeprefix("file://")
    if not 1 < len(written) <= LONGEST or "://" in written:
        return None
    suffix = _SUFFIX.search(written)
    name = written[: suffix.start()] if suffix else written
    name = (unquote(name) if form == "link" else name).replace("\\", "/")
    if not _looks_like_path(name, is_known):
        return None
    mention = Mention(passage.excerpt(at, to), passage, name, form)
    if suffix:
        mention.suffix, mention.member = suffix[0], suffix["member"]
        mention.lines = parse_lines(suffix["lines"]) if suffix["lines"] else ()
        mention.approximate = "~" in suffix[0]
    return mention


def _looks_like_path(name: str, is_known: Callable[[str], bool]) -> bool:
    if ("." not in name and "/" not in name and name not in file_words("names")) or not any(map(str.isalpha, name)):
        return False
    if " " in name:
        # A command has a space before its first slash; a name with spaces has them inside a folder.
        spaced = _SPACED.fullmatch(name) and has_extension(name) and _INNER_SPACE.match(name)
        return bool(spaced) or is_known(name)
    if not _NAME.fullmatch(name) or name.count("(") != name.count(")"):
        return False
    if "/" in name:
        return has_extension(name) or name.endswith("/") or is_known(name) or name[0] not in "/@"
    return (has_extension(name) and name.lower() not in file_words("products")) or ("." in name and is_known(name))
