"""Reads what a plan promises: the files that it will touch, and the names that it will add or remove."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from planproof.facts.context import Context
from planproof.facts.mentions import Mention, has_extension, is_pattern
from planproof.facts.text import Excerpt, Fence, Passage, Sentence
from planproof.facts.wording import after, before, cue, hedged, negated
from planproof.repo.roles import is_test
from planproof.repo.symbols import definitions_in

Action = Literal["create", "modify", "delete"]

_NAME = re.compile(r"((?:[A-Za-z_]\w*(?:\.|::))?[A-Za-z_]\w{2,})(\(.*|:\s.*|\s=\s.*)?")
_LIST_LABEL = re.compile(r"(?:T?[\d.]+ )?(?:\[\w+\] )*(?:[\w ]{1,14}[:：]\s*|Test )?`?")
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
    for mention in context.mentions:
        action = _action(mention)
        if mention.hedged and not (mention.intent and _is_listed(mention)):
            continue
        if action == "delete" and not (mention.firm or mention in moved or _is_listed(mention)):
            continue
        name = context.resolver.plain(mention.name)
        if not action or not name or is_pattern(name) or mention.path == context.document.name:
            continue
        # A folder in a sentence is mostly the place of the work, not its object.
        is_file = has_extension(name) or mention.path in context.repo.files
        if mention.form in ("command", "lines") or not (
            is_file or (mention.status == "exists" and _is_listed(mention))
        ):
            continue
        paths = (mention.path,) if mention.status == "exists" and mention.path else mention.candidates
        if mention.status == "missing" and not mention.firm and "/" not in name:
            continue
        # A bare name that is nowhere in the repository may be a file that the program writes as it runs.
        placed = (
            bool(paths)
            or "/" in (mention.path or name)
            or (isinstance(mention.passage, Sentence) and _is_listed(mention))
        )
        if paths or not context.repo.is_ignored(name):
            # A file that a step lists and that is not there can only be meant to be written.
            implied = action == "create" and "/" in name and mention.passage.step.index > 0 and _is_listed(mention)
            firm = (mention.firm and placed) or (
                implied and (is_test(name) or name.partition("/")[0] in context.repo.folders)
            )
            firm &= not mention.hedged
            yield Pledge("file", mention.path or name, action, firm, mention.passage, mention.excerpt, paths)


def _action(mention: Mention) -> Action | None:
    if mention.intent is not None:
        return None if mention.intent == "cite" else mention.intent
    if not mention.may_create or not _is_listed(mention):
        return None
    return "modify" if mention.status in ("exists", "ambiguous") else "create"


def _is_listed(mention: Mention) -> bool:
    """Whether the path is an entry of a list, alone or after a label such as "Test:"."""
    entry = isinstance(mention.passage, Sentence) and mention.passage.kind != "paragraph"
    return entry and bool(_LIST_LABEL.fullmatch(mention.passage.text[: mention.excerpt.at]))


def promised_symbols(context: Context) -> Iterator[Pledge]:
    """Names that a sentence adds or removes are firm. Those in sample code are not: builders rename them freely."""
    for sentence in context.sentences:
        for code in sentence.codes:
            name = code_name(code.text)
            action = _verb_before(sentence, code) if name else None
            if name and action and not hedged(sentence, code) and not negated(sentence, code):
                firm = bool(sentence.step.index) or sentence.kind == "item"
                yield Pledge("symbol", name, action, firm, sentence, code)
    for fence in context.fences:
        if fence.step.index:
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
