"""Commands: is there such a script or target where the plan runs it, and is the file that it runs there?"""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from planproof.facts.context import Context, Outcome, claim
from planproof.facts.cues import cue, file_words
from planproof.facts.invocations import Invocation, files_run, invocations, spoken_of
from planproof.facts.kinds import builds
from planproof.facts.model import Claim
from planproof.facts.shell import Command, Word, enter, find_commands, has_fallback, in_doubt
from planproof.facts.suggest import suggest
from planproof.facts.text import Excerpt, Fence, Sentence
from planproof.facts.wording import REACH, before
from planproof.repo.base import normal
from planproof.repo.manifests import Manifests, Targets
from planproof.repo.patterns import lazy_pattern

_HOMES = {"make": "makefile", "just": "justfile"}
_NOUNS = {"make": "target", "just": "recipe"}
_DEFINITION = lazy_pattern(r"(?m)\"([\w:-]+)\"\s*:|^[+ ]*@?([\w-]+)(?: [\w =\"'*+-]{0,80})?:(?!=)")
_WORD = lazy_pattern(r"[\w:-]*\w")


class _Ruling(NamedTuple):
    outcome: Outcome
    evidence: str
    better: str | None = None
    sure: bool = False


_IMPLIED = _Ruling("unverifiable", "not there; the plan seems to mean that it will be written")


def check(context: Context) -> Iterator[Claim]:
    commands = list(find_commands(context))
    judge = _Judge(context, commands)
    yield from builds.check(context, commands)
    for sentence in context.sentences:
        for command, call in spoken_of(sentence):
            excerpt = command.up_to(call.name)
            if ruling := judge.script(command, call, excerpt):
                yield _claim(command, excerpt, call.name, ruling)
    absent = []
    for command in commands:
        for call in invocations(command):
            excerpt = command.up_to(call.name)
            if ruling := judge.script(command, call, excerpt):
                yield _claim(command, excerpt, call.name, ruling)
        for word, testing in files_run(command):
            excerpt = command.passage.excerpt(word.at, word.to)
            if ruling := judge.file(command, word, excerpt, testing):
                absent.append((command, excerpt, word, ruling))
    # Some plans name their new tests only by running them. One such file is a slip; several are the author's habit.
    habit = len({word.text for _, _, word, ruling in absent if not ruling.sure}) > 2
    for command, excerpt, word, ruling in absent:
        implied = not ruling.sure and (habit or _is_described(command))
        yield _claim(command, excerpt, word, _IMPLIED if implied else ruling)


def _is_described(command: Command) -> bool:
    """Whether the plan calls a test or script new, or goes on to say what it is to do."""
    passage = command.passage
    if not isinstance(passage, Sentence):
        return False
    rest = passage.text[command.words[-1].to :][:REACH]
    return bool(cue("create").search(passage.prose) or re.match(r"`\s*(?:[—–:：-].{30}|[(（][^)）]{30})", rest))


def _claim(command: Command, excerpt: Excerpt, word: Word, ruling: _Ruling) -> Claim:
    correction = excerpt.text.removesuffix(word.text) + ruling.better if ruling.better else None
    return claim(
        "command", command.passage, excerpt, ruling.outcome, ruling.evidence, correction=correction, sure=ruling.sure
    )


class _Judge:
    def __init__(self, context: Context, commands: Sequence[Command]) -> None:
        self.context, self.commands = context, commands
        self.manifests = context.shared(Manifests)

    def script(self, command: Command, call: Invocation, excerpt: Excerpt) -> _Ruling | None:
        name, noun = call.name.text, _NOUNS.get(call.tool, "script")
        folder = enter(self.context, command.folder, call.folder) if call.folder else command.folder
        offers = self._offers(call, folder) if folder is not None else []
        # With none at the top, the plan takes a folder for granted, and any of them may be meant.
        if guessed := folder == "" and not offers and not call.member and not self._makes_home(call.tool, None):
            offers = self._everywhere(call.tool)
        if found := next((it for it in offers if name in it.names), None):
            if guessed and len(offers) > 1:
                return _Ruling("unverifiable", f"a {noun} of {found.path}, so it needs that folder")
            return _Ruling("confirmed", f"a {noun} of {found.path}")
        if (call.may_be_builtin and not cue("commands.usual").fullmatch(name)) or self._is_english(command, call):
            return None
        if self._is_program(call) or (call.spoken and self._is_something_else(call, offers)):
            return None
        if name in self._added:
            return _Ruling("planned", f"the plan adds this {noun}")
        if folder is None or not offers or self._makes_home(call.tool, folder):
            return _Ruling("unverifiable", f"it is not clear which file would define this {noun}")
        if any(it.may_have(name) for it in offers) or posixpath.join(folder, name) in self.context.repo.files:
            return _Ruling(
                "unverifiable", f"{offers[0].path} may define it by a pattern, or in a file that it includes"
            )
        if self._runs_elsewhere(command, folder):
            return _Ruling("unverifiable", "it may be meant for a folder that is not here")
        return self._absent(command, call, excerpt, offers, guessed)

    def _absent(
        self, command: Command, call: Invocation, excerpt: Excerpt, offers: list[Targets], guessed: bool
    ) -> _Ruling:
        name, noun, passage = call.name.text, _NOUNS.get(call.tool, "script"), command.passage
        elsewhere = next((it for it in self._everywhere(call.tool) if name in it.names), None)
        if elsewhere and not (command.placed or call.folder or call.member):
            return _Ruling("unverifiable", f"a {noun} of {elsewhere.path}, so it needs that folder")
        if in_doubt(passage, excerpt):
            return _Ruling("unverifiable", f"no such {noun}, but the plan does not say that there is")
        changed = any(self.context.changes(it.path) for it in offers)
        if guessed and changed:
            return _IMPLIED
        evidence = f"{offers[0].path} has no {noun} {name}" + (f"; {elsewhere.path} has" if elsewhere else "")
        if guessed and len(offers) > 1:
            evidence = f"no {_HOMES.get(call.tool, call.tool)} has a {noun} {name}"
        better, sure = (None, False) if elsewhere else _nearest(name, offers[0].names)
        if isinstance(passage, Sentence):
            loose = call.spoken or (call.tool == "make" and not passage.is_code(excerpt.at))
        else:
            loose = isinstance(passage, Fence) and not passage.language
        loose |= guessed or has_fallback(passage, excerpt)
        no_script = (call.or_program and name.isalnum()) or call.may_be_builtin
        doubt = loose or no_script or (changed and not sure)
        return _Ruling("warning" if doubt else "error", evidence, better, sure and not doubt)

    def file(self, command: Command, word: Word, excerpt: Excerpt, testing: bool) -> _Ruling | None:
        """Only a file that nothing else in the plan speaks of: any other is judged as a path, where it is named."""
        context = self.context
        name = None if command.folder is None else normal(posixpath.join(command.folder, word.text))
        if not name or context.repo.exists(name) or context.resolver.existing(word.text) or context.creates(word.text):
            return None
        folder, _, base = name.rpartition("/")
        stem = base.partition(".")[0]
        if base in self._spoken_of or stem in file_words("placeholders") or in_doubt(command.passage, excerpt):
            return None
        if folder.partition("/")[0] not in context.repo.folders or context.repo.is_ignored(name):
            return None
        if folder not in context.repo.folders and (context.creates(folder) or context.repo.in_submodule(name)):
            return None
        better = suggest(name, context.resolver.tree)
        sure = bool(better and better.sure)
        respelled = posixpath.relpath(f"/{better.path}", f"/{command.folder}") if better else None
        if respelled and word.text.startswith("./"):
            respelled = f"./{respelled}"
        evidence = "no such file, and the plan does not create it" + (f"; {better.why}" if better else "")
        return _Ruling("error" if sure and not testing else "warning", evidence, respelled, sure and not testing)

    def _offers(self, call: Invocation, folder: str) -> list[Targets]:
        """The files in which the tool would look."""
        if call.tool in _HOMES:
            return list(filter(None, [self.manifests.targets(call.tool, folder)]))
        nearest = self.manifests.nearest(call.tool, folder)
        found = [nearest] if nearest else []
        if nearest and call.member:
            members = self.manifests.members(nearest)
            named = [it for it in members if call.member.removeprefix("./") in (it.name, it.folder)]
            found = named or ([*members, nearest] if call.member == "*" else [])
        return [Targets(it.path, set(it.scripts), complete=it.complete) for it in found]

    def _everywhere(self, tool: str) -> list[Targets]:
        if tool in _HOMES:
            return self.manifests.all_targets(tool)
        return [Targets(it.path, set(it.scripts), complete=it.complete) for it in self.manifests.named(tool)]

    def _makes_home(self, tool: str, folder: str | None) -> bool:
        """Whether the plan creates the tool's file in this folder, or with None in any."""
        name = _HOMES.get(tool, tool)
        if folder is None:
            return any(posixpath.basename(it) == name for it in self._planned)
        return posixpath.join(folder, name).lower() in self._planned

    @cached_property
    def _planned(self) -> set[str]:
        return {it.path.lower() for it in self.context.mentions if it.path and it.status == "planned"}

    def _is_program(self, call: Invocation) -> bool:
        if not call.or_program:
            return False
        packages = (package for it in self.manifests.named(call.tool) for package in it.dependencies)
        name = call.name.text
        return bool(cue("commands.programs").fullmatch(name)) or any(
            name in it.lstrip("@").split("/") for it in packages
        )

    def _is_something_else(self, call: Invocation, offers: list[Targets]) -> bool:
        """Whether a script in prose may be a file, or a target that of another tool."""
        name, files = call.name.text, self.context.repo.files
        if not any(it.names for it in offers):
            return True
        if not call.or_builtin:
            return False
        if call.tool == "make":
            return any(
                it.endswith(("CMakeLists.txt", "Package.swift", "BUILD", "BUILD.bazel", "nx.json")) for it in files
            )
        return any(it.rpartition("/")[2].partition(".")[0] == name for it in files)

    def _runs_elsewhere(self, command: Command, folder: str) -> bool:
        if folder:
            return folder not in self.context.repo.folders or folder in self.context.repo.submodules
        folders = (it for it in self.context.mentions_in(command.passage) if it.excerpt.text.endswith("/"))
        inside = (
            it for it in folders if re.search(r"(?:\b(?:in|from|under)|在) ?`?$", it.passage.text[: it.excerpt.at][-8:])
        )
        return any(it.status != "exists" or it.path in self.context.repo.submodules for it in inside)

    @staticmethod
    def _is_english(command: Command, call: Invocation) -> bool:
        return call.tool in _HOMES and any(cue("commands.english").fullmatch(word.text) for word in command.words)

    @cached_property
    def _added(self) -> set[str]:
        """The names that the plan gives to new scripts and targets, in sample code or in words."""
        context = self.context
        code = [fence.text for fence in context.fences]
        code += [it.text for it in context.family if it is not context.document]
        names: set[str] = set()
        for sentence in (it for it in context.sentences if it.code_spans):
            near = (it.text[:REACH] for it in (sentence.lead, *sentence.row[:8]) if it)
            heading = sentence.headings[-1:] if sentence.text.startswith("`") else ()
            around = " ".join((*heading, *near, sentence.text))
            about_tasks = cue("commands.task").search(around)
            for span in sentence.codes:
                code.append(span.text)
                if cue("commands.existing").search(before(sentence, span)[-20:]):
                    continue
                just_added = cue("commands.adding").search(before(sentence, span)[-12:])
                if "/" not in span.text and (just_added or (about_tasks and cue("commands.adding").search(around))):
                    names.update(_WORD.findall(span.text))
        return names | {quoted or rule for text in code for quoted, rule in _DEFINITION.findall(text)}

    @cached_property
    def _spoken_of(self) -> set[str]:
        """The names of the files that the plan mentions other than by running them."""
        run = {
            (it.passage, at) for it in self.commands for word, _ in files_run(it) for at in (word.at, it.words[0].at)
        }
        others = (it for it in self.context.mentions if (it.passage, it.excerpt.at) not in run)
        return {posixpath.basename(it.name) for it in others}


def _nearest(name: str, names: Collection[str]) -> tuple[str | None, bool]:
    """The likeliest right name. It is sure if it alone differs only in a plural, case or punctuation."""

    def bare(word: str) -> str:
        return re.sub(r"s?(?:[:_-]|$)", "", word.lower())

    same = [it for it in names if bare(it) == bare(name)]
    if len(same) == 1:
        return same[0], True
    from rapidfuzz import process

    match = process.extractOne(name, sorted(names), score_cutoff=80)
    return (match[0] if match else None), False
