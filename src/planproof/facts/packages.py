"""The packages that a repository declares, under every name that a plan would call them."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.text import Sentence
from planproof.repo.manifests import Locks, Manifest, Manifests
from planproof.repo.patterns import lazy_pattern
from planproof.repo.search import search
from planproof.repo.symbols import Symbols

PACKAGE = lazy_pattern(r"(?<![\w@])@?[A-Za-z](?:[\w.-]*\w)?(?:[/:](?![\d:])[\w.-]*\w)*", re.ASCII)
_MARKS = lazy_pattern(r"[-_. ]")


class Declared(NamedTuple):
    name: str
    version: str
    manifest: Manifest

    def __str__(self) -> str:
        return f"{self.manifest.path} has {self.name} {self.version}".rstrip()


class Packages:
    def __init__(self, manifests: Manifests, locks: Locks) -> None:
        self._manifests = manifests
        self.locks = locks

    @property
    def manifests(self) -> list[Manifest]:
        return self._manifests.all

    @cached_property
    def _all(self) -> list[Declared]:
        return [Declared(*entry, it) for it in self.manifests for entry in it.dependencies.items()]

    @cached_property
    def _by_name(self) -> dict[str, list[Declared]]:
        found: dict[str, list[Declared]] = {}
        for it in self._all:
            for spelling in set(map(key, _spellings(it))):
                found.setdefault(spelling, []).append(it)
        return found

    def find(self, name: str) -> list[Declared]:
        if re.fullmatch(r"v\d+", name):
            return []
        return self._by_name.get(key(name)) or self._by_name.get(key(name.lower().removesuffix(".js")), [])

    def provider(self, name: str) -> list[Declared]:
        """Also by an import path inside a package, such as `lodash/merge` or `yaml.safe_load`."""
        cuts = [len(name), *(mark.start() for mark in reversed(list(re.finditer(r"[/.]|::", name))))]
        return next(filter(None, (self.find(name[:cut]) for cut in cuts)), [])

    def kin(self, name: str) -> list[Declared]:
        """The packages that have the name as a part of theirs, as junit-jupiter has JUnit."""
        parts = r"[-_. ]?".join(map(re.escape, _MARKS.split(name)))
        within = re.compile(rf"(?i)(?<![a-z]){parts}(?![a-z])").search
        return [it for it in self._all if within(it.name)]

    def toolchain(self, tool: str) -> list[Declared]:
        manifests = (*self.manifests, *self._manifests.version_files)
        return [Declared(tool, it.toolchain[tool], it) for it in manifests if tool in it.toolchain]

    def named_in(self, context: Context, sentence: Sentence) -> list[Manifest]:
        """The manifests that a sentence names by their file."""
        named = {path for it in context.mentions_in(sentence) for path in (it.path, *it.candidates)}
        bare = {it.name for it in context.mentions_in(sentence) if "/" not in it.name}
        return [it for it in self.manifests if it.path in named or it.path.rpartition("/")[2] in bare]


def packages_of(context: Context) -> Packages:
    return context.once(Packages, lambda: Packages(context.shared(Manifests), context.shared(Locks)))


def key(name: str) -> str:
    return _MARKS.sub("", name.lower())


def _spellings(declared: Declared) -> Iterator[str]:
    name, manifest = declared.name, declared.manifest
    yield name
    yield from (alias for alias, it in manifest.aliases.items() if it == name)
    if manifest.language in ("go", "java", "php"):
        for path in (name, re.sub(r"[/.]v\d+$", "", name)):
            yield from (path, *(path[mark.end() :] for mark in re.finditer("[/:]", path)))


def masked(text: str) -> str:
    """Words as the cues read them: without backticks, and with MANIFEST for the name of any manifest."""
    return cue("dependencies.manifest").sub("MANIFEST", text.replace("`", ""))


def in_code(context: Context, *names: str) -> bool:
    """Whether files other than documents hold each of these words, in one of its usual spellings."""
    spellings = [{it, it.lower(), it.capitalize(), it.replace("-", "_"), it.lower().replace("-", "_")} for it in names]
    paths = context.shared(Symbols).by_role
    found = search(context.repo, set().union(*spellings), (*paths["source"], *paths["data"]))
    return all(any(found[it] for it in group) for group in spellings)
