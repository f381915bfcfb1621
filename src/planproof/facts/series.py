"""Plans that are written ahead as a series: a later one needs files that an earlier, unbuilt one creates.

Other plans are read only for a file that is about to be refuted, and parsed only if they hold its name.
"""

import posixpath
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from planproof.document import parse
from planproof.facts.context import Context
from planproof.facts.cues import cue, file_words
from planproof.facts.family import is_part
from planproof.facts.fences import find_in_fence
from planproof.facts.intent import read_intents
from planproof.facts.mentions import Mention, find_mentions, has_extension
from planproof.facts.reading import read_passages
from planproof.facts.resolve import Resolver
from planproof.repo import Repo
from planproof.repo.base import as_text
from planproof.repo.patterns import lazy_pattern

_MOST_READ = 120
_MOST_PARSED = 12
_LONGEST = 500_000
_TITLE = lazy_pattern(r"(?m)^# +(.*\S)")


class Maker(NamedTuple):
    """Another plan that creates a file."""

    plan: str
    built: bool  # by its status or its other files, so this one may have been left out or renamed


class _Plan(NamedTuple):
    makes: Resolver
    built: bool

    def creates(self, name: str) -> bool:
        """A bare name is too easily another file's, so it takes more: a file stated to be new, or its folder."""
        path = self.makes.planned(name)
        if "/" not in name:
            return path in self.makes.promised
        return bool(path) and (path in self.makes.made or name.rpartition("/")[2] not in self.makes.made)


def _parsed(_: Repo) -> dict[str, _Plan]:
    return {}


class Series:
    def __init__(self, context: Context) -> None:
        self._context, self._repo, self._tree = context, context.repo, context.resolver.tree
        self._plans = context.shared(_parsed)
        self._budget = _MOST_PARSED

    def maker(self, name: str) -> Maker | None:
        """The plan that creates this file or folder; an unbuilt one, if there is any."""
        base = name.rpartition("/")[2]
        found = None
        for path, text in self._texts.items():
            plan = self._plan(path, text) if base in text else None
            if plan and plan.creates(name):
                if not plan.built:
                    return Maker(path, built=False)
                found = found or Maker(path, built=True)
        return found

    @cached_property
    def is_sequel(self) -> bool:
        """Whether the plan says, before its steps, that it waits for another plan."""
        opening = (it for it in self._context.sentences[:40] if not it.step.number)
        return any(cue("prerequisite").search(it.prose) and cue("other_work").search(it.text) for it in opening)

    @cached_property
    def _texts(self) -> dict[str, str]:
        """The other plans, likeliest first. A copy of this one, under whatever name, proves nothing."""
        document = self._context.document
        named = [m.path for m in self._context.mentions if m.status == "exists" and m.path and m.path.endswith(".md")]
        paths = dict.fromkeys([*filter(_may_be_plan, named), *self._neighbours(document.name)])
        own = {it.name for it in self._context.family}
        report = posixpath.splitext(document.name)[0] + "."
        others = [it for it in paths if it not in own and not it.startswith(report)][:_MOST_READ]
        texts = {path: as_text(data) or "" for path, data in self._repo.read_many(others, _LONGEST)}
        title = _title(document.text)
        return {
            path: texts[path] for path in others if texts.get(path) and not (title and _title(texts[path]) == title)
        }

    def _neighbours(self, name: str) -> list[str]:
        """The plans beside this one or, if each has a folder to itself, beside that. The nearest by name come first."""
        folder = posixpath.dirname(name)
        if not folder:
            return [it for it in self._tree.children.get("", ()) if it.endswith(".md") and _may_be_plan(it)]
        folders = [folder]
        if is_part(name) and (above := posixpath.dirname(folder)):
            folders += (it for it in self._tree.children if it != folder and posixpath.dirname(it) == above)
        paths = [
            f"{it}/{base}"
            for it in folders
            for base in self._tree.children.get(it, ())
            if base.endswith(".md") and (it == folder or is_part(base))
        ]
        before, after = sorted(it for it in paths if it < name)[::-1], sorted(it for it in paths if it > name)
        ranks = {path: rank for side in (before, after) for rank, path in enumerate(side)}
        return sorted(ranks, key=ranks.__getitem__)

    def _plan(self, path: str, text: str) -> _Plan | None:
        if path not in self._plans and self._budget:
            self._budget -= 1
            resolver = Resolver(self._tree, path)
            document = parse(text, path)
            sentences, fences = read_passages(document)
            mentions = list(find_mentions(sentences, resolver.is_known))
            read_intents(mentions)
            mentions += (mention for fence in fences for mention in find_in_fence(fence, resolver.is_known))
            resolver.plan_to_make(filter(_promises, mentions))
            self._plans[path] = _Plan(resolver, document.completed or _is_built(mentions, resolver))
        return self._plans.get(path)


def _title(text: str) -> str:
    found = _TITLE.search(text, 0, 4000)
    return found[1] if found and len(found[1]) > 12 else ""  # many plans are called "Tasks"


def _may_be_plan(path: str) -> bool:
    return is_part(path) or any(word in path.lower() for word in file_words("plan_words"))


def _promises(mention: Mention) -> bool:
    """Work that is ticked off will make nothing more."""
    makes = mention.intent == "create" or (mention.listed and mention.may_create and mention.intent is None)
    return makes and not mention.passage.done and not mention.disowned


def _is_built(mentions: Sequence[Mention], resolver: Resolver) -> bool:
    names = {m.name for m in mentions if m.intent == "create" and m.firm and "/" in m.name and has_extension(m.name)}
    present = sum(resolver.is_known(name) for name in names)
    return present >= 2 and 3 * present >= 2 * len(names)
