"""What a command asks for: a package's script, a make or just target, or files to run."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planproof.facts.cues import cue
from planproof.facts.shell import Command, Word
from planproof.facts.text import Sentence
from planproof.facts.wording import at_end
from planproof.repo.patterns import lazy_pattern

_PACKAGE_MANAGERS = frozenset({"npm", "pnpm", "yarn", "bun"})
_FOLDER_FLAGS = frozenset({"-C", "--directory", "--prefix", "--cwd", "--dir", "-d", "--working-dir"})
_MEMBER_FLAGS = frozenset({"--workspace", "--filter", "-F"})
_EVERY_MEMBER = frozenset({"-r", "--recursive", "--workspaces", "-ws"})
_OTHER_RULES = frozenset({"-f", "--file", "--makefile", "--justfile", "--if-present", "-g", "--global"})
_NAME = lazy_pattern(r"(?a)[A-Za-z][\w:-]*")
_TASK_NOUN = lazy_pattern(r"script|target|recipe|脚本|目标")

_INTERPRETERS = lazy_pattern(r"python[\d.]*|node|bash|sh|zsh|ruby|php|tsx|ts-node|deno|bun|go|source|\.")
_TEST_RUNNERS = frozenset(
    {"pytest", "unittest", "vitest", "jest", "mocha", "playwright", "rspec", "phpunit", "bats", "pest", "rails"}
)
_RUNNABLE = lazy_pattern(r"(?a)([\w./@-]+\.(?:py|[cm]?[jt]sx?|sh|bash|bats|rb|php|go))(?:::.*|:\d+)?")


class Invocation(NamedTuple):
    tool: str  # "make", "just", or the name of the manifest that holds the scripts
    name: Word
    folder: str | None = None  # given by a flag
    member: str | None = None  # of a workspace; "*" for any
    or_program: bool = False  # with no such script, an installed program of that name is run
    or_builtin: bool = False  # it may as well be one of the tool's own commands
    spoken: bool = False  # named in prose, and not run

    @property
    def may_be_builtin(self) -> bool:
        """No tool's own command has a colon in its name."""
        return self.or_builtin and ":" not in self.name.text


def invocations(command: Command) -> Iterator[Invocation]:
    program = command.program
    if program not in _PACKAGE_MANAGERS and program not in ("make", "just", "composer"):
        return
    valued = _FOLDER_FLAGS | _MEMBER_FLAGS | ({"-w"} if program == "npm" else set())
    flags, words = _options(command.words[1:], valued)
    if not words or not _OTHER_RULES.isdisjoint(flags):
        return
    folder = next((value for flag, value in flags.items() if flag in _FOLDER_FLAGS), None)
    if program in ("make", "just"):
        # What follows a just recipe is its arguments.
        targets = [word for word in words if "=" not in word.text][: 1 if program == "just" else None]
        if all(re.fullmatch(r"[\w:./-]+", word.text) for word in targets):
            yield from (Invocation(program, word, folder) for word in targets if _NAME.fullmatch(word.text))
        return
    member = next((value for flag, value in flags.items() if flag in valued - _FOLDER_FLAGS), None)
    if program == "yarn" and words[0].text == "workspace" and len(words) > 2:
        member, words = words[1].text, words[2:]
    if not _EVERY_MEMBER.isdisjoint(flags):
        member = "*"
    said_run = words[0].text in ("run", "run-script")
    names = words[said_run:]
    if not names or not _NAME.fullmatch(names[0].text):
        return
    runs_tests = names[0].text == "test" and program in ("npm", "pnpm", "yarn")
    if said_run or runs_tests or (program != "npm" and names[0].text != "test"):
        manifest = "composer.json" if program == "composer" else "package.json"
        bare = not (said_run or runs_tests)
        or_program = program in ("bun", "yarn") or (bare and program == "pnpm")
        if program != "bun" or said_run or names[0].text != "build":
            yield Invocation(manifest, names[0], folder, member, or_program, bare)


def spoken_of(sentence: Sentence) -> Iterator[tuple[Command, Invocation]]:
    """The scripts and targets that a sentence counts on by name: "the existing `lint` script"."""
    for code in sentence.codes if sentence.code_spans and _TASK_NOUN.search(sentence.text) else ():
        if not _NAME.fullmatch(code.text):
            continue
        left = sentence.text[max(0, code.at - 60) : code.at - 1].rstrip()
        noun = cue("commands.script").match(sentence.text[code.to + 1 : code.to + 40].lstrip())
        if not noun:  # "the npm script `lint`"
            noun = at_end(cue("commands.script").finditer(left))
            left = left[: noun.start()].rstrip() if noun else ""
        relied_on = at_end(cue("commands.relying").finditer(left))
        if not noun or not (relied_on or cue("commands.working").search(sentence.text[code.to : code.to + 45])):
            continue
        is_script = bool(re.search("(?i)script|脚本", noun[0]))
        tools = (
            {"package": "package.json", "composer": "composer.json"} if is_script else {"make": "make", "just": "just"}
        )
        named = [tool for it, tool in tools.items() if cue(f"commands.{it}_tool").search(sentence.text)]
        usual = ":" in code.text or cue("commands.usual").fullmatch(code.text)
        word = Word(code.text, code.at, code.to)
        for tool in named[:1] or (list(tools.values())[:1] if usual and "recipe" not in noun[0] else []):
            yield Command(sentence, (word,), "", False), Invocation(tool, word, or_builtin=not named, spoken=True)


def files_run(command: Command) -> Iterator[tuple[Word, bool]]:
    """The files that a command runs, each with whether it is given to a test runner."""
    texts = [word.text for word in command.words]
    if re.fullmatch(r"(?:\./)?(?:vendor/|node_modules/\.|\.?venv/)?bin/[\w.]+", texts[0]) and len(texts) > 1:
        stub = texts[0].rpartition("/")[2]
        texts[0] = stub if stub in _TEST_RUNNERS or _INTERPRETERS.fullmatch(stub) else texts[0]
    testing = not _TEST_RUNNERS.isdisjoint(texts[:3]) or texts[1:2] in (["test"], ["--test"])
    testing = testing or texts[1:3] in (["run", "test"], ["artisan", "test"])
    if texts[0].startswith("./") or ("/" in texts[0] and len(texts) > 1):
        candidates = command.words[:1]
    elif testing and (texts[0] in _TEST_RUNNERS | _PACKAGE_MANAGERS or _INTERPRETERS.fullmatch(texts[0])):
        candidates = command.words[1:]
    elif _INTERPRETERS.fullmatch(texts[0]) and {"-c", "-m", "-e"}.isdisjoint(texts[:3]):
        candidates = tuple(word for word in command.words[1:] if word.text != "run" and word.text[0] != "-")[:1]
    else:
        return
    for word in candidates:
        if found := _RUNNABLE.fullmatch(word.text):
            yield Word(found[1], word.at, word.at + found.end(1)), testing


def _options(words: Sequence[Word], valued: frozenset[str]) -> tuple[dict[str, str], list[Word]]:
    flags: dict[str, str] = {}
    rest = []
    remaining = iter(words)
    for word in remaining:
        if word.text == "--":
            break
        flag, equals, value = word.text.partition("=")
        if not flag.startswith("-"):
            rest.append(word)
        else:
            flags[flag] = next(remaining, word).text if flag in valued and not equals else value
    return flags, rest
