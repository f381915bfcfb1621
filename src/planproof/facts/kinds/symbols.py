"""Names that a plan says are there, or adds: absent, in another file, or defined already."""

import re
from collections.abc import Iterator
from functools import partial

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import first_clause, last_clause, listed, lowered, phrase, says
from planproof.facts.names.plan import WORD, files_of, parts_of
from planproof.repo.roles import is_prose, is_test
from planproof.repo.search import lines_of
from planproof.repo.symbols import language_of


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if found := _judge(names, name):
            yield found


def _judge(names: PlanNames, name: Name) -> Claim | None:
    if not name.is_distinct:
        return None
    if stance.is_defined_here(name):
        return _judge_new(names, name)
    if paths := [path for mention in name.files for path in files_of(mention) if path in names.context.repo.files]:
        return _judge_tied(names, name, paths)
    if name.files or (name.owner and name.owner[0].isupper()):
        return None  # a file that is not there is a claim of its own, and so is a type's member
    if stance.is_said_to_exist(name):
        return _judge_anywhere(names, name, "said")
    if stance.is_presumed(name):
        return _judge_anywhere(names, name, "presumed")
    if _keeps_existing_company(names, name):
        return _judge_anywhere(names, name, "implied")
    return None


def _judge_new(names: PlanNames, name: Name) -> Claim | None:
    """The plan adds the name to a file, which must not define it yet."""
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    if not phrase(r"\s*(?:<noun>\s*)?(?:$|[(（,，.。:：—–]|(?:to|in|on|that|which|with)\b)").match(name.right):
        return None  # "add `parse` tests"
    for path in _destinations(names, name):
        for found in names.symbols.defined_in(path, name.word):
            is_callable = name.arguments is not None or says("noun", name.left[-20:] + name.right[:20])
            alone = found.owner is None or found.owner == name.owner or _is_only_owner(names, path, found.owner)
            if is_callable and alone and not found.local and not stance.in_doubt(name):
                if name.sentence.done:
                    return verdict("confirmed", f"ticked off, and defined at {found.where}", path=path)
                evidence = f"already defined at {found.where}: {found.signature}"
                return verdict("warning", evidence, path=path, intent="create")
    return verdict("planned", "the plan adds it")


def _destinations(names: PlanNames, name: Name) -> list[str]:
    """The one file of this sentence, where that is what the name is added to."""
    mentions = [mention for mention in names.context.mentions_in(name.sentence) if mention.form != "lines"]
    if len(mentions) != 1 or mentions[0].status != "exists":
        return []
    before = lowered(name.sentence.prose[max(0, mentions[0].excerpt.at - 12) : mentions[0].excerpt.at])
    is_place = re.search(r"(?:^|\b(?:to|in) |[在到]\s?)`?$", before)
    return files_of(mentions[0]) if is_place else []


def _is_only_owner(names: PlanNames, path: str, owner: str) -> bool:
    """Whether one type has all the file's methods, so that a method added to the file is added to that type."""
    outline = names.symbols.outline(path) or ()
    return {it.owner for it in outline if it.kind == "function" and it.owner and not it.local} == {owner}


def _judge_tied(names: PlanNames, name: Name, paths: list[str]) -> Claim | None:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    for path in paths:
        if lines := lines_of(names.symbols.text(path), name.word):
            return verdict("confirmed", f"stands in {path}:{lines[0]}", path=path)
    if all(map(is_prose, paths)) or len(paths) < len(name.files):
        return None
    missing = f"not in {listed(paths)}"
    if not _is_placed_today(names, name, paths) or stance.in_doubt(name) or _has_variant(names, name, paths):
        return verdict("unverifiable", f"{missing}; the plan may mean to put it there")
    if names.home(name.word):
        return _judge_elsewhere(names, name, paths)
    if any(map(stance.is_defined_here, names.by_word[name.word])) or names.in_code(name.word):
        return verdict("planned", "the plan makes it")
    cited = any(mention.lines for mention in name.files) and not name.file_first
    if (
        names.may_make(name.word)
        and not (cited and not stance.is_made_in_clause(name))
        and not stance.is_said_to_exist(name)
    ):
        return verdict("unverifiable", f"{missing}; the plan may mean to make it")
    is_said = cited or stance.is_said_to_exist(name) or stance.is_presumed(name) or stance.in_survey(name.sentence)
    if not is_said and (not names.is_passing(name.word) or _is_new_ground(names, name)):
        return verdict("unverifiable", f"{missing}; the plan may mean to make it")
    is_sure = cited and all(map(language_of, paths)) and not names.may_make(name.word)
    return _absent(names, name, paths, f"{missing}, nor anywhere else in the code", is_sure=is_sure)


def _is_placed_today(names: PlanNames, name: Name, paths: list[str]) -> bool:
    """Whether "`name` in `file`" tells where it is. Far more often it tells where it is to go."""
    if stance.is_future(name) and not any(mention.lines for mention in name.files):
        return False
    if name.files[0].continues and name.files[0].continues.passage is not name.sentence:
        return False  # bare line numbers, and the file is only a guess
    if says("defined", name.tie + _after_file(name)):
        return not stance.is_made_in_clause(name)
    if name.file_first:
        return stance.is_said_to_exist(name) or stance.in_survey(name.sentence)
    if not phrase(r"(?:\s*<noun>|\s*(?:pattern|precedent|logic|check))?\s*(?:[(（—–@在于]|at |in |from )").match(
        name.tie
    ):
        return False
    if stance.governed(name, "place", gap=1) and not ("from" in name.tie and stance.governed(name, "take", gap=1)):
        return stance.is_said_to_exist(name) and "(" in name.tie
    if any(mention.lines for mention in name.files):
        return stance.is_presumed(name) or not stance.governed(name, "make")
    if "from" in name.tie and not stance.governed(name, "take", gap=1):
        return stance.is_said_to_exist(name)
    if name.left.endswith(("(", "（")) and not stance.may_be_made(name):
        return True  # an aside that points at the code
    if stance.is_said_to_exist(name) or stance.is_presumed(name) or stance.in_survey(name.sentence):
        return True
    return not stance.may_be_made(name) and not any(map(names.context.changes, paths))


def _after_file(name: Name) -> str:
    """ ", where it is defined" and the like."""
    to = name.files[-1].excerpt.to
    found = re.match(r"`?,? \(?where (?:it is|it's|they are|it) \w+", name.sentence.prose[to : to + 40])
    return found[0] if found else ""


def _judge_elsewhere(names: PlanNames, name: Name, paths: list[str]) -> Claim:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    homes = [it for it in names.symbols.definitions(name.word) if not it.local and not is_test(it.path)]
    is_own = all(it.kind != "variable" or it.owner is None for it in homes)
    around = names.context.mentions_in(name.sentence)
    is_meant = any(  # another citation in the sentence may be the one for this name
        it.path in files_of(mention)
        or (mention.form == "lines" and mention.lines[0][0] <= it.line <= mention.lines[0][1])
        for it in homes
        for mention in around
    )
    if not homes or len({it.path for it in homes}) > 2 or not is_own or is_meant or _may_move(names, name, paths):
        return verdict("unverifiable", f"not in {listed(paths)}, but in {names.home(name.word)}")
    return verdict("warning", f"not in {listed(paths)}; it is defined at {listed([it.where for it in homes])}")


def _may_move(names: PlanNames, name: Name, paths: list[str]) -> bool:
    """Whether the plan may be what brings the name to these files."""
    return any(map(names.context.changes, paths)) and any(map(stance.is_made_in_clause, names.by_word[name.word]))


def _judge_anywhere(names: PlanNames, name: Name, how: str) -> Claim | None:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    if home := names.near_home(name.word):
        return verdict("confirmed", f"stands in {home}", path=home)
    if names.may_make(name.word) and (how != "said" or names.in_code(name.word) or _is_made_elsewhere(names, name)):
        return None
    is_foreign = name.owner or says("foreign", last_clause(name.left) + first_clause(name.right))
    if (
        is_foreign
        or stance.in_doubt(name)
        or stance.is_future(name)
        or (how != "said" and not names.is_passing(name.word))
    ):
        return verdict("unverifiable", "not in the files that the plan names, and the wording leaves it open")
    if home := names.home(name.word):
        return verdict("confirmed", f"stands in {home}", path=home)
    if how != "said" and _is_new_ground(names, name):
        return verdict("unverifiable", "not in the code, like other names beside it")
    if _has_variant(names, name, names.near):
        return verdict("unverifiable", "the code has it only in another spelling")
    if document := names.document_with(name.word):
        return verdict("unverifiable", f"not in the code, but {document} speaks of it")
    is_sure = how == "said" and names.is_parsed and stance.governed(name, "existing") and not names.may_make(name.word)
    return _absent(names, name, names.near, "nowhere in the code, and the plan does not add it", is_sure=is_sure)


def _is_new_ground(names: PlanNames, name: Name) -> bool:
    """Whether the name shares its sentence with others that are not there, or its words with the plan's new files."""
    beside = (it for it in names.by_sentence[name.sentence] if it.is_distinct and it.word != name.word)
    return not all(names.home(it.word) for it in beside) or not names.new_words.isdisjoint(parts_of(name.word))


def _is_made_elsewhere(names: PlanNames, name: Name) -> bool:
    return any(other is not name and stance.may_be_made(other) for other in names.by_word[name.word])


def _keeps_existing_company(names: PlanNames, name: Name) -> bool:
    """Whether a name that the plan never explains is listed among names of its own kind that are all there."""
    if not names.is_passing(name.word) or names.near_home(name.word) or says("make", stance.label(name.sentence)):
        return False
    company = [other for other in name.group if other is not name]
    if not company and name.sentence.kind == "item" and name.sentence.text.startswith(f"`{name.excerpt.text}`"):
        company = [other for other in names.item_heads(name.sentence.lead) if other is not name]
    alike = [other for other in company if _style(other) == _style(name)]
    return (
        bool(alike)
        and not stance.may_be_made(name)
        and all(names.near_home(other.word) for other in company)
        and all(any(it.kind == "function" for it in names.near_definitions(other.word)) for other in alike[:2])
    )


def _style(name: Name) -> tuple[bool, ...]:
    return name.word[0].isupper(), name.word.isupper(), "_" in name.word, name.arguments is None


def _has_variant(names: PlanNames, name: Name, paths: list[str]) -> bool:
    """Whether a file or its name has the name in another case, as `max_size` for `MaxSize`, or behind a prefix."""
    variant = re.compile("[-_]?".join(parts_of(name.word)) + r"(?![a-z0-9_])")
    return any(variant.search(text.lower()) for path in paths for text in (path, names.symbols.text(path)))


def _absent(names: PlanNames, name: Name, paths: list[str], evidence: str, *, is_sure: bool) -> Claim:
    from rapidfuzz import fuzz, process

    words = {word for path in paths for word in WORD.findall(names.symbols.text(path))}
    nearest = process.extractOne(name.word, sorted(words), scorer=fuzz.ratio, score_cutoff=72)
    correction = name.excerpt.text.replace(name.word, nearest[0]) if nearest else None
    evidence += f"; the nearest name is {nearest[0]}" if nearest else ""
    return claim(
        "symbol", name.sentence, name.excerpt, "error" if is_sure else "warning", evidence, correction=correction
    )
