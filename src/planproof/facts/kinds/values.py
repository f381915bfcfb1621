"""The value of a constant, or the default of a setting."""

import math
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.facts.names.plan import files_of
from planproof.facts.text import Excerpt
from planproof.facts.wording import last_clause
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_prose, is_test, is_vendored
from planproof.repo.symbols.values import Setting, settings_in

_LITERAL = (
    r"(?:`(?P<code>[^`]{1,60})`|\"(?P<quoted>[^\"]{1,60})\""
    r"|(?P<bare>\d(?:[\d_]|[,.]\d)*(?:\s?[kmg]i?b?|m?s|min|h|%|px|dp)?|true|false)(?![a-z0-9_]|[-–/.:x×]\d))"
)
# The next number, if nothing between says that it counts something else.
_NEAR_NUMBER = (
    r"`?\)?(?P<link>(?:(?!<make>|<change>|<numbered>|<preposition> )[^`\d;。.+*/×<>≤≥→~]){1,30})"
    rf"(?<![\w:#§-])(?=\d){_LITERAL}"
)
_MAY_STATE = lazy_pattern(r"`?\)?[^`]{0,50}?(?:(?<![\w.#-])\d|\"|true|false|default|默认|current|(?:is|at|=|为|是) ?`)")
_NUMBER = lazy_pattern(r"(-?\d[\d_,]*(?:\.\d+)?)\s?([a-zA-Z%]{0,7})")
# The same amount in another unit: seconds and milliseconds, minutes, hours, days, percent, kilobytes.
_UNITS = (60, 100, 1e3, 1024, 3600, 6e4, 86400, 1e6, 1024**2, 3.6e6, 8.64e7, 1e9, 1024**3)
_UNIT_WORD = lazy_pattern(r"\s?(?:[kmg]i?b?|m?s|sec|min|h|day|week|percent)[a-z]*\b|\s?[%秒分小天万]")


class _Stated(NamedTuple):
    name: Name
    value: str
    excerpt: Excerpt  # from the name to the value
    is_default: bool
    stands: bool = False  # it is said to be so, as against set


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if (name.is_distinct or name.owner) and name.arguments is None and len(name.group) == 1:
            stated = _Stated(name, name.value.strip(), name.excerpt, False) if name.value else None
            if (stated := stated or _stated_after(name) or _stated_before(name)) and (found := _judge(names, stated)):
                yield found


def _stated_after(name: Name) -> _Stated | None:
    """As in "`LIMIT` is 5", "`LIMIT` (5)" and "`limit`, which has a default of 5"."""
    start = max(name.excerpt.to, name.files[-1].excerpt.to if name.files else 0)
    text = lowered(name.sentence.text[start : start + 90])
    if not _MAY_STATE.match(text):
        return None
    tight = r"`?\)?\s*(?:<noun>\s*)?(?P<link>(?:(?:[(（,，:：=]|which|<value_is>|<default>|<now>|from)\s*){1,5})"
    found = Phrase(tight + _LITERAL).match(text)
    if found and found["link"].strip(",，:： ") in ("", "at", "from"):
        found = None
    if not found and re.search("default|默认|currently|[目当]前", text):
        loose = r"`?[^`;。]{0,50}?(?P<link><default>|currently|[目当]前[是为]?)\s*"
        found = Phrase(loose + _LITERAL).match(text)
    if not found and (name.word.isupper() or "default" in text):
        found = Phrase(_NEAR_NUMBER).match(text)
    if not found or not found.lastgroup:
        return None
    at, to = (start + place for place in found.span(found.lastgroup))
    excerpt = name.sentence.excerpt(name.excerpt.at - 1, to + (found.lastgroup != "bare"))
    is_default = says("default", found["link"] + text[found.end() :][:24].partition(",")[0])
    is_default = is_default or "default" in name.written.lower() + name.left[-30:]
    stands = "==" in found["link"] or says("value_stands", found["link"])
    return _Stated(name, name.sentence.text[at:to], excerpt, is_default, stands)


def _stated_before(name: Name) -> _Stated | None:
    """As in "5 tries (`LIMIT`)" and "falls back to 5 when `LIMIT` is unset"."""
    if name.word.isupper() and name.left.endswith(("(", "（")) and name.right.startswith((")", "）", ",", " in ")):
        template, is_default = rf"(?<![\w.:#-])(?=\d){_LITERAL}(?:[ -][a-z]+)? ?[(（]`$", False
    elif name.right.startswith((" is unset", " is not set", " is empty", " is missing")):
        template, is_default = rf"<default>\s*{_LITERAL} (?:when|if) `$", True
    elif name.word.isupper() and name.left.endswith(" ") and not says("make", last_clause(name.left)):
        template, is_default = rf"\bthe (?=\d){_LITERAL}(?:[ -][a-z]+)? `$", False
    else:
        return None
    start = max(0, name.excerpt.at - 90)
    found = Phrase(template).search(lowered(name.sentence.text[start : name.excerpt.at]))
    if not found or not found.lastgroup:
        return None
    at, to = (start + place for place in found.span(found.lastgroup))
    excerpt = name.sentence.excerpt(at - (found.lastgroup != "bare"), name.excerpt.to + 1)
    return _Stated(name, name.sentence.text[at:to], excerpt, is_default)


def _judge(names: PlanNames, stated: _Stated) -> Claim | None:
    name, excerpt = stated.name, stated.excerpt
    verdict = partial(claim, "value", name.sentence, excerpt)
    said_now = says("now", lowered(name.sentence.prose[max(0, excerpt.at - 60) : excerpt.to + 12]))
    if not _is_literal(stated.value) or names.is_ticked(name.word) or stance.is_defined_here(name):
        return None
    if not said_now and (_is_proposed(names, stated) or (name.value and not names.near_home(name.word))):
        return None
    cited = [path for mention in (*name.files, *stance.cited_beside(names.context, name)) for path in files_of(mention)]
    settings = _settings(names, name, cited) or _settings(names, name, names.near)
    could_refute = (
        stated.is_default or said_now or stated.stands or name.word.isupper() or any(it.is_constant for it in settings)
    )
    if could_refute and not any(_agrees(stated, it) for it in settings):
        settings += _settings(
            names, name, list(names.symbols.find(name.word if name.is_distinct else name.owner or "").lines)
        )
    if agreeing := next((it for it in settings if _agrees(stated, it)), None):
        return verdict("confirmed", f"{agreeing.where} has {agreeing.text}", path=agreeing.path)

    def is_described(setting: Setting) -> bool:
        return (
            (said_now or stated.stands or setting.path in cited)
            and setting.amount is not None
            and not setting.is_fallback
        )

    # A value may be one that the plan sets for a run, unless it is called a default. Only a constant has no other.
    fitting = [
        it
        for it in settings
        if (it.is_constant or (it.is_default and (stated.is_default or is_described(it))))
        and it.value.strip("\"'")
        and _is_number(it.value) == _is_number(stated.value)
    ]
    if not fitting:
        return None
    real, evidence = fitting[0], f"{fitting[0].where} has {fitting[0].text}"
    if stance.is_guess(name) or stance.governed(name, "denial", gap=1) or len({it.value for it in fitting}) > 3:
        return verdict("unverifiable", evidence)
    head, _, tail = excerpt.text.rpartition(stated.value)
    correction = head + (real.value if stated.value[0] in "\"'" else real.value.strip("\"'`")) + tail
    is_plain = _NUMBER.fullmatch(real.value) and stated.value.isdigit() and len({it.value for it in settings}) == 1
    if said_now and real.is_constant and is_plain and name.owner is None:
        return verdict("error", evidence, correction=correction)
    return verdict("warning", evidence, correction=correction)


def _is_proposed(names: PlanNames, stated: _Stated) -> bool:
    """Whether this may be the value that the plan gives it."""
    name = stated.name
    if stance.in_survey(name.sentence) or stance.is_kept(name):
        return False
    if says("change", last_clause(name.left)) or stance.is_future(name):
        return True
    if stated.stands and names.is_passing(name.word):
        return stance.is_made_in_clause(name)
    return names.is_in_flux(name.word)


def _settings(names: PlanNames, name: Name, paths: list[str]) -> list[Setting]:
    own = [path for path in dict.fromkeys(paths) if not is_test(path) and not is_vendored(path) and not is_prose(path)]
    if name.owner and not name.is_distinct:
        own = [path for path in own if names.symbols.holds(path, name.owner)]
    return [it for path in own[:40] for it in settings_in(names.symbols, path, name.word)]


def _is_number(value: str) -> bool:
    return bool(re.match(r"(?:[\w.:]+\((?:\w+[=:] ?)?|[\"'])?-?\d[\d_,]*(?:\.\d+)?(?!\.?\d)", value))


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
    has_unit = bool(
        number[2] or _UNIT_WORD.match(stated.name.sentence.text.lower(), stated.excerpt.to)
    ) or not _NUMBER.fullmatch(setting.value)
    factors = (1, *_UNITS, *(1 / unit for unit in _UNITS)) if has_unit else (1,)
    return any(math.isclose(amount * factor, real) for factor in factors)
