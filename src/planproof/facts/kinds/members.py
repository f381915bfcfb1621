"""Members of a type: the type is there, the member is not, and the plan makes it nowhere."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from planproof.facts.context import Context, claim, listed
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.repo.symbols import Definition
from planproof.repo.symbols.members import members_of, membership, types_named
from planproof.repo.symbols.sketch import declares

_HAS = (
    r"\s*(?:<noun>\s*)?(?:[(（][^()]*[)）]\s*|in `_+` )?"
    r"(?:(?:(?P<now>already |currently |已经?|目前)|only )*<has>|'s|[上中里]?已?有?的)"
    r"\s*(?:<article>\s*|<noun>\s*|<existing>\s*)*"
)
_ON = r"\s*(?:<noun>\s*)?(?:(?:is |are )?(?:already )?(?:exists? |defined )?on|of) (?:the )?"


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name, owner, is_said in _members(names):
        if found := _judge(names, name, owner, is_said=is_said or stance.is_said_to_exist(name)):
            yield found


def _members(names: PlanNames) -> Iterator[tuple[Name, str, bool]]:
    """`Owner.member`, "`Owner` has `member`" and "`member` on `Owner`", and whether that is said to be so today."""
    for in_sentence in names.by_sentence.values():
        for name in in_sentence:
            if name.owner and _may_be_type(name.owner) and not (name.files and name.is_distinct):
                yield name, name.owner, False
        for first, second in pairwise(in_sentence):
            between = lowered(first.sentence.prose[first.excerpt.to + 1 : max(second.excerpt.at - 1, 0)])
            if first.group is second.group or not 0 < len(between) < 100:
                continue
            if (
                _is_type(first)
                and (says("has", between) or "'s" in between or "的" in between)
                and (found := Phrase(_HAS).fullmatch(between))
            ):
                yield from ((it, first.word, bool(found["now"])) for it in second.group if not it.owner)
            elif _is_type(first) and between.endswith(" its ") and Phrase(r"\s*<part>").match(second.right):
                yield from ((it, first.word, True) for it in second.group if not it.owner)
            elif _is_type(second) and between.endswith((" on ", " of ", " the ")) and Phrase(_ON).fullmatch(between):
                yield from ((it, second.word, False) for it in first.group if not it.owner and _is_asserted(it))


def _may_be_type(word: str) -> bool:
    return word[0].isupper() and not word.isupper()


def _is_type(name: Name) -> bool:
    return _may_be_type(name.word) and name.arguments is None and len(name.group) == 1


def _is_asserted(name: Name) -> bool:
    return stance.is_said_to_exist(name) or stance.is_presumed(name) or stance.in_survey(name.sentence)


def _judge(names: PlanNames, name: Name, owner: str, *, is_said: bool) -> Claim | None:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    symbols = names.symbols
    if not (_is_stated(names, name, owner) if is_said else _is_implied(names, name, owner)):
        return None
    if stance.in_doubt(name) or names.is_taken_away(name.word):
        return None
    if user := next((path for path in names.near if name.owner and symbols.holds(path, name.written)), None):
        return verdict("confirmed", f"stands in {user}", path=user)
    types = types_named(symbols, owner, names.near)
    answers = [membership(symbols, it, name.word, names.near) for it in types]
    if types and not any(answer.where for answer in answers):  # a type of the same name may be defined elsewhere
        types += [it for it in types_named(symbols, owner) if it not in types]
        answers = [membership(symbols, it, name.word) for it in types]
    if not types or not _is_our_type(name, types):
        return None
    if where := next((answer.where for answer in answers if answer.where), None):
        return verdict("confirmed", f"{owner} has it, at {where}", path=where.rpartition(":")[0])
    evidence = f"{owner} ({types[0].where}) has no {name.word}"
    is_closed = all(answer.closed for answer in answers)
    if not is_closed and (not (is_said or stance.is_presumed(name)) or names.home(name.word)):
        return verdict("unverifiable", f"{evidence} of its own, but may inherit it")
    if members := members_of(symbols, types[0]):
        evidence += f"; it has {listed(members, 8)}"
    is_sure = is_said and is_closed and names.is_passing(name.word) and name.is_distinct and not names.home(name.word)
    return verdict("error", evidence) if is_sure and not name.sentence.done else verdict("warning", evidence)


def _is_our_type(name: Name, types: list[Definition]) -> bool:
    """In `other::Type.member` and `value.Type.member`, the type may be a namesake, or a field."""
    *qualifiers, _, _ = ["", "", *re.split(r"\.|::|#|->", name.written)]
    outer = qualifiers[-1].lower()
    return not outer or any(outer in f"{it.path} {it.owner}".lower() for it in types)


def _is_stated(names: PlanNames, name: Name, owner: str) -> bool:
    others = (other for other in names.by_word[name.word] if other is not name)
    return not (
        stance.is_made_in_clause(name)
        or stance.is_future(name)
        or any(map(stance.is_made_in_clause, others))
        or names.in_code_with(name.word, owner)
    )


def _is_implied(names: PlanNames, name: Name, owner: str) -> bool:
    """Whether nothing in the plan could be making the member. That is all that is known, so it must be much."""
    if name.owner is None and not _is_asserted(name) and not re.search(r"'s|的", name.left[-12:]):
        return False  # "`Owner` has `member`" is how a design is described, too
    if any(map(stance.is_defined_here, names.by_word.get(owner, ()))):
        return False
    if not _is_asserted(name) and not names.near_home(owner):
        return False  # most likely a library's type
    if any(names.symbols.holds(path, name.word) and names.symbols.holds(path, owner) for path in names.near):
        # It is nearly always there, and so not worth a search.
        is_near = any(declares(names.symbols.text(path), owner, as_type=True) for path in names.near)
        return (is_near or stance.is_presumed(name)) and _is_asserted(name) and not names.may_make(name.word)
    if stance.is_presumed(name) and names.is_passing(name.word):
        return not stance.is_made_in_clause(name)
    if names.in_code(name.word) or names.is_in_flux(name.word):
        return False
    if _is_asserted(name):
        return not names.may_make(name.word)
    return names.is_passing(name.word) and not stance.is_future(name)
