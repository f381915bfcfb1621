"""What a plan says is not there: no such name, nothing that calls it, no test for it."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from planproof.facts.context import Context, claim, listed
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.facts.names.plan import files_of
from planproof.facts.text import Sentence
from planproof.facts.wording import first_clause, hedged, last_clause
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_test, is_vendored
from planproof.repo.symbols.members import membership, types_named
from planproof.repo.symbols.uses import Use, uses_in, uses_of

_DENIAL = lazy_pattern(
    r"\b(?:no\w*|never|only|sole|un(?:used|tested|referenced)|dead|lacks|zero)\b|n['’]t|[没无未不只仅缺唯死]"
)
_MAY_BE_UNTESTED = lazy_pattern("no |untested|测")
# Between a name and what is said of it: a noun, its file in brackets, or a clause that ends in "it" or "which".
_SUBJECT = (
    r"\s*(?:<noun>\s*)?(?:[(（]`_+`[)）]\s*)?"
    r"(?:.*?(?:[(,;—] ?|\b(?:and|but|since|because|note) )(?:it|which|(?:that|this) <noun>) |[^`;]*? and |[,，(（]\s*)?"
    r"(?:<now>\s*|<adverb>\s*)*"
)
# Good news and what must hold afterwards are not claims about today.
_AFTERWARDS = lazy_pattern(
    r"\b(?:verify|confirm|ensure|assert|check|expect\w*|until|after|so that|longer)\b|确[认保]|验证"
)
# Every cue of a table holds one of these. Looking for them first spares most plans the cost of compiling the table.
_KEYS = {
    "there_is_no": "there|no existing|no such|没有|不存在",
    "does_not_exist": "t exist|t yet|t currently|t defined|不存在|未定义",
    "lacks": "s no|have no|lacks|does|do not|don|没有|缺少|未定义",
    "does_not_use": "does|never|调用|使用|引用",
    "nothing_uses": "nothing|nobody|no one|no other|no production|no code|no call|no module|no file|no use|没有",
    "unused": "unused|dead|unreferenced|never|anywhere|caller|call site|users|调用|使用|引用|死代码",
    "only_used": "only|sole|只|仅|唯一",
    "only_user": "only|sole",
    "untested": "test|spec|coverage|测",
    "no_tests_for": "test|spec|coverage",
}


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for sentence, in_sentence in names.by_sentence.items():
        if in_sentence and not sentence.done and _DENIAL.search(lowered(in_sentence[0].sentence.prose)):
            for name in in_sentence:
                if (name.is_distinct or len(in_sentence) > 1) and (found := _judge(names, name)):
                    yield found
    yield from _untested_files(context)
    yield from filter(None, (_of_the_last_name(names, it) for it in context.sentences if it.previous and not it.done))


def _of_the_last_name(names: PlanNames, sentence: Sentence) -> Claim | None:
    """As in "It has no callers", after a sentence about just one name."""
    before = names.by_sentence.get(sentence.previous, ()) if sentence.previous and not sentence.code_spans else ()
    subjects = {name.word: name for name in before if name.is_distinct}
    if len(subjects) != 1 or not _DENIAL.search(words := lowered(sentence.prose)):
        return None
    [name] = subjects.values()
    subject = r"(?:it|(?:the|th(?:at|is)) (?:<noun>|[a-z]+er)) (?:<now> |<adverb> )*"
    found = Phrase(rf"(?:{subject}(?:(?P<unused><unused>)|<untested>)|<no_tests_for> it)").match(words)
    if not found or not _is_plain(_without_tests(words[found.end() :])):
        return None
    against = _is_used(names, name, others="other" in found[0]) if found["unused"] else _is_tested(names, name)
    return claim("negative", sentence, sentence.excerpt(0, found.end()), "warning", against) if against else None


def _untested_files(context: Context) -> Iterator[Claim]:
    """As in "`file` has no tests", where a test file is named after it."""
    for mention in context.mentions:
        sentence, to = mention.passage, mention.excerpt.to
        if mention.status != "exists" or not mention.path or sentence.done or not isinstance(sentence, Sentence):
            continue
        right = lowered(sentence.prose[to : to + 80])
        if not _MAY_BE_UNTESTED.search(right[:24]) or is_test(mention.path):
            continue
        found = Phrase(r"`?\s*[(（,]?\s*(?:which )?(?:<now>\s*|<adverb>\s*)*<untested>(?: file)?").match(right)
        if found and _is_plain(right[found.end() :]) and (tests := _tests_named_after(context, mention.path)):
            yield claim(
                "negative",
                sentence,
                sentence.excerpt(mention.excerpt.at, to + found.end()),
                "warning",
                f"it has {tests[0]}",
            )


def _tests_named_after(context: Context, path: str) -> list[str]:
    folder, _, base = path.rpartition("/")
    stem, _, suffix = base.rpartition(".")
    forms = {
        f"{it}.{suffix}"
        for it in (
            f"test_{stem}",
            f"{stem}_test",
            f"{stem}.test",
            f"{stem}.spec",
            f"{stem}_spec",
            f"{stem}Test",
            f"{stem}Tests",
        )
    }
    tests = sorted(it for it in context.repo.files if it.rpartition("/")[2] in forms)
    is_only_one = sum(it.rpartition("/")[2] == base for it in context.repo.files) == 1
    return [it for it in tests if is_only_one or it.rpartition("/")[0] == folder]


def _judge(names: PlanNames, name: Name) -> Claim | None:
    judge = _denial(names, name)
    if judge is None or hedged(name.sentence, name.excerpt) or says("future", last_clause(name.left)):
        return None
    is_criterion = name.sentence.has_box and name.excerpt.at < 60 and not says("now", lowered(name.sentence.prose))
    is_criterion = is_criterion and name.sentence.previous is None and name.sentence.text.startswith("`")
    if is_criterion or _AFTERWARDS.search(last_clause(name.left) + stance.label(name.sentence)):
        return None
    against = judge()
    verdict = partial(claim, "negative", name.sentence, name.excerpt)
    if against is None:
        return verdict("unverifiable", "the code does not settle this denial") if name.is_distinct else None
    return verdict("warning", against) if against else verdict("confirmed", "nothing in the code says otherwise")


def _denial(names: PlanNames, name: Name) -> Callable[[], str | None] | None:
    """The look-up that settles what is denied of the name. It gives the evidence against, or None if it cannot tell."""

    def follows(table: str) -> re.Match[str] | None:
        if not _may_say(table, name.left[-50:]):
            return None
        return Phrase(rf"<{table}>\s*(?:<article>\s*|any )?$").search(name.left[-70:])

    def precedes(table: str) -> str | None:
        """What comes after the cue, where the name is its subject."""
        found = Phrase(f"<{table}>").search(name.right) if _may_say(table, name.right) else None
        return name.right[found.end() :] if found and Phrase(_SUBJECT).fullmatch(name.right[: found.start()]) else None

    is_subject = not stance.follows_preposition(name) or name.right.startswith(", which ")
    if (found := follows("lacks") or follows("does_not_use")) and _ends_here(name):
        return partial(_is_in_subject, names, name, len(found[0]), bool(follows("lacks")))
    if not name.is_distinct and not name.owner:
        return None  # a plain word, which only a subject makes a name
    if (follows("there_is_no") and _ends_here(name)) or (is_subject and _is_plain(precedes("does_not_exist"))):
        return partial(_is_defined, names, name)
    if follows("nothing_uses") and _ends_here(name):
        return partial(_is_used, names, name, others=bool(re.search("else|other|其他", name.left[-40:])))
    if found := follows("only_user"):
        return partial(_is_used_beside, names, name, len(found[0]))
    if is_subject and _is_plain(_without_tests(precedes("unused"))):
        return partial(_is_used, names, name, others=bool(re.search("other|其他", name.right[:40])))
    if is_subject and (rest := precedes("only_used")) is not None:
        return partial(_is_used_elsewhere, names, name, rest)
    if (is_subject and _is_plain(precedes("untested"))) or (follows("no_tests_for") and _ends_here(name)):
        return partial(_is_tested, names, name)
    return None


def _may_say(table: str, prose: str) -> bool:
    return any(key in prose for key in _KEYS[table].split("|"))


def _ends_here(name: Name) -> bool:
    """Whether nothing narrows what is denied, as "in the CLI" would."""
    ending = (
        r"\s*(?:<noun>\s*)?(?:<now>|yet|anywhere|in the (?:code|repo)\w*)?\s*(?:$|[.,;:)—–。，；]|(?:and|so|but)\b)"
    )
    return bool(Phrase(ending).match(name.right))


def _without_tests(rest: str | None) -> str | None:
    """Tests never count as callers, so "outside its tests" takes nothing back."""
    return rest and Phrase(r"^\s*<qualifier> (?:of |for |in )?(?:its own )?<tests>").remove(rest)


def _is_plain(rest: str | None) -> bool:
    """Whether a denial stands unqualified, unlike "has no tests for timeouts"."""
    if rest is None:
        return False
    words = re.split(r"[,.()，（）]", first_clause(rest))[0]
    return not says("qualifier", words) and not says("preposition", words) and "`" not in words


def _is_defined(names: PlanNames, name: Name) -> str | None:
    found = [it for it in names.definitions(name) if not it.local and not is_test(it.path) and not is_vendored(it.path)]
    if not found:
        return None if names.home(name.word) else ""
    is_scoped = says("preposition", last_clause(name.left)) or names.context.mentions_in(name.sentence)
    own = [it for it in found if it.owner == name.owner and (it.kind != "variable" or it.name.isupper())]
    return f"it is defined at {own[0].where}: {own[0].signature}" if own and not is_scoped else None


def _is_in_subject(names: PlanNames, name: Name, cue_length: int, must_define: bool) -> str | None:
    """ "`Owner` has no `name`" and "`file` does not call `name`"."""
    cue_at = name.group[0].excerpt.at - 1 - cue_length

    def is_subject(to: int) -> bool:
        between = lowered(name.sentence.prose[to:cue_at])
        return to <= cue_at and bool(
            Phrase(r"`?\s*(?:<noun>\s*)?(?:<now>\s*|<adverb>\s*|[中里]\s*)*").fullmatch(between)
        )

    for mention in names.context.mentions_in(name.sentence):
        if is_subject(mention.excerpt.to) and mention.status == "exists" and mention.path and not mention.lines:
            if not must_define:
                uses = uses_in(names.symbols, mention.path, name.word)
                return f"{uses[0].where} has {uses[0].text}" if uses else ""
            found = names.symbols.defined_in(mention.path, name.word)
            return f"it is defined at {found[0].where}" if found else ""
    for other in names.by_sentence[name.sentence]:
        if not must_define and is_subject(other.excerpt.to):
            return _is_used_by(names, name, other)
        if is_subject(other.excerpt.to) and other.word[0].isupper():
            types = types_named(names.symbols, other.word, names.near)
            if len(types) == 1:
                found = names.symbols.definitions(f"{other.word}.{name.word}", [types[0].path])
                if found:
                    return f"{other.word} has it, at {found[0].where}"
                return "" if membership(names.symbols, types[0], name.word) == (None, True) else None
    return None


def _is_used_by(names: PlanNames, name: Name, subject: Name) -> str | None:
    """Whether the name stands in the body of a type or a function."""
    bodies = [it for it in names.definitions(subject) if it.kind != "variable" and not is_test(it.path)]
    if len({it.path for it in bodies}) != 1:
        return None
    for use in uses_in(names.symbols, bodies[0].path, name.word):
        if any(it.line <= use.line <= it.end_line for it in bodies):
            return f"{use.where} has {use.text}"
    return ""


def _uses(names: PlanNames, name: Name) -> list[Use] | None:
    """The uses of a name that is defined once, so that no namesake's uses are taken for its own."""
    found = [it for it in names.symbols.definitions(name.word) if not is_test(it.path)]
    found = [it for it in found if it.kind == "type"] or found  # its constructors bear its name too
    if not found or len({it.owner for it in found}) > 2 or len({it.path for it in found if not it.owner}) > 1:
        return None
    if found[0].kind == "variable" and found[0].owner:
        return None  # a field that is written and never read is rightly called unused
    return uses_of(names.symbols, found[0])


def _named_files(names: PlanNames, name: Name) -> set[str]:
    """The files that the passage around the name speaks of."""
    passages, sentence = [name.sentence, *stance.leads(name.sentence)], name.sentence.previous
    while sentence and len(passages) < 12:
        passages.append(sentence)
        sentence = sentence.previous
    return {path for it in passages for mention in names.context.mentions_in(it) for path in files_of(mention)}


def _is_used(names: PlanNames, name: Name, *, others: bool) -> str | None:
    uses = _uses(names, name)
    if uses is None:
        return None
    uses = [use for use in uses if not is_test(use.path)]
    if others:
        known = _named_files(names, name) | {it.path for it in names.symbols.definitions(name.word)}
        if len({use.path for use in uses}) < 2:
            return ""
        uses = [use for use in uses if use.path not in known]
    return f"it is used at {listed([use.where for use in uses])}" if uses else ""


def _is_used_elsewhere(names: PlanNames, name: Name, rest: str) -> str | None:
    """ "only called from tests", "only used in `file`" and "its only caller is `function`"."""
    uses = _uses(names, name)
    if uses is None:
        return None
    uses = [use for use in uses if not is_test(use.path)]
    if not Phrase(r"\s*<tests>").match(rest):
        at = name.group[-1].excerpt.to + 1 + len(name.right) - len(rest)
        to = at + len(first_clause(rest))
        return _used_outside(names, name, uses, at, to) if Phrase(r"\s*(?:the )?`").match(rest) else None
    return f"it is also used at {listed([use.where for use in uses])}" if uses else ""


def _is_used_beside(names: PlanNames, name: Name, cue_length: int) -> str | None:
    """ "`file` is the only caller of `name`"."""
    uses, to = _uses(names, name), name.excerpt.at - cue_length
    return None if uses is None else _used_outside(names, name, uses, to - len(last_clause(name.left)), to)


def _used_outside(names: PlanNames, name: Name, uses: list[Use], at: int, to: int) -> str | None:
    """The uses outside the files and functions that a stretch of the sentence names."""
    mentions = (it for it in names.context.mentions_in(name.sentence) if at <= it.excerpt.at < to)
    callers = (it for it in names.by_sentence[name.sentence] if at <= it.excerpt.at < to)
    files = {path for it in mentions for path in files_of(it)}
    files |= {found.path for it in callers for found in names.definitions(it)}
    if not files or len(name.group) > 1:
        return None
    outside = (it for it in uses if it.path not in files and not is_test(it.path))
    others = [it.where for it in outside if not names.symbols.defined_in(it.path, name.word)]
    return f"it is also used at {listed(others)}" if others else ""


def _is_tested(names: PlanNames, name: Name) -> str | None:
    uses = _uses(names, name)
    if uses is None:
        return None
    is_called = re.compile(rf"{re.escape(name.word)}\s*[(.:{{]|[<.]{re.escape(name.word)}\b|describe").search
    calls = [use.where for use in uses if is_test(use.path) and is_called(use.text)]
    return f"tests call it at {listed(calls)}" if calls else ""
