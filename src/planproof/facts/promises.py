"""Reads what a plan promises: the files that it will touch, and the names that it will add or remove."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.mentions import Mention, has_extension, is_pattern
from planproof.facts.text import Excerpt, Fence, Passage, Sentence
from planproof.facts.wording import after, before, hedged, negated
from planproof.repo import Repo
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_test
from planproof.repo.symbols import definitions_in

Action = Literal["create", "modify", "delete"]

_NAME = lazy_pattern(r"((?:[A-Za-z_]\w*(?:\.|::))?[A-Za-z_]\w{2,})(\(.*|:\s.*|\s=\s.*)?")
_LIST_LABEL = lazy_pattern(r"(?:T?[\d.]+ )?(?:\[\w+\] )*(?:[\w ]{1,14}[:：]\s*|Test )?`?")
_SUFFIXES = {
    "python": "py",
    "javascript": "js",
    "typescript": "ts",
    "golang": "go",
    "rust": "rs",
    "kotlin": "kt",
    "csharp": "cs",
    "ruby": "rb",
}


@dataclass(frozen=True)
class Pledge:
    """A promise as the plan words it, before anyone has looked at the changes."""

    kind: Literal["file", "symbol"]
    name: str
    action: Action
    firm: bool
    passage: Passage
    excerpt: Excerpt
    paths: tuple[str, ...] = ()  # the files that an existing name can mean


def code_name(text: str) -> str | None:
    """The identifier that inline code such as `Ledger.balance(id)` names. A plain word or a file is none."""
    found = _NAME.fullmatch(text)
    if not found or has_extension(found[1]):
        return None
    return found[1] if (found[2] or "").startswith("(") or re.search(r"_|\.|::|[A-Z].*[a-z]|.[A-Z]", found[1]) else None


def promised_files(context: Context) -> Iterator[Pledge]:
    moved = {mention.moved_from for mention in context.mentions}
    has_steps = any(sentence.step.number for sentence in context.sentences)
    for mention in context.mentions:
        name = context.resolver.plain(mention.name)
        if (
            not name
            or is_pattern(name)
            or mention.form in ("command", "lines")
            or mention.path == context.document.name
        ):
            continue
        action = _action(mention)
        if not action or not _is_promise(mention, context.repo, mention in moved):
            continue
        paths = (mention.path,) if mention.status == "exists" and mention.path else mention.candidates
        if paths or not context.repo.is_ignored(name):
            # Where a plan has steps, the prose around them weighs options and promises nothing firmly.
            in_place = bool(mention.passage.step.number) or not has_steps or _is_listed(mention)
            firm = in_place and _is_firm(mention, action, context.repo)
            yield Pledge("file", mention.path or name, action, firm, mention.passage, mention.excerpt, paths)


def _is_promise(mention: Mention, repo: Repo, moved: bool) -> bool:
    listed = _is_listed(mention) or _is_labelled(mention)
    if mention.hedged and not listed:
        return False
    if mention.intent == "delete" and not (mention.firm or moved or listed):
        return False
    if not has_extension(mention.name) and mention.path not in repo.files:
        return listed and mention.status == "exists"  # a folder in a sentence is the place of the work, not its object
    return mention.status != "missing" or mention.firm or "/" in mention.name


def _is_firm(mention: Mention, action: Action, repo: Repo) -> bool:
    rest = mention.passage.text[mention.excerpt.to : mention.excerpt.to + 24].partition("\n")[0]
    if mention.hedged or cue("promises.condition").search(rest):
        return False
    name, listed = mention.path or mention.name, _is_listed(mention)
    if mention.status not in ("exists", "ambiguous") and "/" not in name and not listed:
        return False  # a bare name may be a file that the program writes as it runs
    # A file that a step lists and that is not there can only be meant to be written.
    implied = action == "create" and listed and bool(mention.passage.step.number)
    return (
        mention.firm or _is_labelled(mention) or (implied and (is_test(name) or name.partition("/")[0] in repo.folders))
    )


def _action(mention: Mention) -> Action | None:
    if mention.intent is not None:
        return None if mention.intent == "cite" else mention.intent
    if not _is_labelled(mention) and not (mention.may_create and _is_listed(mention)):
        return None
    return "modify" if mention.status in ("exists", "ambiguous") else "create"


def _is_listed(mention: Mention) -> bool:
    """Whether the path is an entry of a list, alone or after a label such as "Test:"."""
    entry = isinstance(mention.passage, Sentence) and mention.passage.kind != "paragraph"
    return entry and bool(_LIST_LABEL.fullmatch(mention.passage.text[: mention.excerpt.at]))


def _is_labelled(mention: Mention) -> bool:
    """Whether a step gives the path as "File: x", which says where its work goes though it has no verb."""
    label, colon, rest = mention.passage.text[: min(mention.excerpt.at, 40)].replace("：", ":").partition(":")
    return bool(mention.passage.step.number and colon and not rest.strip("` ") and cue("file_label").fullmatch(label))


def promised_symbols(context: Context) -> Iterator[Pledge]:
    """Names that a sentence adds or removes are firm. Those in sample code are not: builders rename them freely."""
    has_steps = any(sentence.step.number for sentence in context.sentences)
    for sentence in context.sentences:
        for code in sentence.codes:
            name = code_name(code.text)
            action = _verb_before(sentence, code) if name else None
            if name and action and not hedged(sentence, code) and not negated(sentence, code):
                firm = bool(sentence.step.number) or (sentence.kind == "item" and not has_steps)
                yield Pledge("symbol", name, action, firm, sentence, code)
    for fence in context.fences:
        if fence.step.number:
            yield from _defined_in(fence)


def _verb_before(sentence: Sentence, code: Excerpt) -> Action | None:
    if cue("promises.other_thing").match(after(sentence, code).lstrip("` ")):
        return None
    left = before(sentence, code)
    verbs: tuple[tuple[str, Action], ...] = (("promises.add", "create"), ("promises.remove", "delete"))
    for table, action in verbs:
        for verb in cue(table).finditer(left):
            if not cue("promises.filler").sub("", left[verb.end() :]).strip("` :："):
                return action
    return None


def _defined_in(fence: Fence) -> Iterator[Pledge]:
    for found in definitions_in(f"sample.{_SUFFIXES.get(fence.language, fence.language)}", fence.text) or ():
        a_test = found.name.lower().startswith("test") or (found.owner or "").startswith("Test")
        at = fence.text.find(found.name)
        if found.kind in ("function", "type") and not found.local and not a_test and at >= 0 and found.name:
            yield Pledge("symbol", found.name, "create", False, fence, fence.excerpt(at, at + len(found.name)))
