"""Finds the code that a plan quotes as current, and the files that it may be from."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.facts.context import Context
from planproof.facts.names import stance
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.facts.names.plan import files_of, names_of
from planproof.facts.text import Excerpt, Fence, Passage, Sentence, Step
from planproof.facts.wording import last_clause
from planproof.repo.patterns import lazy_pattern

_NOT_SOURCE = frozenset({"text", "txt", "console", "output", "mermaid", "log", "plaintext"})
_COMMENT = lazy_pattern(r"(?://+|#+|--|/\*+|<!--|\*)\s*(.*)")
_IS_CODE = lazy_pattern(r"\w\(.+\)|[\w)\]]\s?[=!<>:+]={0,2}(?<!:)\s?[\w\"'\[({!]|\w \S*[\"'$]|^\".* .*\"$|\w: [\"']")
_OLD_CODE = lazy_pattern(r"(?://|#|--) ?(?:[Bb]efore|BEFORE|[Oo]ld|OLD|[Cc]urrent|[修改现当原])")
_SHOWS = lazy_pattern(r"`(?: (?:now|just|only|simply|also))? (?!is |as |vs |plus )[a-z]+s(?: it)?(?: as| with| on)? $")
_IS = lazy_pattern(r"\b(?:is|are)(?: [a-z]+ (?:by|with|as|in))? $|\b(?:reads|does|calls|uses|runs|returns) $|[是为] ?$")
_ASIDE = lazy_pattern(r"[(（]$| with $")
_THEN_PLACE = lazy_pattern(r"`(?: [a-z]+)?(?: at| in| on| ?[(（在]) ?`?")
_THEN_CODE = lazy_pattern(r"`?\)?(?: [a-z]+s| ?[(（]|,? (?:which|where it) [a-z]+s| ?[的是为]) ?`")
_NOT_TODAY = ("make", "change", "future", "place", "example")
_MOST_FILES = 12


class Quote(NamedTuple):
    passage: Passage
    lines: list[Excerpt]
    paths: list[str]
    is_block: bool


def find_quotes(context: Context) -> Iterator[Quote]:
    by_step: dict[Step, dict[str, None]] = {}
    for mention in context.mentions:
        by_step.setdefault(mention.passage.step, {}).update(dict.fromkeys(files_of(mention)))

    def sources(passage: Passage) -> list[str]:
        """The files named nearest to the passage, and then the others of its step."""
        around = [passage, *stance.leads(passage)]
        mentions = [mention for it in around for mention in context.mentions_in(it) if mention.form != "command"]
        if mentions and not any(map(files_of, mentions)):
            return []  # it is about a file that is not there yet
        paths = dict.fromkeys(path for mention in mentions for path in files_of(mention))
        if passage.step.number or not paths:
            paths |= by_step.get(passage.step, {})
        return [path for path in paths if path in context.repo.files][:_MOST_FILES]

    for fence in context.fences:
        if fence.language not in _NOT_SOURCE and "──" not in fence.text and (lines := list(_current_lines(fence))):
            yield Quote(fence, lines, sources(fence), is_block=True)
    for sentence in context.sentences:
        for code in sentence.codes:
            if len(code.text) > 15 and _IS_CODE.search(code.text) and _is_current(context, sentence, code):
                yield Quote(sentence, [code], sources(sentence), is_block=False)


def _current_lines(fence: Fence) -> Iterator[Excerpt]:
    """The lines under a lead or a comment such as "Before:", and those that a diff takes out."""
    is_diff = fence.language in ("diff", "patch")
    is_current = not is_diff and fence.lead is not None and _introduces_current(lowered(fence.lead.prose[-200:]))
    if not (is_diff or is_current or _OLD_CODE.search(fence.text)):
        return
    for line in re.finditer(
        r"^(-(?!--))?[ \t]*(\S.*?)[ \t\r]*$" if is_diff else r"^()[ \t]*(\S.*?)[ \t\r]*$", fence.text, re.M
    ):
        if not is_diff and (comment := _COMMENT.match(line[2])):
            words = lowered(comment[1])
            if Phrase(r"(?:<survey>(?: code)?|from)\s*(?:[(（].*[)）])?\s*[:：]?").fullmatch(words):
                is_current = True
            elif is_current and any(says(table, words) for table in ("quote_not", "make", "change")):
                is_current = False
        elif (line[1] if is_diff else is_current) and len(re.findall(r"\w+", line[2])) > 1 and len(line[2]) < 400:
            yield fence.excerpt(*line.span(2))


def _introduces_current(lead: str) -> bool:
    clause = last_clause(lead)
    if (
        says("quote_not", clause)
        or re.search(r"[a-z_`] (?:change|replace)\W*$", clause)
        or not says("quote_lead", clause)
    ):
        return False
    # "Replace `f`:" is followed by its replacement. "Replace:", "change it from:" and "currently reads:" are not.
    filler = "this|these|the|following|code|lines?|block|text|implementation|reads?|is|has|contains"
    ending = rf"(?:<quote_lead>(?: (?:{filler}))*|代码|实现)\s*(?:[(（][^()]*[)）])?\s*[:：]?\s*$"
    return bool(
        re.match(r"\s*(?:the )?(?:current|existing|before|old|当前|现有|现状)", clause) or Phrase(ending).search(clause)
    )


def _is_current(context: Context, sentence: Sentence, code: Excerpt) -> bool:
    """As in "currently returns `code`" and "`file` has `code`"."""
    left = lowered(sentence.prose[max(0, code.at - 50) : code.at - 1])
    is_said = Phrase(r"(?:<now>|<kept>|\(now)(?:'s)?(?: [a-z]+){0,4}[^\x00-\x7f]{0,6}:? ?$").search(left)
    if not is_said and (verb := _SHOWS.search(left)) and not says("make", verb[0]):
        is_said = verb if _is_subject(context, sentence, code.at - 1 - len(verb[0])) else None
    is_said = is_said or Phrase(r"<quote_old>(?: (?!with |by |to )[a-z-]+){0,3}[^\x00-\x7f]{0,4} ?$").search(left)
    right = lowered(sentence.prose[code.to + 1 : code.to + 30])
    if not is_said and Phrase(" ?<quote_gives_way>").match(right):
        return not _is_only_a_name(code)
    if not is_said and _is_cited(context, sentence, code):
        return not _is_only_a_name(code) and not any(says(table, last_clause(left)) for table in _NOT_TODAY)
    is_after_lines = any(it.lines and it.excerpt.to < code.at for it in context.mentions_in(sentence))
    if not is_said and _is_described(sentence, left, right, is_after_lines=is_after_lines):
        return not _is_only_a_name(code)
    if right.startswith((" 的", "的")):
        return False  # it picks out records, and is no line of code
    if not is_said or says("make", Phrase("<quote_old>").remove(is_said[0])) or says("example", left[-20:]):
        return False
    is_call = re.fullmatch(r"[\w.:]+\(.*\)", code.text)
    if is_call and re.search(r"(?:existing|[已现]有的?) ?$", left):
        return False  # the function is there; this call of it is the plan's own
    return not says("denial", is_said[0]) and (says("now", is_said[0]) or not _is_only_a_name(code))


def _is_described(sentence: Sentence, left: str, right: str, *, is_after_lines: bool) -> bool:
    """As in "the guard is `code`" under a heading about today, and "rows get `code` today"."""
    if any(says(table, last_clause(left)) for table in (*_NOT_TODAY, "denial")):
        return False
    if Phrase(r"(?: [a-z]+)? (?:today|at present|at the moment|right now)\b").match(right):
        return True
    return stance.in_survey(sentence) and bool(_IS.search(left) or (is_after_lines and _ASIDE.search(left)))


def _is_subject(context: Context, sentence: Sentence, to: int) -> bool:
    """Whether what ends here is a file, or a name in the code that the plan does not change."""
    if any(it.excerpt.to == to for it in context.mentions_in(sentence)):
        return True
    names = names_of(context)
    subjects = (it for it in names.by_sentence.get(sentence, ()) if it.excerpt.to == to)
    return any(names.near_definitions(it.word) and not names.is_in_flux(it.word) for it in subjects)


def _is_only_a_name(code: Excerpt) -> bool:
    """A function with its parameters, which is judged as a signature."""
    return bool(re.fullmatch(r"[\w.:]+\((?:[^\"'.\d]|\B\d)*\)(?:(?::| ->) .*)?", code.text))


def _is_cited(context: Context, sentence: Sentence, code: Excerpt) -> bool:
    """Whether a file and a line stand right beside the code."""
    return any(
        mention.lines
        and (
            _THEN_PLACE.fullmatch(sentence.text, code.to, mention.excerpt.at)
            or _THEN_CODE.fullmatch(sentence.text, mention.excerpt.to, code.at)
        )
        for mention in context.mentions_in(sentence)
    )
