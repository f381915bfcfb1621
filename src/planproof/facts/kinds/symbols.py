"""Names that a plan takes to be there: absent, or in another file than it says."""

import re
from collections.abc import Iterator
from functools import partial

from planproof.facts.context import Context, claim, listed
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import says
from planproof.facts.names.plan import WORD, files_of, parts_of
from planproof.facts.wording import first_clause, last_clause
from planproof.repo.roles import is_prose, is_test
from planproof.repo.search import lines_of
from planproof.repo.symbols import Definition, language_of


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if name.is_distinct and (found := _judge(names, name)):
            yield found


def _judge(names: PlanNames, name: Name) -> Claim | None:
    paths = [path for mention in name.files for path in files_of(mention) if path in names.context.repo.files]
    if stance.is_defined_here(name):
        return None
    if paths:
        return _judge_tied(names, name, paths)
    if name.files or (name.owner and name.owner[0].isupper()):
        return None  # a file that is not there is a claim of its own, and so is a type's member
    if stance.is_said_to_exist(name):
        return _judge_said(names, name)
    if stance.is_presumed(name) or _is_taken_for_granted(names, name):
        return _judge_presumed(names, name)
    return None


def _judge_tied(names: PlanNames, name: Name, paths: list[str]) -> Claim | None:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    if home := _defined_only_elsewhere(names, name, paths):
        return verdict("warning", f"only used in {listed(paths)}; it is defined at {home.where}")
    for path in paths:
        if lines := lines_of(names.symbols.text(path), name.word):
            return verdict("confirmed", f"stands in {path}:{lines[0]}", path=path)
    if all(map(is_prose, paths)) or len(paths) < len(name.files):
        return None
    missing = f"not in {listed(paths)}"
    is_placed = _is_placed_today(name) and not stance.in_doubt(name)
    is_respelt = not says("defined", name.tie) and _has_variant(names, name, paths)
    if not (is_placed or _is_misplaced(names, name)) or is_respelt:
        return verdict("unverifiable", f"{missing}; the plan may mean to put it there")
    if names.is_taken_away(name.word):
        return verdict("unverifiable", f"{missing}; a step that is ticked off may have removed it")
    if names.in_code(name.word) and not names.home(name.word):
        return verdict("planned", "the plan's own code has it")
    if names.home(name.word):
        return _judge_elsewhere(names, name, paths)
    if any(map(stance.is_defined_here, names.by_word[name.word])):
        return verdict("planned", "the plan adds it")
    if name.is_cited or stance.is_said_to_exist(name):
        is_open = any(map(stance.is_made_in_clause, names.by_word[name.word]))
    elif stance.is_presumed(name) or stance.in_survey(name.sentence) or says("defined", name.tie):
        is_open = names.may_make(name.word) and not (stance.is_presumed(name) and names.is_passing(name.word))
    else:
        is_open = names.may_make(name.word) or not names.is_passing(name.word) or _is_new_ground(names, name)
    if is_open or stance.is_indefinite(name):
        return verdict("unverifiable", f"{missing}; the plan may mean to make it")
    is_sure = name.is_cited and all(map(language_of, paths)) and names.is_passing(name.word)
    may_be_a_lint = name.word.islower() and name.arguments is None  # such are cited by file and line too
    is_sure = is_sure and not (may_be_a_lint and _nearest(names, name, paths) is None)
    is_sure = is_sure and (stance.in_survey(name.sentence) or not says("make", name.left + name.right))
    return _absent(names, name, paths, f"{missing}, nor anywhere else in the code", is_sure=is_sure)


def _defined_only_elsewhere(names: PlanNames, name: Name, paths: list[str]) -> Definition | None:
    """Where the name is defined, if the plan says that files define it which only use it."""
    if not says("declared", name.tie + _after_file(name)) or stance.is_future(name) or names.is_in_flux(name.word):
        return None
    is_used = any(names.symbols.holds(path, name.word) for path in paths)
    if not is_used or any(not language_of(path) or names.symbols.defined_in(path, name.word) for path in paths):
        return None
    homes = [it for it in names.symbols.definitions(name.word) if it.owner is None and not it.local]
    return homes[0] if len(homes) == 1 else None


def _is_placed_today(name: Name) -> bool:
    """Whether "`name` in `file`" tells where it is. Far more often it tells where it is to go."""
    mention = name.files[0]
    if mention.continues and mention.continues.passage is not name.sentence:
        return False  # bare line numbers, and the file is only a guess
    if stance.is_future(name) and not mention.lines:
        return False
    if says("defined", name.tie + _after_file(name)):
        return not stance.is_made_in_clause(name)
    if name.file_first:
        is_owned = bool(re.search(r"'s|的|exports|defines|has", name.tie))
        is_said = stance.is_said_to_exist(name) or stance.is_presumed(name) or stance.in_survey(name.sentence)
        return is_said or (is_owned and not stance.may_be_made(name))
    if not stance.is_located(name):
        return False
    if "from" in name.tie or "out of" in name.tie:
        return stance.governed(name, "take", gap=1) or stance.is_said_to_exist(name) or stance.is_presumed(name)
    if stance.governed(name, "place", gap=2) or stance.is_made_in_clause(name):
        return "(" in name.tie and (stance.is_said_to_exist(name) or stance.governed(name, "take"))
    if mention.lines or stance.is_said_to_exist(name) or stance.is_presumed(name) or stance.in_survey(name.sentence):
        return True
    return not stance.may_be_made(name) and not says("place", re.split(r"[(（,，;]", name.left)[-1])


def _is_misplaced(names: PlanNames, name: Name) -> bool:
    """Whether a name that is defined elsewhere is put down to this file, with no word of bringing it there."""
    mention = name.files[0]
    if (mention.continues and mention.continues.passage is not name.sentence) or stance.is_guess(name):
        return False
    if name.file_first and not re.search(r"'s|的|exports|defines|has", name.tie):
        return False
    if not name.file_first and not stance.is_located(name):
        return False
    is_source = "from" in name.tie and not stance.governed(name, "place", gap=2)
    near = re.split(r"[(（,，;；]", name.left)[-1]
    is_brought = any(says(table, near) for table in ("place", "make", "future")) or stance.is_future(name)
    return (is_source or not is_brought) and not names.is_in_flux(name.word) and bool(names.home(name.word))


def _after_file(name: Name) -> str:
    """What follows the file in ", where it is defined"."""
    to = name.files[-1].excerpt.to
    found = re.match(r"`?,? \(?where (?:it is|it's|they are|it) \w+", name.sentence.prose[to : to + 40])
    return found[0] if found else ""


def _judge_elsewhere(names: PlanNames, name: Name, paths: list[str]) -> Claim:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    homes = [it for it in names.definitions(name) if not it.local and not is_test(it.path)]
    homes = [it for it in homes if it.kind != "variable" or it.owner is None]
    is_meant = any(  # another citation in the sentence may be the one for this name
        it.path in files_of(mention)
        or (mention.form == "lines" and mention.lines[0][0] <= it.line <= mention.lines[0][1])
        for it in homes
        for mention in names.context.mentions_in(name.sentence)
    )
    may_move = any(map(names.context.changes, paths)) and any(map(stance.is_made_in_clause, names.by_word[name.word]))
    if not homes or len({it.path for it in homes}) > 2 or is_meant or may_move or all(map(is_test, paths)):
        return verdict("unverifiable", f"not in {listed(paths)}, but in {names.home(name.word)}")
    return verdict("warning", f"not in {listed(paths)}; it is defined at {listed([it.where for it in homes])}")


def _judge_said(names: PlanNames, name: Name) -> Claim | None:
    """The plan says in so many words that the name is there."""
    if not names.near_home(name.word):
        others = (other for other in names.by_word[name.word] if other is not name)
        if any(map(stance.is_made_in_clause, others)) or stance.is_made_in_clause(name) or names.defines(name.word):
            return None
    is_sure = names.is_parsed and stance.governed(name, "existing") and names.is_passing(name.word)
    is_sure = is_sure and not any(it.status == "missing" for it in names.context.mentions_in(name.sentence))
    return _look_up(names, name, is_sure=is_sure)


def _judge_presumed(names: PlanNames, name: Name) -> Claim | None:
    """Only a verb, or the plan's silence, says that the name is there."""
    if not names.near_home(name.word):
        if stance.governed(name, "take"):
            is_open = names.defines(name.word) or any(map(stance.is_made_in_clause, names.by_word[name.word]))
        else:
            is_open = stance.is_made_in_clause(name) or not names.is_passing(name.word) or _is_new_ground(names, name)
        may_be_foreign = name.word[0].isupper() and name.arguments is None and not names.has_kin(name.word)
        if is_open or may_be_foreign:
            return None
    return _look_up(names, name, is_sure=False)


def _look_up(names: PlanNames, name: Name, *, is_sure: bool) -> Claim:
    verdict = partial(claim, "symbol", name.sentence, name.excerpt)
    if home := names.near_home(name.word):
        return verdict("confirmed", f"stands in {home}", path=home)
    is_foreign = says("foreign", last_clause(name.left) + first_clause(name.right))
    is_foreign = is_foreign or bool(name.owner and not names.is_own_module(name.owner))
    if is_foreign or stance.in_doubt(name) or stance.is_future(name) or names.is_taken_away(name.word):
        return verdict("unverifiable", "not in the files that the plan names, and the wording leaves it open")
    if home := names.home(name.word):
        return verdict("confirmed", f"stands in {home}", path=home)
    if file := names.file_called(name.word):
        return verdict("confirmed", f"it is the name of {file}", path=file)
    if not names.near:
        return verdict("unverifiable", "not in the code, but then the plan names no file that is")
    if _has_variant(names, name, names.near):
        return verdict("unverifiable", "the code has it only in another spelling")
    if document := names.document_with(name.word):
        return verdict("unverifiable", f"not in the code, but {document} speaks of it")
    return _absent(names, name, names.near, "nowhere in the code, and the plan does not add it", is_sure=is_sure)


def _is_taken_for_granted(names: PlanNames, name: Name) -> bool:
    """Whether a name that the plan never explains stands where only one that is there would make sense."""
    if not names.is_passing(name.word) or names.near_home(name.word) or stance.is_indefinite(name):
        return False
    if stance.is_made_in_clause(name) or (stance.may_be_made(name) and not stance.is_of_the_present(name)):
        return False
    is_callable = name.arguments is not None or (name.word[0].islower() and "_" not in name.word)
    if stance.is_definite(name) or (is_callable and stance.is_of_the_present(name)):
        return True
    if is_callable and (stance.in_survey(name.sentence) or stance.governed(name, "rely")):
        return names.has_kin(name.word)
    company = [other for other in name.group if other is not name]
    if not company and name.sentence.kind == "item" and name.excerpt.at == 1 and not name.right.strip():
        company = [other for other in names.item_heads(name.sentence.lead) if other is not name]
    elif says("make", stance.label(name.sentence)):
        return False
    alike = [other for other in company if _style(other) == _style(name)]
    return (
        bool(alike)
        and all(names.near_home(other.word) for other in company)
        and all(any(it.kind == "function" for it in names.near_definitions(other.word)) for other in alike[:2])
    )


def _style(name: Name) -> tuple[bool, ...]:
    return name.word[0].isupper(), name.word.isupper(), name.word.islower(), name.arguments is None


def _is_new_ground(names: PlanNames, name: Name) -> bool:
    """Whether the name shares its sentence with others that are unexplained, or its words with the plan's new files."""
    beside = (it for it in names.by_sentence[name.sentence] if it.is_distinct and it.word != name.word)
    unexplained = (it for it in beside if not names.may_make(it.word) and not names.home(it.word))
    return not names.new_words.isdisjoint(parts_of(name.word)) or any(unexplained)


def _has_variant(names: PlanNames, name: Name, paths: list[str]) -> bool:
    """Whether a file or its name has the name in another case, as `max_size` for `MaxSize`, or behind a prefix."""
    variant = re.compile("[-_]?".join(parts_of(name.word)) + r"(?![a-z0-9_])")
    return any(variant.search(text.lower()) for path in paths for text in (path, names.symbols.text(path)))


def _nearest(names: PlanNames, name: Name, paths: list[str]) -> str | None:
    from rapidfuzz import fuzz, process

    words = {word for path in paths for word in WORD.findall(names.symbols.text(path))}
    nearest = process.extractOne(name.word, sorted(words), scorer=fuzz.ratio, score_cutoff=72)
    return nearest[0] if nearest else None


def _absent(names: PlanNames, name: Name, paths: list[str], evidence: str, *, is_sure: bool) -> Claim:
    nearest = _nearest(names, name, paths)
    correction = name.excerpt.text.replace(name.word, nearest) if nearest else None
    evidence += f"; the nearest name is {nearest}" if nearest else ""
    if is_sure and not name.sentence.done:
        return claim("symbol", name.sentence, name.excerpt, "error", evidence, correction=correction)
    return claim("symbol", name.sentence, name.excerpt, "warning", evidence, correction=correction)
