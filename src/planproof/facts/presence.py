"""What a sentence says of a package: that the project has it, lacks it, or is to get it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from planproof.facts.cues import cue
from planproof.facts.packages import PACKAGE, masked
from planproof.facts.text import Excerpt, Sentence
from planproof.facts.wording import REACH, at_end
from planproof.repo.patterns import lazy_pattern

_LIST_REST = lazy_pattern(r"(?:(?:, |,? (?:and|or|\+) | ?[、和与/] ?)`[^`]+`)*")
_LIST_START = lazy_pattern(r"(?:`[^`]+`(?:, |,? and | ?[、和与] ?))+`?$")
_OWN_VERSION = lazy_pattern(r"\s*(?:\(`?)?[v^~]?\d+(?:\.\d+)+`?\)?")
_ASIDE = lazy_pattern(
    r"[\s,，(（—–-]*(?:(?:since|as|because) (?=it|they))?(?:(?:which|that|both|all|it|they)(?:[\x27’](?:s|re))? )?"
)
_NOUN = lazy_pattern(
    r"^(?:[a-z ]{3,14}? (?=(?:since|as|because) (?:it|they))|(?!which|that|there)[a-z]+ (?=(?:is|are) already)|这个)"
)
_SUFFIX = lazy_pattern(r"(?:\[[\w,-]+\])?(?:(?:[@=<>~^]+|:(?=\d))[\w.,<>=^~]+)?")
OWNER = lazy_pattern(r" (?:of|for) (?:the |this |our )?(\S+)")
_USUAL_NAME = lazy_pattern(r"(?a)(?:@[\w.-]+/|[a-z]+(?:\.[a-z]+)+[/:](?:[\w.-]+/)*)[\w.-]+|[a-z][a-z\d]+(?:-[a-z\d]+)*")
_CLAUSE_END = lazy_pattern(r"[;；。|]|\s[—–-]{1,2}\s|\bbut\b|`")
_AFTER_WORD = lazy_pattern(r",| (?:is|are|already|and|v?\d)| ?[^\x00-\x7f]")
_MOST_NAMES = 60  # of one sentence


class Said(NamedTuple):
    stance: Literal["there", "absent", "new"]
    plain: bool  # it can only be about a declared package
    words: str  # those that say so, and a few more
    inferred: bool = False  # from the words around it, in no set order


def statements(sentence: Sentence) -> Iterator[tuple[Excerpt, Said]]:
    if cue("dependencies.topic").search(sentence.text):
        for name, end in islice(_names(sentence), _MOST_NAMES):
            if said := _read(sentence, name, end):
                yield name, said


def _names(sentence: Sentence) -> Iterator[tuple[Excerpt, int]]:
    """What could be a package's name, and where the sentence goes on after it."""
    for code in sentence.codes:
        name = PACKAGE.match(code.text)
        if name and _SUFFIX.fullmatch(code.text, name.end()):
            yield sentence.excerpt(code.at, code.at + name.end()), code.to + 1
    for word in PACKAGE.finditer(sentence.prose):
        # An everyday word is looked at only before "is", a comma or Chinese.
        everyday = word[0].isalpha() and word[0].islower() and not _AFTER_WORD.match(sentence.prose, word.end())
        if len(word[0]) > 2 and not everyday and not re.match(r"v\d", word[0]):
            yield sentence.excerpt(*word.span()), word.end()


def _read(sentence: Sentence, name: Excerpt, end: int) -> Said | None:
    if any(cue(f"dependencies.{it}").fullmatch(name.text) for it in ("no_name", "manifest", "package", "library")):
        return None
    left = masked(_LIST_START.sub("", sentence.text[max(0, name.at - REACH) : name.at])).rstrip(" :：")
    right = sentence.text[end : end + REACH]
    for skipped in (_OWN_VERSION, _LIST_REST):
        right = right[found.end() :] if (found := skipped.match(right)) else right
    right = masked(right).lstrip()
    quoted = sentence.is_code(name.at)
    if cue("commands.script").match(right) or not (quoted or _stands_as_name(name, right)):
        return None
    if quoted and not any(cue(f"dependencies.{it}").match(right) for it in ("package", "library")):
        right = _NOUN.sub("", right, count=1)  # "the `x` helpers are already in..."
    noun = cue("dependencies.package").match(right)
    any_noun = noun or cue("dependencies.library").match(right)
    rest = _ASIDE.sub("", right[any_noun.end() :] if any_noun else right, count=1)

    def follows(table: str) -> str:
        found = cue(f"dependencies.{table}").match(rest)
        return rest[: found.end() + 40] if found else ""

    def leads(table: str) -> str:
        found = at_end(cue(f"dependencies.{table}").finditer(left, max(0, len(left) - 60)))
        return left[max(0, found.start() - 40) :] if found else ""

    if words := follows("undeclared_after") or leads("undeclared_before") or (noun and leads("lacking")):
        return Said("absent", True, words)
    if words := follows("as_new") or leads("new_before"):
        return Said("new", True, words)
    if left.endswith(("'s", "’s")) and not leads("there_before"):
        return None  # a part of a package, as in "`yaml`'s `dump`"
    if words := follows("declared_after"):
        # "A dependency of the handler" may be one that is injected.
        owner = OWNER.search(words)
        plain = noun or not owner or cue("dependencies.project").match(owner[1])
        return Said("there", bool(plain) and not cue("dependencies.outside").search(words), words)
    if words := leads("declared_before"):
        return Said("there", quoted and not cue("dependencies.outside").search(words), words)
    had = cue("dependencies.having").search(left) and not cue("commands.adding").search(left)
    if had and follows("as_dependency"):
        return Said("there", True, "")
    if words := follows("used_after") or leads("used_before"):
        certain = "already" in words or "已" in words
        # A clause of its own says nothing of the word before it.
        attached = (
            any_noun or not follows("used_after") or re.match(r"(?:[,(] ?)?(?:which|that|is|are|already|已)", right)
        )
        if attached and (certain or any_noun):
            return Said("there", bool(noun), words)
    if any_noun and (words := leads("there_before") or follows("there_after")):
        return Said("there", bool(noun), words) if noun or not any_noun[0].startswith("mod") else None
    return _inferred(sentence, name, end) if quoted and _USUAL_NAME.fullmatch(name.text) else None


def _stands_as_name(name: Excerpt, right: str) -> bool:
    """Whether a word without backticks stands where a name would."""
    noun = cue("dependencies.package").match(right) or cue("dependencies.library").match(right)
    if noun:
        return not name.text.islower()  # "the existing shared crate"
    if re.match(r"(?:, which |, )?(?:is|are|already) |[已是还尚不]", right):
        return True
    ends_phrase = not right[:1].isalnum() or not right[:1].isascii()
    return ends_phrase and (not name.text.islower() or not name.text.isalpha() or right[:1] == ",")


def _inferred(sentence: Sentence, name: Excerpt, end: int) -> Said | None:
    """Any wording will do that puts a package's name, the place where packages are, and "already" in one clause."""

    def plain(text: str) -> str:
        return cue("dependencies.manifest").sub("MANIFEST", text).replace("`MANIFEST`", "MANIFEST")

    left = _CLAUSE_END.split(plain(sentence.text[max(0, name.at - 70) : name.at - 1]))[-1]
    right = _CLAUSE_END.split(re.sub(r"^; (?=it\b)", ", ", plain(sentence.text[end : end + 80])))[0]
    words = f"{left} {right}"
    is_subject = re.match(r" [a-z]", right) and not cue("dependencies.no_verb").match(right.lstrip())
    if is_subject or cue("dependencies.installing").search(words):
        return None
    lead = re.split(r"[,，(（:：]", left)[-1].rstrip()
    sequel = re.split(r"[,，)）]", right.lstrip(" ,，(（"))[0]
    phrase = f"{lead} {sequel}"
    if cue("negation_before").search(phrase) or cue("dependencies.to_come").search(f"{lead[-16:]} {sequel}"):
        return None
    at_home = cue("dependencies.home").search(phrase) and cue("dependencies.state").search(phrase)
    if at_home or at_end(cue("dependencies.in_use").finditer(lead)):
        return Said("there", False, words, inferred=True)
    return None
