"""Reads what a plan means to do with each path: from a mark after it, the verb before it, or a label above it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby

from planproof import precompiled
from planproof.facts.cues import cue, cue_source
from planproof.facts.languages import other_label, says_new
from planproof.facts.mentions import Mention
from planproof.facts.model import Intent
from planproof.facts.text import Sentence
from planproof.facts.wording import REACH
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_test

_VERBS = ("create", "modify", "delete", "move", "cite", "make")
_INTENTS: dict[str, Intent] = {"create": "create", "modify": "modify", "delete": "delete", "cite": "cite"}
_ASIDE = lazy_pattern(r"[(（][^()（）]*[)）]")
_TAG = lazy_pattern(r"\[[^\]]{0,12}\]|\b[A-Z]{0,2}\d+[a-z]?\b")
_ARROW = lazy_pattern(r"\s*(?:→|->|=>|⇒)\s*")
_MARK = lazy_pattern(r"[`\s]*(?:[(（\[]([^)）\]]*)|(?:[—–#←:：-]|<-|//)+\s*(.*))")
_PHRASE_START = lazy_pattern(r"[,，;；:：(（—→]|\s-\s|\b(?:and|then)\b|[并再]")
_QUALIFIES = lazy_pattern(r"['’]s\b|\s*[_的中里内]|\s+[A-Za-z]")
_NAMED_PART = lazy_pattern(r"`? (?!(?:with|for|and|or|from|as|in|to|exporting|containing|defining) )[a-z]+ `")
_MARK_END = lazy_pattern(r"[,，;；:：.。—–(（]|\s-\s")
_OPENER = lazy_pattern("[(（:：]")
_PAIRING = lazy_pattern(r"\s*(?:/|or|或)\s*")
_BREAK = lazy_pattern(r"[(+]")
_OTHERWISE = lazy_pattern(r"[(（](?:[^()（）]*\b(?:or|if|unless)\b|[^()（）]*[或若如])")
_PATH = "\0"  # stands for another path in the words around a mention


@cache
def _verbs() -> re.Pattern[str]:
    return precompiled.pattern("|".join(f"(?P<{verb}>{cue_source(verb)})" for verb in _VERBS), re.IGNORECASE)


def read_intents(mentions: Sequence[Mention]) -> None:
    for sentence, group in groupby(mentions, key=lambda mention: mention.passage):
        if isinstance(sentence, Sentence):
            _read_sentence(sentence, [mention for mention in group if not mention.continues])
    for mention in mentions:
        if mention.continues:
            mention.intent = "cite"


def _read_sentence(sentence: Sentence, mentions: Sequence[Mention]) -> None:
    letters = list(sentence.prose)
    for mention in mentions:
        letters[mention.excerpt.at : mention.excerpt.to] = _PATH + "`" * (len(mention.excerpt.text) - 1)
    words = "".join(letters)
    run: list[Mention] = []  # the paths of one enumeration, so far
    for mention in mentions:
        at, to = mention.excerpt.at, mention.excerpt.to
        left = words[max(0, at - 2 * REACH) : at].replace("`", "")
        right = words[to : to + REACH].replace("`", "")
        gap = left.rpartition(_PATH)[2]
        if run and _is_move(left, gap):
            _move(run[-1], mention, stated=bool(cue("move").search(left)) or run[-1].intent == "delete")
            run = []
        elif run and _PATH in left and _goes_on(gap, mention):
            _inherit(mention, run[-1], left)
        else:
            mention.listed = not run and _is_label(left) and (sentence.previous is None or bool(left.strip()))
            run = []
            if mention.listed and (intent := other_label(_TAG.sub("", left))):
                mention.intent, mention.may_create = intent, intent == "create"
                mention.stated = left.rstrip().endswith((":", "：")) or intent != "delete"
            elif not _read_verb(mention, left, right):
                _read_surroundings(mention, sentence)
        mention.may_create |= bool(cue("indefinite").search(left[-40:]))
        read_mark(mention, right)
        if mention.intent == "create" and mention.stated:
            for other in run[-8:]:  # "a, b, c (new)" may speak of all three
                other.may_create |= not other.stated
        if mention.form == "command":
            mention.stated = False
        if mention.lines and mention.intent in (None, "create"):
            mention.intent, mention.stated = "cite", False  # a new file has no lines to point at
        run.append(mention)


def _goes_on(gap: str, mention: Mention) -> bool:
    """Whether a path is one more of an enumeration, or the target of a link whose text is the path before."""
    if mention.form == "link" and gap == " (":
        return True
    return _is_filler(gap) and not _OPENER.search(_ASIDE.sub("", gap))


def _inherit(mention: Mention, previous: Mention, left: str) -> None:
    mention.listed, mention.may_create = previous.listed, previous.may_create
    if previous.intent != "create" or _owed_to_verb(left):
        mention.intent, mention.stated = previous.intent, previous.stated
    if mention.intent == "create" and mention.form != "link" and any(map(cue("new_one").search, left.split(_PATH))):
        mention.stated = False  # in "new a, b", only a is sure to be new


def _owed_to_verb(left: str) -> bool:
    """Whether a list of paths owes its intent to something before it, not to a mark on one of them."""
    return not any(cue("create").search(aside) for aside in _ASIDE.findall(left.partition(_PATH)[2]))


def _is_filler(words: str) -> bool:
    """Whether nothing but small words, asides, task numbers and punctuation stands here."""
    rest = cue("filler").sub("", _TAG.sub("", _ASIDE.sub("", words)))
    return not any(character.isalnum() or character in "_—;" for character in rest)


def _is_label(words: str) -> bool:
    """Whether these words, which open a sentence, are nothing or a label such as "File:" or "Modify:"."""
    return _is_filler(cue("file_label").sub("", words)) or bool(_label_intent(words) or _either_label(words))


def _either_label(words: str) -> bool:
    """As in "Create or update" and "Modify/Create:"."""
    halves = _PAIRING.split(words) if len(words) < 60 else ()
    return len(halves) == 2 and all(map(_label_intent, halves))


def _is_move(left: str, gap: str) -> bool:
    if _PATH not in left:
        return False
    gap = _ASIDE.sub("", gap).strip()
    return bool(_ARROW.fullmatch(gap) or (cue("destination").fullmatch(gap) and cue("move").search(left)))


def _move(source: Mention, target: Mention, *, stated: bool) -> None:
    """An arrow alone may also be a flow of data, so it only allows that the target is new."""
    target.may_create, target.moved_from = True, source
    if stated:
        target.intent = "create"
        source.stated |= source.intent == "delete"
    if source.intent != "delete":
        source.stated = False  # "update a -> b" changes references to a, not a itself


def _read_verb(mention: Mention, left: str, right: str) -> bool:
    """Take the intent from the nearest verb before the path. It is firm if the path is that verb's own object."""
    verbs = list(_verbs().finditer(_ASIDE.sub(lambda aside: " " * len(aside[0]), left)))
    if not verbs:
        return False
    verb, between = verbs[-1].lastgroup or "", left[verbs[-1].end() :]
    direct = _is_filler(between) and not _BREAK.search(_ASIDE.sub("", between))
    # "Create or update x", "Create/Modify: x"
    paired = len(verbs) > 1 and bool(_PAIRING.fullmatch(left[verbs[-2].end() : verbs[-1].start()]))
    makes = any(it.lastgroup in ("create", "make", "move") for it in verbs)
    if direct and _OTHERWISE.search(between):  # "Modify (or create): x", "Create (if absent): x"
        paired = makes = verb == "create" or bool(cue("create").search(between))
    commands = _opens_clause(left[: verbs[-1].start()])
    if paired and makes:
        mention.may_create = True
    elif verb == "cite":
        mention.intent, mention.stated = "cite", direct
        mention.may_create = makes and not direct
    elif verb == "move":
        mention.intent = "delete" if direct else None
        mention.may_create = not direct
    elif verb == "make":
        mention.may_create = not cue("adds_to").search(left[verbs[-1].start() :])
        receiving = cue("destination").search(between) or cue("only_touches").search(left[-40:])
        is_object = direct and not receiving and _ends_phrase(right)
        receives = cue("receiver").search(between[-12:])
        mention.intent = "create" if is_object else "modify" if receives else None
    elif direct and commands and (verb == "modify" or _ends_phrase(right) or _is_labelled(mention, left)):
        mention.intent, mention.stated = _INTENTS[verb], True
        mention.may_create = verb == "create"
    else:
        mention.intent = "modify" if verb != "create" else "create" if direct else None
        mention.may_create = makes
    mention.may_create |= (
        bool(cue("test").search(between) or is_test(mention.name)) and mention.intent != "cite" and not mention.stated
    )
    return True


def _opens_clause(before_verb: str) -> bool:
    """Whether a verb gives an order. In "the agent edits `x`" it only describes."""
    phrase = _PHRASE_START.split(before_verb)[-1]
    return _is_filler(cue("lead_in").sub("", _verbs().sub("", cue("file_label").sub("", phrase))))


def _is_labelled(mention: Mention, left: str) -> bool:
    """After "Create:" a path is the object whatever follows, but for a named part of it: "`ci.yml` job `lint`"."""
    return left.rstrip().endswith((":", "：")) and not _NAMED_PART.match(mention.passage.text, mention.excerpt.to)


def _ends_phrase(right: str) -> bool:
    """False where the path only qualifies a noun, as in "remove the `a.py` import"."""
    return not _QUALIFIES.match(right) or bool(cue("joiner").match(right.lstrip()))


def read_mark(mention: Mention, right: str) -> None:
    """A mark just after the path, such as "(new)", "— modify" or "# NEW", outranks all else."""
    mark = _MARK.match(right)
    if not mark:
        mention.may_create |= bool(cue("made_after").match(right.lstrip()))
        return
    words = (mark[1] or mark[2] or "").strip()
    first = _MARK_END.split(words, maxsplit=1)[0]
    intent = _label_intent(first)
    if mark[2] and intent == "create" and mention.listed and mention.stated and mention.intent == "modify":
        mention.may_create = True  # after "Modify:", a dash more likely leads to what is new in the file
    elif intent:
        mention.intent, mention.stated, mention.may_create = intent, True, intent == "create"
    elif cue("create").search(words[:60]) or says_new(words[:60]):
        mention.may_create = True
    elif mark[1] and cue("condition").match(words):
        mention.hedged = True


@lru_cache(maxsize=1024)
def _label_intent(label: str) -> Intent | None:
    """The intent of a label that says nothing else: "Create:", "Files to modify", "new file"."""
    if len(label) > 60:
        return None
    verbs = {verb.lastgroup or "" for verb in _verbs().finditer(label)}
    if len(verbs) == 1 and _is_filler(_verbs().sub("", label)) and "(" not in _verbs().split(label)[0]:
        return _INTENTS.get(verbs.pop())
    return other_label(_TAG.sub("", label))


def _labels(sentence: Sentence) -> Iterator[str]:
    """What may speak for a path that has no verb of its own, nearest first."""
    for cell in sentence.row[:12]:
        if cell is not sentence and not cell.code_spans and cell.previous is None and len(cell.text) < 24:
            yield cell.prose
    lead = sentence.lead
    for _ in range(3):
        if lead:
            yield lead.prose[-REACH:]
            lead = lead.lead
    yield from sentence.headings[-1:]


def _read_surroundings(mention: Mention, sentence: Sentence) -> None:
    mention.may_create = sentence.has_box or is_test(mention.name)
    if not mention.listed:
        return
    if cue("test").search(sentence.prose[: mention.excerpt.at][:24]):
        mention.intent, mention.may_create = "create", True  # "Test: x" names the test, new or not
        return
    if cue("file_label").search(sentence.prose[: mention.excerpt.at][:24]):
        mention.intent = "modify"
    for label in _labels(sentence):
        if intent := _label_intent(label):
            mention.intent, mention.stated, mention.may_create = intent, True, intent == "create"
            return
        verbs = {verb.lastgroup for verb in _verbs().finditer(label)}
        if verbs & {"create", "make", "move"} or cue("test").search(label):
            mention.may_create = True
            return
        if "cite" in verbs and not mention.intent:
            mention.intent, mention.may_create = "cite", False
            return
        if _is_filler(cue("file_label").sub("", label)) and cue("file_label").search(label):
            mention.intent = "modify"
