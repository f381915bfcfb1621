"""Names that a plan adds, and that are already defined where it adds them."""

import re
from collections.abc import Iterator
from functools import partial

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.facts.names.plan import files_of
from planproof.facts.wording import negated
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_test
from planproof.repo.symbols import Definition
from planproof.repo.symbols.members import types_named

_QUALIFIED = lazy_pattern(r"\b(?:new|private|public|shared|small) $")  # unlike "create a `Pool`", an instance
_BUILT = 3  # so many of a plan's additions are not there by mistake


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    added = {name: _in_the_way(names, name) for name in names.all if name.is_distinct and _is_added(name)}
    is_built = len({name.word for name, found in added.items() if found}) >= _BUILT
    for name, found in added.items():
        verdict = partial(claim, "symbol", name.sentence, name.excerpt)
        if found is None:
            yield verdict("planned", "the plan adds it")
        elif name.sentence.done or is_built or names.is_ticked(name.word):
            yield verdict("confirmed", f"already made, at {found.where}", path=found.path)
        else:
            yield verdict("warning", f"already defined at {found.where}: {found.signature}", path=found.path)


def _is_added(name: Name) -> bool:
    """Whether the name itself is what is added, unlike in "add `parse` tests"."""
    if Phrase(r"\s*(?:(?!with |for |to |in )[a-z]+ )?<not_itself>").match(name.right):
        return False
    if _has_noun_before(name):
        return stance.governed(name, "define", gap=1)
    if not stance.is_defined_here(name):
        return stance.is_wanted(name) and bool(Phrase(r"\s*(?:[a-z]+ )?<noun>").match(name.right))
    if stance.is_indefinite(name):
        return True
    follows = r"\s*(?:[a-z]+ )??(?:<noun>|$|[(（,，.。:：—–到]|(?:to|in|on|that|which|with|for|next|beside)\b)"
    return bool(Phrase(follows).match(name.right))


def _has_noun_before(name: Name) -> bool:
    return bool(Phrase(r"<noun>\s*$").search(name.left[-20:]))


def _in_the_way(names: PlanNames, name: Name) -> Definition | None:
    if not names.near_home(name.word) or stance.is_guess(name) or negated(name.sentence, name.excerpt):
        return None
    if says("undo", name.left + name.right[:30]) or says("unless_there", name.left + name.right):
        return None
    if re.search(r"[\"'{]|\b\d", name.arguments or ""):
        return None  # a call or a case to add, not a definition
    if owner := name.owner or _named_owner(names, name):
        types = types_named(names.symbols, owner, names.near) if owner[0].isupper() else []
        members = (it for it in names.near_definitions(name.word) if it.owner == owner)
        return next(members, None) if len(types) == 1 else None
    is_definition = name.arguments is not None or name.word.isupper() or says("noun", name.left[-20:] + name.right[:24])
    is_definition = is_definition or (stance.is_indefinite(name) and bool(_QUALIFIED.search(name.left)))
    for path in _destinations(names, name) if is_definition else ():
        for found in names.symbols.defined_in(path, name.word):
            if found.kind == "type" and Phrase(r"\s*<part>").match(name.right):
                continue  # "a new `Args` field" is a field
            if not found.local and (found.owner is None or _is_only_owner(names, found)):
                return found
    return None


def _named_owner(names: PlanNames, name: Name) -> str | None:
    """The type in "add `name` to `Type`" and "on `Type`, add `name`"."""
    beside = names.by_sentence[name.sentence]
    if found := Phrase(r"\s*(?:[a-z]+ )??(?:<noun>)?\s*(?:(?:to|on|in) (?:the )?|到\s*)`").match(name.right):
        at = name.group[-1].excerpt.to + 1 + found.end()
        if owner := next((other.word for other in beside if other.excerpt.at == at), None):
            return owner
    last = next((other for other in reversed(beside) if other.excerpt.at < name.group[0].excerpt.at), None)
    if last and last.word[0].isupper() and last.arguments is None and Phrase(r"<receives>\s*$").search(last.left):
        between = lowered(name.sentence.prose[last.excerpt.to + 1 : name.group[0].excerpt.at - 1])
        return last.word if len(between) < 30 and not re.search("[;；。]", between) else None
    return None


def _destinations(names: PlanNames, name: Name) -> list[str]:
    """The file that the name goes to: the one that follows it, else the one that the sentence or its lead is about."""
    is_part = Phrase(r"\s*<part>").match(name.right)  # of a type that is not named, so it may be any
    is_novel = not is_part and (stance.is_indefinite(name) or name.left.endswith("new "))
    anywhere = [path for path in names.near if not is_test(path)] if is_novel else []
    if name.files:
        return files_of(name.files[0]) if name.file_first or is_novel or "from" not in name.tie else []
    if re.match(r"\s*(?:\w+ )?(?<!next )(?:to|in|on) (?![`\w./-]*[`.]\w)", name.right):
        return [] if "`" in name.right[:24] else anywhere  # to somewhere that is no file
    for passage in (name.sentence, *stance.leads(name.sentence)):
        mentions = [mention for mention in names.context.mentions_in(passage) if mention.form != "lines"]
        for mention in mentions[:1]:
            before = lowered(passage.prose[max(0, mention.excerpt.at - 12) : mention.excerpt.at])
            is_place = re.search(r"(?:^|\b(?:to|in) |[在到]\s?|: )`?$", before)
            return _among_named(names, files_of(mention)) if is_place else []
    step = name.sentence.step
    changed = names.changed_in(step) if step.number else []
    if not changed:
        return anywhere
    return changed if len(changed) <= 2 or all(map(names.context.repo.files.__contains__, changed)) else []


def _among_named(names: PlanNames, paths: list[str]) -> list[str]:
    """Of the files that a short name fits, those that the plan also names in full, if it does."""
    return [path for path in paths if any(it.path == path for it in names.context.mentions)] or paths


def _is_only_owner(names: PlanNames, found: Definition) -> bool:
    """Whether one type has all the file's methods, so that a method added to the file is added to that type."""
    outline = names.symbols.outline(found.path) or ()
    owners = {it.owner for it in outline if it.kind == "function" and it.owner and not it.local}
    return found.kind == "function" and owners == {found.owner}
