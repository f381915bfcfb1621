"""Versions: is a package, or the language itself, at the version that the plan names?"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.facts.context import Context, Outcome, claim, listed
from planproof.facts.cues import cue
from planproof.facts.model import Claim
from planproof.facts.packages import PACKAGE, Declared, Packages, masked, packages_of
from planproof.facts.text import Passage, Sentence
from planproof.facts.versions import fits, same, written
from planproof.facts.wording import REACH, hedged
from planproof.repo.patterns import lazy_pattern

_VERSION = lazy_pattern(
    r"(?:(?<![\w./#$+-])|(?<=\bnet)|(?<=C\+\+)|(?<=\bgo))(?P<v>v?)(?P<number>\d{1,4}(?:\.\d+){0,2})"
    r"(?P<end>\.x|\+)?(?![\w%/]|[.,:]\d|[-–]\w)",
    re.ASCII,
)
_SIGN = lazy_pattern(r"(?:[\^~≥]|[<>~]=|~>|[<>≤])\s?$")
_ADJACENT = lazy_pattern(r"(?:\[[\w,-]+\])?[`\"]?\s*[(（]?`?(?:@|==|:(?=$)|[:=] \"|version )?")
_PUNCTUATION = lazy_pattern(r"\[[\w,-]+\]|['’]s\b|[\s`\"'(（,，:：=@|]")
_OF = lazy_pattern(r"`? (?:of (?:the )?|版本?的 ?)`?")
_CLAUSE_END = lazy_pattern(r"[;；。]")
_FROM = lazy_pattern(r"(?:\bfrom|从) ?`?$")
_TOOL = lazy_pattern(
    r"(?<![A-Za-z/.-])(Go|Python|Node(?:\.?[jJ][sS])?|Rust|Java|JDK|Kotlin|Ruby|PHP|Swift|\.NET|C\+\+|MSRV|pnpm|[Ee]dition"
    r"|(?:go|python|node|ruby|php|rust-version|requires-python|net)(?=[\W\d]))(?![A-Za-z-])",
    re.ASCII,
)
_TOOL_NAMES = {
    "nodejs": "node",
    "node.js": "node",
    "jdk": "java",
    "msrv": "rust",
    "net": ".net",
    "rust-version": "rust",
    "requires-python": "python",
}
_MOST_NUMBERS = 40  # of one sentence


class _Pair(NamedTuple):
    """A name with a version beside it."""

    name: str
    at: int
    to: int
    gap: str
    declared: list[Declared]
    is_tool: bool = False
    far: bool = False  # the name stands elsewhere in the sentence


class _Setting(NamedTuple):
    """What the words around a pair say of it."""

    present: bool  # the project is on this version now
    pinned: bool  # and the plan has looked it up
    in_manifest: bool
    literal: bool  # so it must stand in the manifest or the lock file; otherwise any release in range will do
    moving: bool  # it is the one that the plan goes to, or a matter of history


class _Answer(NamedTuple):
    agrees: bool | None  # None where no version is given
    version: str
    evidence: str
    in_manifest: bool = True  # or only in its lock file


def check(context: Context) -> Iterator[Claim]:
    packages = packages_of(context)
    for sentence in context.sentences:
        for number in list(_VERSION.finditer(sentence.text))[:_MOST_NUMBERS]:
            pair = _pair(packages, sentence, number) if _may_be_version(sentence, number) else None
            if pair and pair.declared and (made := _judge(context, packages, sentence, number, pair)):
                yield made


def _may_be_version(sentence: Sentence, number: re.Match[str]) -> bool:
    rest = sentence.text[number.end() : number.end() + 20].lstrip()
    if not number["v"] and cue("dependencies.unit").match(rest):
        return False
    if not _is_bare(number):
        return True
    # Most whole numbers count something. Manifests are read only for one that stands where a version would.
    left = sentence.text[max(0, number.start() - 16) : number.start()]
    if _TOOL.search(left + " ") or left.endswith(("@", "^")):
        return True
    if not left.strip() or (rest[:1].isalpha() and not cue("dependencies.after_version").match(rest)):
        return False
    text = masked(sentence.text[max(0, number.start() - REACH) : number.end() + 40])
    return any(cue(f"dependencies.{it}").search(text) for it in ("pinned", "running", "stack"))


def _is_bare(number: re.Match[str]) -> bool:
    return number[0].rstrip("+").isdigit()


def _pair(packages: Packages, sentence: Sentence, number: re.Match[str]) -> _Pair | None:
    """The nearest name before the number with only linking words between, or the one after "1.2 of"."""
    text, start = sentence.text, max(0, number.start() - 120)
    if (of := _OF.match(text, number.end())) and (word := PACKAGE.match(text, of.end())):
        return _Pair(word[0], number.start(), word.end(), " version ", packages.find(word[0]))
    end = sign.start() if (sign := _SIGN.search(text, start, number.start())) else number.start()
    for tool in list(_TOOL.finditer(text, start, number.start() + 1))[-1:]:
        if _only_links(gap := text[tool.end() : end]) and not re.search(r"(?i)module|package|library|gem|crate", gap):
            name = _TOOL_NAMES.get(tool[0].lower(), tool[0].lower())
            return _Pair(tool[0], tool.start(), number.end(), gap, packages.toolchain(name), True)
    words = list(PACKAGE.finditer(text, start, end))[-9:]
    for index in reversed(range(len(words))):
        word, gap = words[index], text[words[index].end() : end]
        if not _only_links(gap):
            break
        if word[0] == "s" or cue("dependencies.link").fullmatch(masked(word[0])):
            continue
        # A product's name may be two words, as Spring Boot is.
        starts = [it.start() for it in words[max(0, index - 1) : index] if text[it.end() : word.start()] == " "]
        for at in (*starts, word.start()):
            if declared := packages.find(text[at : word.end()]):
                return _Pair(text[at : word.end()], at, number.end(), gap, declared)
        # "fsnotify Write events (v1.7.0 in go.mod)": the bracket tells that a package was meant.
        if re.search(r"[(（]", gap) and "/" not in word[0] and "MANIFEST" in masked(text[end : number.end() + 24]):
            for other in reversed(words[max(0, index - 3) : index]):
                if (declared := packages.find(other[0])) and not re.search(r"[\d,;]", text[other.end() : word.end()]):
                    return _Pair(other[0], other.start(), number.end(), text[other.end() : end], declared)
        break
    return _sole_package(packages, sentence, number)


def _sole_package(packages: Packages, sentence: Sentence, number: re.Match[str]) -> _Pair | None:
    """Of "the pinned version (v1.2.3)", where one package is being spoken of and no other number."""
    text = sentence.text
    called = cue("dependencies.its_version").search(text, max(0, number.start() - 30), number.start())
    if not called or not _only_links(gap := text[called.end() : number.start()]) or "." not in number[0]:
        return None
    if sum("." in it[0] for it in _VERSION.finditer(text)) > 1 or _TOOL.search(sentence.prose):
        return None
    earlier = f"{sentence.previous.text if sentence.previous else ''} {text[: number.start()]}"
    if cue("dependencies.installing").search(earlier) or cue("dependencies.upgrade").search(earlier):
        return None
    outside_commands = " ".join(it for at, it in enumerate(earlier.split("`")) if not (at % 2 and " " in it))
    names = {it[0]: packages.find(it[0]) for it in PACKAGE.finditer(outside_commands)}
    names = {name: it for name, it in names.items() if it and not cue("dependencies.everyday").fullmatch(name)}
    if len(names) != 1:
        return None
    [(name, declared)] = names.items()
    return _Pair(name, called.start(), number.end(), f" {called[0]} {gap}", declared, far=True)


def _only_links(gap: str) -> bool:
    return not _PUNCTUATION.sub("", cue("dependencies.link").sub("", masked(gap)))


def _setting(sentence: Sentence, number: re.Match[str], pair: _Pair) -> _Setting:
    text, gap = sentence.text, masked(pair.gap)
    left = _CLAUSE_END.split(masked(text[max(0, pair.at - 80) : pair.at]))[-1]
    right = _CLAUSE_END.split(masked(text[pair.to : pair.to + 60]))[0]
    near = f"{left} {gap} {right}"
    # A plain word is taken for a package only if that is said before the number.
    plain = not (number["v"] or "MANIFEST" in near or sentence.is_code(pair.at) or pair.is_tool)
    told = f"{left} {gap} {cue('dependencies.now').sub('', right)}" if plain else near
    pinned = bool(cue("dependencies.pinned").search(told))
    running = any(it.end() >= len(left.rstrip()) for it in cue("dependencies.running").finditer(left))
    leaving = bool(_FROM.search(pair.gap) and cue("dependencies.upgrade").search(near))
    return _Setting(
        present=pinned or running or leaving or pair.name == "MSRV",
        pinned=pinned,
        in_manifest="MANIFEST" in near,
        literal=bool(cue("dependencies.pinned").search(cue("dependencies.now").sub("", told))) and not pair.is_tool,
        moving=sentence.done if leaving else _is_another_version(sentence, left, pair, right, pinned),
    )


def _judge(
    context: Context, packages: Packages, sentence: Sentence, number: re.Match[str], pair: _Pair
) -> Claim | None:
    setting = _setting(sentence, number, pair)
    if not _is_meant(sentence, number, pair, setting):
        return None
    named = packages.named_in(context, sentence) if setting.in_manifest else []
    declared = [it for it in pair.declared if it.version and it.manifest in named] or pair.declared
    stated, excerpt = number["number"], sentence.excerpt(pair.at, pair.to)
    if pair.is_tool:  # a project's patch release moves too often to hold a plan to it
        stated = ".".join(stated.removeprefix("1." if declared[0].name == "java" else "").split(".")[:2])
    answers = [_answer(packages, it, stated, setting.literal) for it in declared]
    if agreeing := next((it for it in answers if it.agrees), None):
        return (
            None
            if setting.moving and pair.is_tool
            else claim("version", sentence, excerpt, "confirmed", agreeing.evidence)
        )
    against = [it for it in answers if it.agrees is False]
    sign = _sign(sentence, number)
    if not against or setting.moving or hedged(sentence, excerpt) or sign in ("<", "<=", "≤"):
        return None
    is_floor = number["end"] == "+" or sign in (">", ">=", "≥")
    if not pair.is_tool:
        kin = packages.kin(pair.name) if _is_loose(pair) else []
        if any(fits(stated, it.version) for it in kin if it not in pair.declared):
            return None
        if (is_floor and not setting.pinned) or _is_upgraded(context, sentence, pair.name, stated):
            return None
    plain = setting.literal and not (pair.far or is_floor or _is_bare(number))
    plain = plain and bool(_ADJACENT.fullmatch(pair.gap) or cue("dependencies.pinned").search(masked(pair.gap)))
    proved = all(it.in_manifest for it in against) and not any(context.changes(it.manifest.path) for it in declared)
    outcome: Outcome = "error" if plain and proved else "warning"
    correction = _corrected(sentence, number, pair, against[0].version)
    return claim("version", sentence, excerpt, outcome, against[0].evidence, correction=correction)


def _sign(sentence: Sentence, number: re.Match[str]) -> str:
    found = _SIGN.search(sentence.text, max(0, number.start() - 3), number.start())
    return found[0].strip() if found else ""


def _corrected(sentence: Sentence, number: re.Match[str], pair: _Pair, version: str) -> str | None:
    """The same words with the right version, to as many places as the plan gave."""
    right = re.search(r"\d+(?:\.\d+)*", version)
    if not right or pair.to != number.end():
        return None
    places = ".".join(right[0].split(".")[: number["number"].count(".") + 1])
    return sentence.text[pair.at : number.start("number")] + places + (number["end"] or "")


def _is_loose(pair: _Pair) -> bool:
    """Whether the name is a product's, which several packages may share."""
    return not pair.name.islower() or all(it.name != pair.name for it in pair.declared)


def _is_meant(sentence: Sentence, number: re.Match[str], pair: _Pair, setting: _Setting) -> bool:
    """Whether the number is given as the version of that name. A plain word needs a sentence about versions."""
    adjacent, quoted = bool(_ADJACENT.fullmatch(pair.gap)), sentence.is_code(pair.at)
    around = " ".join((sentence.prose[max(0, pair.at - REACH) : pair.to + 40], *sentence.headings[-1:]))
    in_stack = adjacent and bool(cue("dependencies.stack").search(around))
    if pair.is_tool:
        spelled_out = not pair.name.islower() or pair.name in ("edition", "pnpm") or quoted or setting.in_manifest
        return spelled_out and (setting.present or in_stack)
    if cue("dependencies.everyday").fullmatch(pair.name) and not (setting.in_manifest or pair.gap in ("@", "==")):
        return False
    if _is_bare(number):
        present = setting.present and (adjacent or setting.literal)
        return pair.gap == "@" or present or (in_stack and not pair.name.islower())
    if setting.present or in_stack or number["v"] or _sign(sentence, number):
        return True
    if adjacent:
        return quoted or not pair.name.isalpha() or number[0].count(".") == 2
    return bool(cue("dependencies.is_at").search(pair.gap))


def _answer(packages: Packages, declared: Declared, stated: str, literal: bool) -> _Answer:
    allowed = fits(stated, declared.version, bare_is_caret=declared.manifest.language == "rust")
    if any(same(stated, it) for it in written(declared.version)) or (allowed and not literal):
        return _Answer(True, declared.version, str(declared))
    if allowed is False or not (locked := packages.locks.find(declared.manifest, declared.name)):
        return _Answer(allowed, declared.version, str(declared))
    path, versions = locked
    agreeing = [it for it in versions if same(stated, it)]
    shown = agreeing or versions
    return _Answer(bool(agreeing), shown[0], f"{path} has {declared.name} {listed(shown)}", in_manifest=False)


def _is_another_version(sentence: Sentence, left: str, pair: _Pair, right: str, pinned: bool) -> bool:
    lead = sentence.lead.prose[-60:] if sentence.lead else ""
    around = f"{lead} {left[-50:]} {pair.gap} {right[: 12 if pair.is_tool else 40]}"
    if cue("dependencies.moving").search(around):
        return True
    if not pinned:
        return bool(cue("dependencies.changing").search(around))
    # "Add a check that uses x (v1.2 in go.mod)" adds no package; "add x v1.2 to go.mod" does.
    verbs = (*cue("dependencies.installing").finditer(left), *cue("dependencies.setting").finditer(left))
    verb = [it for it in verbs if len(left[it.end() :].split()) <= 2]
    edited = left.rstrip().endswith(("MANIFEST:", "MANIFEST：")) or (
        verbs and re.search(r"\bto (?:\S+ )?MANIFEST", right)
    )
    return bool(verb or edited or (cue("dependencies.changing").search(lead) and "MANIFEST" in masked(lead)))


def _is_upgraded(context: Context, claimant: Sentence, name: str, stated: str) -> bool:
    """Whether the plan moves to this version elsewhere, so that later steps may count on it."""

    def moves() -> list[Passage]:
        return [
            it
            for it in (*context.sentences, *context.fences)
            if stated in it.text
            and name.lower() in it.text.lower()
            and (cue("dependencies.upgrade").search(it.text) or cue("dependencies.installing").search(it.text))
        ]

    return any(it is not claimant for it in context.once((_is_upgraded, context, name, stated), moves))
