"""What the words around a name say of it: that it is there today, that the plan makes it, or neither."""

import re
from collections.abc import Iterator

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.mentions import Mention
from planproof.facts.names.finding import Name
from planproof.facts.names.phrases import Phrase, lowered, says
from planproof.facts.text import Passage, Sentence
from planproof.facts.wording import REACH, at_end, first_clause, last_clause, negated
from planproof.repo.patterns import lazy_pattern

_ARROW = lazy_pattern(r"(?:→|->|=>|⇒)\s*$")
_NEW = lazy_pattern(r"\s*(?:[(（—–:-]\s*|is |are |为|是)(?:an? )?(?:(?:new|added)(?: \w+)?\s*(?:$|[^\w\s-])|新)")
_EXISTING = lazy_pattern(r"\s*[(（](?:already |the |an )?(?:exist(?:s|ing)\b|现有|已有)")
_PLACEHOLDER = lazy_pattern(r"[a-z]X(?:[A-Z][a-z]|$)|[Xx]xx|XXX|(?:^|_)(?:foo|bar)(?![a-z])|Foo(?![a-z])|_[XN](?:_|$)")
_INDEFINITE = lazy_pattern(r"\ban? (?:(?!(?:to|of|in|on|for|from|with|the|that|using|via|by)\b)[a-z-]+,? ){0,2}$")
_WORD = lazy_pattern(r"[a-z][a-z'’-]*|[^\s\x00-\x7f]{1,4}|\S")


def leads(passage: Passage) -> Iterator[Sentence]:
    """What introduces a passage, nearest first."""
    lead = passage.lead
    for _ in range(4):
        if lead is None:
            return
        yield lead
        lead = lead.lead


def label(passage: Passage) -> str:
    """The lower-case words that stand over a passage: its lead and its own heading."""
    return lowered(" ; ".join([*(lead.prose[:REACH] for lead in leads(passage)), *passage.headings[-1:]]))


def governed(name: Name, table: str, gap: int = 0) -> bool:
    """Whether a cue word stands right before the name, but for articles, nouns such as "helper" and `gap` others."""
    left = name.left[-60:]
    for found in Phrase(f"<{table}>").finditer(left):
        between = left[found.end() :]
        if between.strip():
            between = Phrase("<noun>").remove(Phrase("<article>").remove(between))
        words = _WORD.findall(between)
        if len(words) <= gap and all(word[0].isalpha() for word in words) and not says("preposition", between):
            return True
    return False


def is_defined_here(name: Name) -> bool:
    """Whether this sentence says outright that the plan makes the name."""
    return governed(name, "define") or bool(_NEW.match(name.right))


def is_wanted(name: Name) -> bool:
    """As in "give it a `close` method" and "this needs a `Pool` class": one that the reader has not met."""
    return is_indefinite(name) and bool(Phrase(r"(?:<wants>|<make>)(?: [^ ,;]+){0,5} $").search(name.left))


def is_indefinite(name: Name) -> bool:
    return bool(_INDEFINITE.search(name.left[-40:]))


def may_be_made(name: Name) -> bool:
    """Whether this sentence can be read as making the name."""
    if _ARROW.search(name.left) or _NEW.match(name.right):
        return True
    aside = re.search(
        r"[(（]([^()（）]{8,})$", name.left
    )  # words of its own in brackets: the verb outside is another's
    if says("make", aside[1] if aside else name.left):
        renames = re.search(r"renam|split|extract|chang|replac|convert", name.left)
        return bool(renames) or not follows_preposition(name)
    return False


def follows_preposition(name: Name) -> bool:
    left = name.left[-20:].rstrip().removesuffix(" the")
    return bool(at_end(Phrase("<preposition>").finditer(left)))


def is_made_in_clause(name: Name) -> bool:
    """As `may_be_made`, by a verb that is near enough to be about this name."""
    if is_defined_here(name):
        return True
    return governed(name, "make", gap=3) and not is_presumed(name) and not governed(name, "existing")


def is_changed(name: Name) -> bool:
    """As in "raise `LIMIT`", "`close` now takes" and "`a` → `b`"."""
    afterwards = r"\s*(?:<noun>\s*)?(?:(?:is |are |to |[:—–-] ?)?(?:<change>|<make>|<future>)|→|->|=>)"
    if is_kept(name):
        return False
    return governed(name, "change", gap=3) or bool(_ARROW.search(name.left) or Phrase(afterwards).match(name.right))


def is_said_to_exist(name: Name) -> bool:
    """Whether the plan says in so many words that the name is there today."""
    afterwards = r"\s*(?:<noun>\s*)?(?:,? which |,? that |，)?(?:is |are )?<exists>"
    return governed(name, "existing", gap=2) or bool(
        _EXISTING.match(name.right) or Phrase(afterwards).match(name.right)
    )


def is_of_the_present(name: Name) -> bool:
    """Whether the name's clause is about the code as it stands, by a word anywhere in it."""
    clause = last_clause(name.left) + " " + first_clause(name.right)
    return (says("now", clause) or says("present", clause)) and not is_future(name)


def is_definite(name: Name) -> bool:
    """As in "the `close` helper" and "`close`, the helper that": one that the reader is taken to know."""
    if name.left.endswith(("the ", "its ", "their ", "our ", "'s ")):
        return bool(Phrase(r"\s*<noun>").match(name.right)) or name.arguments == ""
    return bool(Phrase(r", the (?:[a-z]+ )?<noun>").match(name.right))


def is_located(name: Name) -> bool:
    """Whether the file that follows is about the name itself, unlike in "`name` with the table at `file`"."""
    words = r"(?:\s*<noun>|\s*(?:pattern|precedent|logic|check|call|options|definition))?\s*"
    return bool(Phrase(words + r"(?:[(（—–@在于,]|at |in |from |out of )").match(name.tie)) or says("defined", name.tie)


def is_presumed(name: Name) -> bool:
    """Whether the plan takes the name's being there for granted: it acts on it, builds beside it or leaves it alone."""
    return governed(name, "presume") or is_landmark(name) or is_kept(name)


def is_landmark(name: Name) -> bool:
    """As in "after the `close()` call" and "add it to the `start` method"."""
    has_noun = bool(Phrase(r"\s*<noun>").match(name.right))
    if name.arguments is None and not has_noun:
        return False
    if governed(name, "beside") or Phrase(r"\s*(?:<noun>)?的?<beside_after>").match(name.right):
        return not name.left.endswith(" new ")
    return has_noun and name.left.endswith(("to the ", "in the "))


def is_kept(name: Name) -> bool:
    """As in "it still calls `close()`", "`close` stays as it is" and "the `close` that it already has"."""
    afterwards = (
        r"\s*(?:<noun>\s*)?"
        r"(?:(?:is |are |, (?:which )?|[(（] ?)?<kept_after>|,? ?(?:that|which) (?:[\w`]+ ){1,4}(?:already|currently) )"
    )
    return governed(name, "kept") or bool(Phrase(afterwards).match(name.right))


def in_survey(passage: Passage) -> bool:
    """Whether the passage stands in a description of the code as it is."""
    words = label(passage)
    return says("survey", words) and not says("make", words)


def is_future(name: Name) -> bool:
    """Whether the sentence speaks of a later time. "Should reuse the existing `name`" speaks of the name as it is."""
    table = "later" if is_said_to_exist(name) or governed(name, "take") else "future"
    return says(table, last_clause(name.left)) or says(table, first_clause(name.right)[:40].partition(", which")[0])


def is_guess(name: Name) -> bool:
    """Whether the plan does not vouch for what it says of the name. "Do not touch `name` in `file`" still does."""
    return bool(
        _PLACEHOLDER.search(name.word)
        or cue("elsewhere").search(last_clause(name.left))
        or Phrase(r"[^`]{0,24}(?:`_+`[^`]{0,12})?<guess>").match(name.right)
        or governed(name, "example", gap=2)
    )


def in_doubt(name: Name) -> bool:
    """Whether the name is an example, a guess, denied, or of another time or project."""
    if is_guess(name):
        return True
    if name.is_cited or is_said_to_exist(name):  # an "if" or a "not" elsewhere in the clause does not take that back
        return governed(name, "denial", gap=2)
    return bool(
        cue("hedge_before").search(last_clause(name.left))
        or re.match(r",? ?\(?or\b|\s*或", name.right)
        or re.search(r"\bor $|或者?\s*$", name.left[-5:])
        or negated(name.sentence, name.group[0].excerpt)
        or any(cue("out_of_scope").search(heading) for heading in name.sentence.headings[-2:])
    )


def cited_beside(context: Context, name: Name) -> list[Mention]:
    """The files that the name's sentence or table row cites by line: a sign that it describes what is there."""
    passages = name.sentence.row or [name.sentence]
    return [mention for it in passages for mention in context.mentions_in(it) if mention.lines]
