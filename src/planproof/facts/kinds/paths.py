"""Paths: is the file there when the plan needs it, and not there when the plan makes it?"""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from planproof.facts.absence import Absences
from planproof.facts.context import Context, Outcome, claim
from planproof.facts.mentions import Mention, has_extension
from planproof.facts.model import Claim
from planproof.facts.suggest import Suggestion, suggest
from planproof.repo.base import parents


class _Ruling(NamedTuple):
    outcome: Outcome
    evidence: str
    suggestion: Suggestion | None = None


def check(context: Context) -> Iterator[Claim]:
    judge = _Judge(context)
    for mention in context.mentions:
        if not mention.continues and (ruling := judge.rule(mention)):
            better = ruling.suggestion
            yield claim(
                "path",
                mention.passage,
                mention.excerpt,
                ruling.outcome,
                ruling.evidence,
                correction=_respell(mention, better.path, context) if better and better.path else None,
                sure=bool(better and better.sure and mention.form != "tree"),
                path=mention.path,
                intent=mention.intent,
            )


def _respell(mention: Mention, path: str, context: Context) -> str:
    """The right path, written as the wrong one was."""
    if mention.form == "link" or mention.name.startswith("../"):
        path = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(context.document.name)}")
    return (path.replace(" ", "%20") if mention.form == "link" else path) + mention.suffix


class _Judge:
    def __init__(self, context: Context) -> None:
        self.repo, self.resolver = context.repo, context.resolver
        self.own_name = context.document.name
        self.absences = Absences(context)
        ticked = [mention for mention in context.mentions if mention.passage.done]
        self.started = {mention.passage.step for mention in ticked if mention.passage.step.number}
        self.delivered = {mention.path for mention in ticked if mention.intent == "create" or mention.may_create}
        self.removed = {mention.name for mention in ticked if mention.intent == "delete"}
        self.moved = {
            m.moved_from: m.path
            for m in context.mentions
            if m.moved_from and m.moved_from.intent == "delete" and m.path == m.name and m.path in self.repo.files
        }
        made = (mention.name for mention in context.mentions if mention.intent == "create" and "/" in mention.name)
        self.starts_project = any(name.partition("/")[0] not in self.repo.folders for name in made)
        self.last_deleted: dict[str | None, Mention] = {}
        self.first_made: dict[str | None, Mention] = {}
        self.last_made: dict[str | None, Mention] = {}
        for mention in context.mentions:
            if mention.intent == "delete" and mention.firm and mention.path == mention.name.rstrip("/"):
                self.last_deleted[mention.path] = mention
            elif mention.intent == "create" or mention.may_create:
                self.first_made.setdefault(mention.path, mention)
                if mention.intent == "create":
                    self.last_made[mention.path] = mention

    def rule(self, mention: Mention) -> _Ruling | None:
        """None for what was no claim about this repository after all."""
        if mention.status == "exists":
            return self._existing(mention, mention.path or "")
        if mention.status == "planned":
            return self._planned(mention, mention.path or "")
        if mention.status == "ambiguous":
            shown = ", ".join(mention.candidates[:3]) + ", ..." * (len(mention.candidates) > 3)
            return _Ruling("confirmed", f"matches {shown}")
        if not has_extension(mention.name) and not self.resolver.tree.is_anchored(mention.name):
            return None
        if mention.status == "unknown":
            return _Ruling("unverifiable", "a pattern, or a path outside the repository")
        if mention in self.moved:
            return _Ruling("confirmed", f"already moved to {self.moved[mention]}")
        if mention.name in self.removed:
            return _Ruling("confirmed", "deleted by work that is ticked off")
        return _Ruling(*self.absences.weigh(mention))

    def _existing(self, mention: Mention, path: str) -> _Ruling:
        gone = next((self.last_deleted[it] for it in (path, *parents(path)) if it in self.last_deleted), None)
        in_the_way = path in self.repo.files and path != self.own_name
        if mention.intent == "create" and mention.firm and not gone and in_the_way:
            return self._in_the_way(mention, path)
        remade = path in self.last_made
        if gone and not remade and _in_later_step(mention, gone) and not mention.hedged:
            where = f"deleted by an earlier step, on line {gone.excerpt.line}"
            if mention.intent == "modify" and mention.firm:
                return _Ruling("error", where)
            if mention.intent in ("modify", "cite") and mention.firm:
                return _Ruling("warning", where)
        return _Ruling("confirmed", "exists" if path == mention.name.rstrip("/") else f"is {path}")

    def _in_the_way(self, mention: Mention, path: str) -> _Ruling:
        if path in self.delivered or mention.passage.step in self.started:
            return _Ruling("confirmed", "made by work that is ticked off")
        # A bare name may be meant for another folder: likely so if several have one, or the plan lays out a new tree.
        bare = "/" not in mention.name
        common = bare and (self.starts_project or len(self.resolver.tree.files.ending(path)) > 1)
        if self.resolver.plain(mention.name) != path or (common and not mention.listed):
            return _Ruling("unverifiable", f"{path} exists, but the plan may mean another folder")
        proved = mention.form != "tree" and (not bare or (mention.form == "code" and mention.listed and not common))
        return _Ruling("error" if proved else "warning", f"the plan creates {path}, but it already exists")

    def _planned(self, mention: Mention, path: str) -> _Ruling:
        maker, tree = self.first_made.get(path), self.resolver.tree
        too_early = maker and maker.firm and maker.name == mention.name and _in_later_step(maker, mention)
        if maker and too_early and mention.intent == "modify" and mention.firm:
            return _Ruling("warning", f"not there yet: a later step creates it, on line {maker.excerpt.line}")
        if maker and self._only_written_later(mention, maker, path):
            return _Ruling("warning", "no such file, and no step before this one creates it", suggest(path, tree))
        return _Ruling("planned", "the plan makes it" if path == mention.name.rstrip("/") else f"the plan makes {path}")

    def _only_written_later(self, mention: Mention, maker: Mention, path: str) -> bool:
        """A later "Test: x" or "write x" does not make a file that the plan has already taken to be there."""
        if not (mention.intent == "modify" and mention.firm and mention.listed and mention.name == path):
            return False
        if maker.excerpt.start <= mention.excerpt.start or mention.passage.done or self.repo.is_ignored(path):
            return False
        tails = (path[at + 1 :] for at, letter in enumerate(path) if letter == "/")
        promised = not self.resolver.promised.isdisjoint((path, *tails, *parents(path)))
        return not promised and not self.absences.series.maker(path) and not self.absences.elsewhere.owner(path)


def _in_later_step(mention: Mention, other: Mention) -> bool:
    return 0 < other.passage.step.number < mention.passage.step.number
