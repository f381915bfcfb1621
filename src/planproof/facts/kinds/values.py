"""The value of a constant, or the default of a setting."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import last_clause, lowered, phrase, says
from planproof.facts.names.plan import files_of
from planproof.facts.text import Excerpt
from planproof.repo.roles import is_test, is_vendored
from planproof.repo.symbols.values import Setting, settings_in

_LITERAL = r"(?:`(?P<code>[^`]{1,60})`|\"(?P<quoted>[^\"]{1,60})\"|(?P<bare>\d(?:[\d_]|[,.]\d)*(?:\s?[kmg]i?b?|m?s|min|h|%)?|true|false)(?![a-z0-9_]|[-–/.:x×]\d))"
_NUMBER = re.compile(r"(-?\d[\d_,]*(?:\.\d+)?)\s?([a-zA-Z%]{0,7})")
# The same amount in another unit: seconds and milliseconds, minutes, hours, days, percent, kilobytes.
_UNITS = (60, 100, 1e3, 1024, 3600, 6e4, 86400, 1e6, 1024**2, 3.6e6, 8.64e7, 1e9, 1024**3)
_UNIT_WORD = re.compile(r"\s?(?:[kmg]i?b?|m?s|sec|min|h|day|week|percent)[a-z]*\b|\s?[%秒分小天万]")


class _Stated(NamedTuple):
    name: Name
    value: str
    excerpt: Excerpt  # from the name to the value
    is_default: bool


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if name.is_distinct and name.arguments is None and len(name.group) == 1:
            stated = _stated(name)
            if stated and (found := _judge(names, stated)):
                yield found


def _stated(name: Name) -> _Stated | None:
    sentence, at, to = name.sentence, name.excerpt.at, name.excerpt.to
    if name.value:
        return _Stated(name, name.value.strip(), name.excerpt, is_default=False)
    start = name.files[-1].excerpt.to if name.files and not name.file_first else to
    text = lowered(sentence.text[max(start, to) : max(start, to) + 90])
    if re.match(r"`?\)?[^`]{0,50}?(?:(?<![\w.#-])\d|\"|true|false|default|默认|currently)", text):
        link = r"`?\)?\s*(?:<noun>\s*)?(?P<link>(?:(?:[(（,，:：=]|which|<value_is>|<default>|<now>|from)\s*){1,5})"
        found = phrase(link + _LITERAL).match(text)
        if found and (literal := found.lastgroup) and found["link"].strip(",，:： ") not in ("", "at", "from"):
            value_at, value_to = (max(start, to) + place for place in found.span(literal))
            excerpt = sentence.excerpt(at - 1, value_to + (literal != "bare"))
            return _Stated(name, sentence.text[value_at:value_to], excerpt, says("default", found["link"]))
        loose = phrase(rf"`?[^`;。]{{0,50}}?(?P<link><default>|currently|目前是?|当前[是为]?)\s*{_LITERAL}").match(text)
        if loose and (literal := loose.lastgroup):
            value_at, value_to = (max(start, to) + place for place in loose.span(literal))
            excerpt = sentence.excerpt(at - 1, value_to + (literal != "bare"))
            return _Stated(name, sentence.text[value_at:value_to], excerpt, says("default", loose["link"]))
    if name.left.endswith(("(", "（")) and name.right.startswith((")", "）", ",", " in ")):
        left = max(0, at - 40)
        found = re.search(
            r"(?<![\w.:#-])(\d[\d_,.]*\s?(?:[a-zA-Z]{1,3}\b)?)(?:[ -][a-z]+)? ?[(（]`$", sentence.text[left:at]
        )
        if found and name.word.isupper():
            return _Stated(name, found[1].strip(), sentence.excerpt(left + found.start(), to + 1), is_default=False)
    if name.right.startswith((" is unset", " is not set", " is empty", " is missing")):
        left = max(0, at - 90)
        found = phrase(rf"<default>\s*{_LITERAL} (?:when|if) `$").search(lowered(sentence.text[left:at]))
        if found and (literal := found.lastgroup):
            value_at, value_to = (left + place for place in found.span(literal))
            excerpt = sentence.excerpt(value_at - (literal != "bare"), to + 1)
            return _Stated(name, sentence.text[value_at:value_to], excerpt, is_default=True)
    return None


def _judge(names: PlanNames, stated: _Stated) -> Claim | None:
    name = stated.name
    said_now = says("now", lowered(name.sentence.prose[max(0, stated.excerpt.at - 60) : stated.excerpt.to + 12]))
    if names.is_ticked(name.word):
        return None
    if name.value and not (said_now or names.near_home(name.word)):
        return None  # most often a variable to set for a run
    if stance.is_defined_here(name) or not _is_literal(stated.value) or (not said_now and _is_proposed(names, name)):
        return None
    tied = [path for mention in name.files for path in files_of(mention)]
    settings = _settings(names, name.word, tied) or _settings(names, name.word, names.near)
    could_refute = stated.is_default or name.word.isupper() or any(it.is_constant for it in settings)
    if could_refute and not any(_agrees(stated, it) for it in settings):
        settings = settings + _settings(names, name.word, list(names.symbols.find(name.word).lines))
    if agreeing := next((it for it in settings if _agrees(stated, it)), None):
        return claim(
            "value",
            name.sentence,
            stated.excerpt,
            "confirmed",
            f"{agreeing.where} has {agreeing.text}",
            path=agreeing.path,
        )
    # Without the word "default", a value may be one that the plan sets for a run. Only a constant has no other.
    fitting = [it for it in settings if it.is_constant or (stated.is_default and it.is_default)]
    fitting = [it for it in fitting if _is_number(it.value) == _is_number(stated.value)]
    if not fitting:
        return None
    real = fitting[0]
    evidence = f"{real.where} has {real.text}"
    if stance.in_doubt(name) or len({it.value for it in fitting}) > 1:
        return claim("value", name.sentence, stated.excerpt, "unverifiable", evidence)
    head, _, tail = stated.excerpt.text.rpartition(stated.value)
    value = real.value if stated.value[0] in "\"'" else real.value.strip("\"'`")
    outcome = "error" if said_now and real.is_constant and names.is_parsed and name.owner is None else "warning"
    return claim("value", name.sentence, stated.excerpt, outcome, evidence, correction=head + value + tail)  # type: ignore[arg-type]


def _is_proposed(names: PlanNames, name: Name) -> bool:
    """Whether this may be the value that the plan gives it."""
    if stance.in_survey(name.sentence):
        return False
    words = last_clause(name.left) + stance.label(name.sentence)
    return says("change", words) or stance.is_future(name) or names.may_make(name.word)


def _settings(names: PlanNames, word: str, paths: list[str]) -> list[Setting]:
    own = [path for path in paths if not is_test(path) and not is_vendored(path)][:30]
    return [it for path in own for it in settings_in(names.symbols, path, word)]


def _is_number(value: str) -> bool:
    return bool(re.match(r"[\"']?-?\d[\d_,]*(?:\.\d+)?(?![\d.])", value))


def _is_literal(value: str) -> bool:
    return bool(re.fullmatch(r"\"[^\"]*\"|'[^']*'|[\w./:-]+(?: ?[a-zA-Z]{1,3})?", value)) and "..." not in value


def _agrees(stated: _Stated, setting: Setting) -> bool:
    value = stated.value.strip("\"'`").lower()
    if value in re.findall(r"[\w./:-]+", setting.text.lower()) or value == setting.value.strip("\"'`").lower():
        return True
    number, real = _NUMBER.fullmatch(value), setting.amount
    if not number or real is None:
        return False
    amount = float(re.sub("[_,]", "", number[1]))
    has_unit = (
        bool(number[2] or _UNIT_WORD.match(stated.name.sentence.text.lower(), stated.excerpt.to))
        or "*" in setting.value
    )
    factors = (1, *_UNITS, *(1 / unit for unit in _UNITS)) if has_unit else (1,)
    return any(math.isclose(amount * factor, real) for factor in factors)
