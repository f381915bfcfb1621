"""Finds the shell commands in a plan, and the folder that each one runs in. Nothing is ever run."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.text import Excerpt, Passage, Sentence
from planproof.facts.wording import REACH, hedged, negated
from planproof.repo.base import normal
from planproof.repo.patterns import lazy_pattern

_SHELLS = frozenset({"", "sh", "bash", "zsh", "shell", "console"})
_TOKEN = lazy_pattern(
    r"(?P<skip>\\\n|(?<!\S)#.*|<<-?\s*['\"]?(?P<tag>\w+)(?s:.*?)(?:\n\s*(?P=tag)\b|\Z)|\d?[<>]+&?[ \t]*[^\s;|)]*)"
    r"|(?P<end>[\n;&|()])"
    r"|(?:\"[^\"]*\"|'[^'\n]*'|[^\s;&|()])+"
)
_IN_PROSE = lazy_pattern(r"(?a)\b(?:npm|pnpm|yarn|bun) run [a-z][\w:-]*\w")
_MAKE_IN_PROSE = lazy_pattern(r"(?a)\bmake [a-z]\w*(?:[-_]\w+)+(?= ?(?:$|[^\w\s]|(?:and|to|before|after)\b))")
_WRAPPERS = frozenset({"$", "time", "env", "npx", "bunx", "exec"})
_RUNNERS = frozenset({"uv run", "poetry run", "pipenv run", "pdm run", "pnpm exec", "npm exec", "bundle exec"})
_RUNNER_VALUES = frozenset(
    {"--extra", "--group", "--only-group", "--with", "--python", "-p", "--package", "--env-file"}
)
_SETTING = lazy_pattern(r"\w+=")


class Word(NamedTuple):
    text: str
    at: int
    to: int


class Command(NamedTuple):
    passage: Passage
    words: tuple[Word, ...]  # from the program on, without `env`, `uv run` and the like
    folder: str | None  # None: outside the repository, or not known
    placed: bool  # its own line says where it runs; otherwise the plan may take a folder for granted
    runner: tuple[Word, ...] = ()  # the words before the program

    @property
    def program(self) -> str:
        return self.words[0].text

    def up_to(self, word: Word) -> Excerpt:
        """The command as far as this word; the word alone where a line break lies between."""
        broken = "\n" in self.passage.text[self.words[0].at : word.to]
        return self.passage.excerpt(word.at if broken else self.words[0].at, word.to)


def find_commands(context: Context) -> Iterator[Command]:
    for sentence in context.sentences:
        in_prose = [it.span() for it in _IN_PROSE.finditer(sentence.prose)] if " run " in sentence.prose else []
        for found in _MAKE_IN_PROSE.finditer(sentence.prose) if "make " in sentence.prose else ():
            if cue("commands.running").search(sentence.prose[max(0, found.start() - 8) : found.start()]):
                in_prose.append(found.span())
        for at, to in (*sentence.code_spans, *in_prose):
            if " " in sentence.text[at:to] or sentence.text.startswith("./", at):
                yield from _commands(context, sentence, at, to)
    for fence in context.fences:
        if fence.language in _SHELLS and not fence.text.startswith("#!"):
            yield from _commands(context, fence, 0, len(fence.text))


def enter(context: Context, folder: str | None, target: str) -> str | None:
    """Where `cd target` leads. Plans often start each line afresh, so the top is tried as well."""
    if not re.fullmatch(r"[\w./@-]+", target) or target == "-":
        return None
    if target.startswith("/"):
        # The author's checkout may be elsewhere. Two folders' names in a row are no coincidence.
        tails = (target[slash.end() :].rstrip("/") for slash in re.finditer("/", target))
        inside = next((it for it in tails if "/" in it and it in context.repo.folders), "..")
        return normal(context.repo.relative(target) or inside)
    if folder is None:
        return None
    places = [it for it in (normal(posixpath.join(folder, target)), normal(target)) if it is not None]
    known = (it for it in places if not it or it in context.repo.folders or context.creates(it))
    return next(known, None)


def in_doubt(passage: Passage, excerpt: Excerpt) -> bool:
    if isinstance(passage, Sentence):
        return (hedged(passage, excerpt) and not has_fallback(passage, excerpt)) or negated(passage, excerpt)
    remark = passage.text[excerpt.to : excerpt.to + REACH].partition("\n")[0].partition(" #")[2]
    if cue("hedge_before").match(remark.lstrip()):
        return True
    lead = passage.lead.prose if passage.lead else ""
    return lead.endswith((":", "：")) and bool(cue("hedge_before").search(lead))


def has_fallback(passage: Passage, excerpt: Excerpt) -> bool:
    """Whether another command follows as a second choice: the first is still wrong, but nobody is stuck."""
    rest = passage.text[excerpt.to : excerpt.to + 40]
    return bool(cue("either").match(rest.lstrip("` \t#(（")) or re.match(r"[^\n;&|`]*\|\|", rest))


def _commands(context: Context, passage: Passage, start: int, end: int) -> Iterator[Command]:
    folder: str | None = ""
    outer: list[str | None] = []  # the folders to go back to after a subshell
    placed = False
    for whole, closer in _split(passage.text, start, end):
        words = _unwrapped(whole)
        if words and words[0].text in ("cd", "pushd"):
            folder, placed = enter(context, folder, words[1].text if len(words) > 1 else "~"), True
        elif words:
            yield Command(passage, tuple(words), folder, placed, tuple(whole[: -len(words)]))
        if closer == "(":
            outer.append(folder)
        elif closer == ")" and outer:
            folder = outer.pop()
        placed &= closer not in ("\n", ")")


def _split(text: str, start: int, end: int) -> Iterator[tuple[list[Word], str]]:
    words: list[Word] = []
    for token in _TOKEN.finditer(text, start, end):
        if token["end"]:
            yield words, token["end"]
            words = []
        elif not token["skip"]:
            quoted = len(token[0]) > 2 and token[0][0] == token[0][-1] and token[0][0] in "'\""
            at, to = token.start() + quoted, token.end() - quoted
            words.append(Word(text[at:to], at, to))
    yield words, ""


def _unwrapped(words: list[Word]) -> list[Word]:
    at = 0
    while at < len(words):
        if words[at].text in _WRAPPERS or _SETTING.match(words[at].text):
            at += 1
        elif " ".join(word.text for word in words[at : at + 2]) in _RUNNERS:
            at += 2
            while at < len(words) and words[at].text.startswith("-"):
                if words[at].text.startswith(("--dir", "--project")):
                    return []  # it runs in another folder
                at += 1 + (words[at].text in _RUNNER_VALUES)
        else:
            break
    return words[at:]
