"""A function written out with parameters that it does not have."""

import re
from collections.abc import Iterator

from planproof.facts.context import Context, claim
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import says
from planproof.facts.names.plan import files_of
from planproof.facts.wording import first_clause, last_clause
from planproof.repo.patterns import lazy_pattern
from planproof.repo.search import places_of
from planproof.repo.symbols import Definition, language_of
from planproof.repo.symbols.model import Parameter
from planproof.repo.symbols.parameters import read_parameters, split_list

# A name, with or without a type. A literal, an expression or an ellipsis marks a sketch of a call.
_PARAMETER = lazy_pattern(r"[&*$?]?[A-Za-z_][\w<>\[\]*&]*\??(?::? [\w*&$?\[\]<>.,|: ]+)?")
_SELECTOR = lazy_pattern(r"(?:\w+:)+")  # Swift's `move(from:to:)`
_ARGUMENTS = lazy_pattern(r"\(((?:[^()]|\([^()]{0,400}\)){0,600}+)\)")
_MOST_CALLS = 20
_LITERALS = frozenset({"true", "false", "null", "nil", "none", "undefined"})


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if _is_written_out(name) and _is_of_today(names, name) and (found := _judge(names, name)):
            yield found


def _is_written_out(name: Name) -> bool:
    items = _items(name)
    is_plain = all(_PARAMETER.fullmatch(item) and ".." not in item and item.lower() not in _LITERALS for item in items)
    return bool(items) and is_plain and (len(name.word) > 5 or bool(name.owner) or stance.is_said_to_exist(name))


def _items(name: Name) -> list[str]:
    text = name.arguments or ""
    return text.split(":")[:-1] if _SELECTOR.fullmatch(text) else split_list(text)


def _counts_in_code(names: PlanNames, name: Name) -> set[int]:
    """How many arguments the plan's own code gives the function."""
    calls = (
        _ARGUMENTS.match(block, at + len(name.word))
        for block in names.blocks_with(name.word)
        for at in places_of(block, name.word)[:_MOST_CALLS]
    )
    return {len(read_parameters(call[1])) for call in calls if call}


def _is_of_today(names: PlanNames, name: Name) -> bool:
    """Whether nothing suggests that these are the parameters which the plan gives the function."""
    if stance.is_made_in_clause(name) or names.is_ticked(name.word) or stance.is_guess(name):
        return False
    if _is_said(names, name) or (stance.is_presumed(name) and not stance.governed(name, "change")):
        return True
    clause = last_clause(name.left).removesuffix("after ") + first_clause(name.right)[:40]
    if says("change", clause) or stance.is_future(name) or "signature" in clause or "签名" in clause:
        return False
    if names.defines(name.word) or any(map(stance.is_made_in_clause, names.by_word[name.word])):
        return False
    counts = _counts_in_code(names, name)
    return max(counts) < len(_items(name)) if counts else not names.in_code(name.word)


def _is_said(names: PlanNames, name: Name) -> bool:
    if stance.is_said_to_exist(name) or stance.is_landmark(name) or stance.is_kept(name) or _in_before_column(name):
        return True
    if stance.is_of_the_present(name) and not names.is_in_flux(name.word):
        return True
    cited = (path for mention in stance.cited_beside(names.context, name) for path in files_of(mention))
    is_altered = says("change", name.left + name.right) or says("make", name.left + name.right)
    is_described = stance.in_survey(name.sentence) or not (is_altered or names.in_code(name.word))
    return is_described and any(names.symbols.may_define(path, name.word) for path in cited)


def _in_before_column(name: Name) -> bool:
    sentence = name.sentence
    if sentence.kind != "cell" or not sentence.lead or not sentence.row or sentence is not sentence.row[0]:
        return False
    return says("survey", sentence.lead.prose.lower())


def _judge(names: PlanNames, name: Name) -> Claim | None:
    def functions(found: list[Definition]) -> list[Definition]:
        return [it for it in found if it.parameters is not None]

    if not names.near_definitions(name.word) and not _is_worth_a_search(names, name):
        return None
    found = functions(names.definitions(name))
    if found and not name.files and not any(_fits(names, name, it) for it in found):
        namesakes = functions(names.symbols.definitions(name.word))  # it may be overloaded, or another be meant
        found += [it for it in namesakes if found[0].owner != name.owner or it.owner == name.owner or not name.owner]
    if not found:
        return None
    if fitting := next((it for it in found if _fits(names, name, it)), None):
        return claim(
            "symbol",
            name.sentence,
            name.excerpt,
            "confirmed",
            f"{fitting.where}: {fitting.signature}",
            path=fitting.path,
        )
    real = found[0]
    evidence = f"its parameters differ; {real.where} has {real.signature}"
    is_elsewhere = any(it.status in ("planned", "missing") for it in name.files)
    if is_elsewhere or (name.owner and name.owner.lower() not in (real.owner or real.path).lower() and not name.files):
        return claim("symbol", name.sentence, name.excerpt, "unverifiable", evidence)
    written = ", ".join(
        it.text if " " in (name.arguments or "").split(",")[0] else it.name or it.text for it in real.parameters or ()
    )
    correction = name.excerpt.text.replace(f"({name.arguments})", f"({written})")
    return claim("symbol", name.sentence, name.excerpt, "warning", evidence, correction=correction)


def _is_worth_a_search(names: PlanNames, name: Name) -> bool:
    """A function that the plan's files do not define is mostly a library's or the plan's own."""
    if name.owner and name.owner[0].islower() and not names.is_own_module(name.owner):
        return False
    if name.files or stance.is_said_to_exist(name) or stance.is_presumed(name):
        return True
    is_declared = all(" " in item for item in _items(name))
    return (is_declared and names.is_passing(name.word)) or _is_said(names, name)


def _fits(names: PlanNames, name: Name, function: Definition) -> bool:
    """Plans rename arguments, leave some out and add the one they need, so only a list that is none of these fails."""
    language = language_of(function.path)
    written = read_parameters(", ".join(_items(name)), name_first=not language or language.name_first)
    real = function.parameters or ()
    known = " ".join(it.text for it in real).lower().replace("_", "")
    strangers = [
        it for it in written if not any(_is_known(word, known) for word in re.findall(r"\w+", it.name or it.text))
    ]
    if any(it.name is None for it in real):
        return True
    if not strangers:
        order, given = [it.name for it in real], [it.name for it in written]
        if len(written) < sum(not it.optional for it in real) and stance.governed(name, "existing"):
            return False
        return given == order or sorted(map(str, given)) != sorted(map(str, order))
    required = sum(not it.optional for it in real)
    if required <= len(written) and (len(written) <= len(real) or any(it.variadic for it in real)):
        is_declared = all(" " in it.text for it in written)
        return not (is_declared and (len(strangers) == len(written) > 1 or _is_said(names, name)))
    if len(written) > len(real):
        return len(written) - len(strangers) >= len(real) and _may_extend(names, name, strangers)
    return len(written) < 2 and not _is_said(names, name)


def _may_extend(names: PlanNames, name: Name, added: list[Parameter]) -> bool:
    """Whether the plan may be adding these parameters. One that it adds, it speaks of again."""
    return not _is_said(names, name) and not all(names.is_passing(it.name or it.text) for it in added)


def _is_known(word: str, known: str) -> bool:
    return len(word) > 1 and word.lower().replace("_", "") in known
