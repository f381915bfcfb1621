"""Dependencies and versions: does a manifest declare what the plan says is there, at the version that it names?"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from planproof.facts.context import Context, claim
from planproof.facts.cues import cue
from planproof.facts.model import Claim
from planproof.facts.text import Excerpt, Sentence
from planproof.facts.versions import fits
from planproof.facts.wording import REACH, hedged, negated
from planproof.repo import Repo
from planproof.repo.manifests import Manifest, Manifests
from planproof.repo.patterns import lazy_pattern

_PACKAGE = lazy_pattern(r"@?[A-Za-z][\w.-]*(?:[/:][\w.-]+)*", re.ASCII)
_DIGIT = lazy_pattern("[0-9]")
_VERSION = lazy_pattern(r"(?<![A-Za-z0-9_./-])(?:v?(\d+(?:\.\d+){1,2})|v(\d+))(?![\w%]|\.\d|-\w)", re.ASCII)
_TOOLCHAIN = lazy_pattern(
    r"(?<![A-Za-z])(Go|Python|Node|Rust|Java|Kotlin|Ruby|PHP|Swift|\.NET|C\+\+)"
    r"(?:\.js)?(?: |(?<=\+))v?(\d+(?:\.\d+){0,2})(?!\w)",
    re.ASCII,
)
_ADJACENT = lazy_pattern(r"`?\s*[(（]?`?(?:@|==|version )?[\^~]?")
_LIST_REST = lazy_pattern(r"(?:,? (?:and |or )?`[^`]+`)*[\s,(（—-]*")
_ABOUT_DEPENDENCIES = (
    "depend",
    "deps",
    " dep ",
    "依赖",
    "gemfile",
    "go.mod",
    "requirements",
    "package.",
    "composer.",
    ".toml",
    "pom.xml",
    ".csproj",
    ".gradle",
)


class _Declared(NamedTuple):
    name: str
    version: str
    manifest: Manifest

    def __str__(self) -> str:
        return f"{self.manifest.path} has {self.name} {self.version}".rstrip()


class _Index:
    """Every declared package, under each name that a plan would call it."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    @cached_property
    def manifests(self) -> list[Manifest]:
        return Manifests(self._repo).all

    @cached_property
    def _by_name(self) -> dict[str, list[_Declared]]:
        found: dict[str, list[_Declared]] = {}
        for manifest in self.manifests:
            for name, version in manifest.dependencies.items():
                spellings = {name}
                if manifest.language in ("go", "java"):
                    for path in (name, re.sub(r"[/.]v\d+$", "", name)):
                        spellings |= {path, *(path[mark.end() :] for mark in re.finditer("[/:]", path))}
                for key in set(map(_key, spellings)):
                    found.setdefault(key, []).append(_Declared(name, version, manifest))
        return found

    def find(self, name: str) -> list[_Declared]:
        return [] if re.fullmatch(r"v\d+", name) else self._by_name.get(_key(name), [])

    def provider(self, name: str) -> list[_Declared]:
        """Also by an import path inside a package, such as `lodash/merge` or `yaml.safe_load`."""
        cuts = [len(name), *(mark.start() for mark in reversed(list(re.finditer(r"[/.]|::", name))))]
        return next(filter(None, (self.find(name[:cut]) for cut in cuts)), [])


def _key(name: str) -> str:
    return name.lower().replace("_", "-")


def check(context: Context) -> Iterator[Claim]:
    index = context.shared(_Index)
    for sentence in context.sentences:
        lowered = sentence.text.lower() if sentence.code_spans else ""
        if any(word in lowered for word in _ABOUT_DEPENDENCIES):
            yield from filter(None, (_presence(context, index, sentence, code) for code in sentence.codes))
        if not _DIGIT.search(sentence.text):
            continue
        yield from filter(None, (_toolchain(index, sentence, it) for it in _TOOLCHAIN.finditer(sentence.text)))
        yield from filter(None, (_version(context, index, sentence, it) for it in _VERSION.finditer(sentence.text)))


def _presence(context: Context, index: _Index, sentence: Sentence, code: Excerpt) -> Claim | None:
    if not _PACKAGE.fullmatch(code.text):
        return None
    left = sentence.text[max(0, code.at - REACH) : code.at].replace("`", "").rstrip(" :：")
    if left.endswith(("'s", "’s")):
        return None  # a part of a package, as in "`yaml`'s `dump`"
    right = sentence.text[code.to + 1 : code.to + REACH]
    right = _LIST_REST.sub("", right, count=1).replace("`", "")
    denied = cue("commands.undeclared_after").match(right)
    had = cue("commands.as_dependency").match(right) and cue("commands.having").search(left)
    affirmed = cue("commands.declared_after").match(right) or (had and not cue("commands.adding").search(left))
    affirmed = affirmed or any(it.end() == len(left) for it in cue("commands.declared_before").finditer(left))
    if not (denied or affirmed) or hedged(sentence, code) or (affirmed and negated(sentence, code)):
        return None
    named = {path for it in context.mentions_in(sentence) for path in (it.path, *it.candidates)}
    manifests = [it for it in index.manifests if it.path in named] or index.manifests
    found = [it for it in index.provider(code.text) if it.manifest in manifests]
    if found:
        return claim("dependency", sentence, code, "warning" if denied else "confirmed", str(found[0]))
    if denied:
        return claim("dependency", sentence, code, "confirmed", "no manifest declares it")
    if not manifests or context.resolver.existing(code.text) or any(it.name == code.text for it in manifests):
        return None
    where = manifests[0].path if len(manifests) == 1 else "any manifest"
    # A package may go by another name in code, as PyYAML does, and a manifest may hold it outside its dependencies.
    word = re.split(r"[/:]", code.text)[-1].lower()
    if any(
        word in (context.repo.read(it.path) or "").lower()
        for it in manifests
        if it.language != "javascript" or word in it.scripts
    ):
        return claim("dependency", sentence, code, "unverifiable", f"{where} holds that word, but not as a dependency")
    proved = all(it.complete and it.language != "python" for it in manifests) and not index.provider(code.text)
    outcome = "error" if proved and not had and code.text.islower() else "warning"
    return claim("dependency", sentence, code, outcome, f"not a dependency in {where}")  # type: ignore[arg-type]


def _toolchain(index: _Index, sentence: Sentence, match: re.Match[str]) -> Claim | None:
    tool, stated = match[1].lower(), match[2]
    around = " ".join((sentence.text[max(0, match.start() - REACH) : match.end() + 40], *sentence.headings[-1:]))
    if not cue("commands.stack").search(around) or _is_another_version(sentence, match.start(), match.end() + 12):
        return None
    declared = [_Declared(tool, it.toolchain[tool], it) for it in index.manifests if tool in it.toolchain]
    if not declared:
        return None
    excerpt = sentence.excerpt(*match.span())
    # A project's patch release moves too often to hold a plan to it.
    minor = ".".join(stated.split(".")[:2])
    if fitting := [it for it in declared if fits(minor, it.version) is not False]:
        return claim("version", sentence, excerpt, "confirmed", str(fitting[0]))
    return claim(
        "version", sentence, excerpt, "warning", str(declared[0]), correction=_corrected(excerpt, stated, declared)
    )


def _version(context: Context, index: _Index, sentence: Sentence, match: re.Match[str]) -> Claim | None:
    stated, reach = match[1] or match[2], max(0, match.start() - 80)
    pinned = cue("commands.pinned").search(sentence.text, reach, match.end() + 40)
    for name in reversed(list(_PACKAGE.finditer(sentence.text, reach, match.start()))[-4 if pinned else -1 :]):
        gap = sentence.text[name.end() : match.start()]
        if (
            _VERSION.search(gap)
            or _TOOLCHAIN.match(sentence.text, name.start())
            or not (pinned or _ADJACENT.fullmatch(gap))
        ):
            return None
        if declared := [it for it in index.find(name[0]) if it.version]:
            break
        if gap in ("@", "==") or ("/" in name[0] and _ADJACENT.fullmatch(gap)):
            return None  # the version of a package that this repository does not declare
    else:
        return None
    excerpt = sentence.excerpt(name.start(), match.end())
    answers = [fits(stated, it.version, bare_is_caret=it.manifest.language == "rust") for it in declared]
    if True in answers:
        return claim("version", sentence, excerpt, "confirmed", str(declared[answers.index(True)]))
    is_floor = sentence.text[match.end() : match.end() + 1] == "+"
    # A plain word before a number, as in "request 1.2", is a package only where the sentence is about versions.
    plain = name[0].isalpha() and sentence.prose[name.start()] != "_" and not match[0].startswith("v")
    if None in answers or is_floor or (plain and not pinned and not cue("commands.stack").search(sentence.prose)):
        return None
    if _is_another_version(sentence, name.start(), match.end() + 40) or hedged(sentence, excerpt):
        return None
    proved = pinned and _ADJACENT.fullmatch(gap) and not any(context.changes(it.manifest.path) for it in declared)
    correction = _corrected(excerpt, stated, declared)
    return claim(
        "version", sentence, excerpt, "error" if proved else "warning", str(declared[0]), correction=correction
    )


def _is_another_version(sentence: Sentence, at: int, to: int) -> bool:
    lead = sentence.lead.prose[-60:] if sentence.lead else ""
    return bool(cue("commands.other_version").search(f"{lead} {sentence.text[max(0, at - 50) : to]}"))


def _corrected(excerpt: Excerpt, stated: str, declared: list[_Declared]) -> str | None:
    """The same words with the manifest's version, to as many places as the plan gave."""
    right = re.search(r"\d+(?:\.\d+)*", declared[0].version)
    return excerpt.text.removesuffix(stated) + ".".join(right[0].split(".")[: stated.count(".") + 1]) if right else None
