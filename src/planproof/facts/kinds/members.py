"""Members of a type: the type is there, the member is not, and the plan makes it nowhere."""

from collections.abc import Iterator
from functools import partial

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import listed, phrase, says
from planproof.repo.symbols.members import members_of, membership, types_named


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name, owner in _members(names):
        if found := _judge(names, name, owner):
            yield found


def _members(names: PlanNames) -> Iterator[tuple[Name, str]]:
    """`Owner.member`, and "`Owner` has `member`"."""
    for in_sentence in names.by_sentence.values():
        previous: Name | None = None
        for name in in_sentence:
            if name.owner and name.owner[0].isupper() and not name.owner.isupper():
                yield name, name.owner
            elif previous and not name.owner and _has(previous, name):
                yield name, previous.word
            if name is name.group[-1]:
                previous = name


def _has(owner: Name, member: Name) -> bool:
    if not owner.word[0].isupper() or owner.word.isupper() or owner.arguments is not None or len(owner.group) > 1:
        return False
    between = owner.right[: member.group[0].excerpt.at - owner.excerpt.to - 2]
    template = r"\s*(?:<noun>\s*)?(?:\([^()]*\) )?(?:already |currently |已经?|目前)<has>\s*(?:<article>\s*|<noun>\s*)*"
    return len(between) < 100 and bool(phrase(template).fullmatch(between))


def _judge(names: PlanNames, name: Name, owner: str) -> Claim | None:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    symbols = names.symbols
    is_said = name.owner is None or stance.is_said_to_exist(name)
    is_cited = any(mention.lines for mention in name.files) and not name.file_first
    if name.files and name.is_distinct:
        return None  # judged by its file
    if stance.is_defined_here(name) or (not is_said and stance.may_be_made(name)):
        return None
    for path in names.near:
        if symbols.holds(path, name.word) and symbols.may_define(path, owner) and not is_said:
            return None
    if _plan_adds(names, name, owner, is_said) or stance.in_doubt(name):
        return None
    if not (is_said or is_cited or stance.is_presumed(name) or stance.in_survey(name.sentence)) and (
        stance.is_future(name) or not names.is_passing(name.word) or says("make", stance.label(name.sentence))
    ):
        return None
    types = types_named(symbols, owner, names.near)
    if not types:
        return None
    answers = [membership(symbols, it, name.word) for it in types]
    if not any(answer.where for answer in answers):  # a type of the same name may be defined elsewhere
        types = types_named(symbols, owner) or types
        answers = [membership(symbols, it, name.word) for it in types]
    if where := next((answer.where for answer in answers if answer.where), None):
        return verdict("confirmed", f"{owner} has it, at {where}", path=where.rpartition(":")[0])
    evidence = f"{owner} ({types[0].where}) has no {name.word}"
    if not all(answer.closed for answer in answers) and (not is_said or names.home(name.word)):
        return verdict("unverifiable", f"{evidence} of its own, but may inherit it")
    if members := members_of(symbols, types[0]):
        evidence += f"; it has {listed(members, 8)}"
    is_sure = is_said and all(answer.closed for answer in answers) and not names.home(name.word)
    return verdict("error" if is_sure and names.is_passing(name.word) else "warning", evidence)


def _plan_adds(names: PlanNames, name: Name, owner: str, is_said: bool) -> bool:
    others = [other for other in names.by_word[name.word] if other is not name]
    if any(stance.is_defined_here(it) for it in names.by_word.get(owner, ())):
        return True
    if is_said:
        return any(map(stance.may_be_made, others)) or names.in_code_with(name.word, owner)
    return names.may_make(name.word)
