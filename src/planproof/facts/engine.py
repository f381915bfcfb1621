"""Reads each plan once, hands it to every kind of claim, and puts their answers in order."""

import posixpath
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from planproof.document import Document
from planproof.facts.context import Context
from planproof.facts.family import is_part, other_parts
from planproof.facts.fences import find_in_fence
from planproof.facts.ignores import without_ignored
from planproof.facts.intent import read_intents
from planproof.facts.kinds import KINDS
from planproof.facts.mentions import Mention, find_mentions
from planproof.facts.model import Claim, PlanFacts
from planproof.facts.progress import excuse_built_work, files_already_made, seems_foreign
from planproof.facts.reading import read_passages
from planproof.facts.resolve import Resolver, Tree
from planproof.facts.suggest import suggest
from planproof.repo import Repo


def check_plans(
    documents: Sequence[Document], repo: Repo, *, ignore: Sequence[str] = (), together: bool = False
) -> list[PlanFacts]:
    """The claims of each plan, in the order given. `together`: the documents are one plan in several files."""
    return [_check(context, ignore) for context in read_plans(documents, repo, together=together)]


def read_plans(documents: Sequence[Document], repo: Repo, *, together: bool = False) -> list[Context]:
    """Each plan's sentences, and its paths with their intent, resolved. Nothing is judged yet."""
    tree = Tree(repo)
    cache: dict[Any, Any] = {}
    contexts = [_read(document, tree, cache) for document in documents]
    families: dict[object, list[Context]] = {}
    for index, context in enumerate(contexts):
        name = context.document.name
        key = None if together else posixpath.dirname(name) if is_part(name) else index
        families.setdefault(key, []).append(context)
    for family in families.values():
        members = [context.document for context in family]
        _resolve(family, family)
        # Parts that were not asked for are read only when they could save the plan from an error.
        names = {document.name for document in members}
        folders = {
            posixpath.dirname(it.document.name) for it in family if is_part(it.document.name) and _lacks_files(it)
        }
        if others := [_read(it, tree, cache) for folder in sorted(folders) for it in other_parts(folder, names, tree)]:
            _resolve(family, others)
        for context in family:
            context.family = members
    return contexts


def _resolve(family: Sequence[Context], making: Sequence[Context]) -> None:
    makers = [mention for context in making for mention in context.mentions if _makes(mention, context.resolver)]
    for context in family:
        context.resolver.plan_to_make(makers)
        for mention in context.mentions:
            context.resolver.resolve(mention)


def _lacks_files(context: Context) -> bool:
    return any(m.status == "missing" and m.firm and m.intent in ("modify", "delete") for m in context.mentions)


def _read(document: Document, tree: Tree, cache: dict[Any, Any]) -> Context:
    sentences, fences = read_passages(document)
    resolver = Resolver(tree, document.name)
    mentions = list(find_mentions(sentences, resolver.is_known))
    read_intents(mentions)
    mentions += (mention for fence in fences for mention in find_in_fence(fence, resolver.is_known))
    mentions.sort(key=lambda mention: mention.excerpt.start)
    return Context(document, tree.repo, sentences, fences, mentions, resolver, [document], cache)


def _makes(mention: Mention, resolver: Resolver) -> bool:
    """Wording such as "Test: x" or "write x" makes a file, unless that file stands just one folder away."""
    if mention.intent != "create" or mention.stated or mention.moved_from:
        return mention.intent == "create"
    name = mention.name
    if resolver.existing(name) or name.rpartition("/")[2] not in resolver.tree.files.by_base:
        return True
    better = suggest(name, resolver.tree)
    return not (better and better.sure and better.path.count("/") != name.count("/"))


def _check(context: Context, ignore: Sequence[str]) -> PlanFacts:
    claims = _distinct(claim for kind in KINDS for claim in kind(context))
    notes = []
    if made := files_already_made(context, claims):
        claims = [excuse_built_work(claim) for claim in claims]
        notes.append(
            f"This plan looks implemented: {made}. To check it against the code that it was written for, use --at REV."
        )
    kept = without_ignored(claims, context.document, ignore)
    if not made and seems_foreign(kept):
        notes.append("Most files that this plan needs are not here. If it is for another repository, use --repo DIR.")
    if ignored := sum(claim.verdict == "refuted" for claim in claims) - sum(c.verdict == "refuted" for c in kept):
        notes.append(f"Ignored {ignored} refuted claim{'s' * (ignored != 1)}.")
    text = context.document.text
    exact = (replace(c, sure=False) if c.sure and text[c.start : c.end] != c.text else c for c in kept)
    return PlanFacts(context.document.name, tuple(exact), tuple(notes), bool(made))


def _distinct(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each stretch of text: the gravest, and of equals the one from the more specific kind."""
    best: dict[tuple[int, int, str], Claim] = {}
    for claim in claims:
        key = (claim.start, claim.end, claim.text)
        if key not in best or _weight(claim) >= _weight(best[key]):
            best[key] = claim
    kept: list[Claim] = []
    wider: Claim | None = None
    for claim in sorted(best.values(), key=lambda claim: (claim.start, -claim.end)):
        repeats = wider and claim.kind == "path" and claim.end <= wider.end and claim.verdict == "unverifiable"
        if not repeats:
            kept.append(claim)
        if claim.kind != "path" and claim.verdict != "unverifiable":
            wider = claim
    return kept


def _weight(claim: Claim) -> int:
    return ("unverifiable", "planned", "confirmed", "warning", "error").index(claim.severity or claim.verdict)
