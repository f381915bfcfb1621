"""Paths: is the file there when the plan needs it, and not there when the plan makes it?"""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from planproof.facts.context import Context, claim
from planproof.facts.mentions import Mention, has_extension
from planproof.facts.model import Claim
from planproof.facts.suggest import Suggestion, suggest
from planproof.facts.wording import file_words


@dataclass(frozen=True)
class _Ruling:
    outcome: Literal["confirmed", "planned", "unverifiable", "error", "warning"]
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
                correction=_respell(mention, better.path, context) if better else None,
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
    """Takes the mentions in the plan's order, and remembers what earlier steps delete."""

    def __init__(self, context: Context) -> None:
        self.repo, self.resolver = context.repo, context.resolver
        self.deleted: dict[str, Mention] = {}
        self.suggestions: dict[str, Suggestion | None] = {}
        self.started = {mention.passage.step for mention in context.mentions if mention.passage.done}
        self.delivered = {mention.path for mention in context.mentions if mention.passage.done}
        self.removed = {
            mention.name for mention in context.mentions if mention.intent == "delete" and mention.passage.done
        }
        self.doubted = {mention.name for mention in context.mentions if mention.hedged}
        self.maybe_new = {mention.name.rpartition("/")[2] for mention in context.mentions if mention.may_create}

    def rule(self, mention: Mention) -> _Ruling | None:
        """None for what was no claim about this repository after all."""
        if mention.status == "exists":
            return self._existing(mention, mention.path or "")
        if mention.status == "planned":
            return self._planned(mention, mention.path or "")
        if mention.status == "ambiguous":
            return _Ruling(
                "confirmed", f"matches {', '.join(mention.candidates[:3])}" + ", ..." * (len(mention.candidates) > 3)
            )
        if not has_extension(mention.name) and not self._anchored(mention.name):
            return None
        if mention.status == "unknown":
            return _Ruling("unverifiable", "a pattern, or a path outside the repository")
        return self._missing(mention, self.resolver.plain(mention.name) or mention.name)

    def _existing(self, mention: Mention, path: str) -> _Ruling:
        step, gone = mention.passage.step, self.deleted.get(path)
        if mention.intent == "create" or mention.moved_from:
            self.deleted.pop(path, None)
        elif mention.intent == "delete" and mention.firm and step.index:
            self.deleted.setdefault(path, mention)
        if mention.intent == "create" and mention.firm and not gone and path in self.repo.files:
            if path in self.delivered or (step.index and step in self.started):
                return _Ruling("confirmed", "made by work that is ticked off")
            if self.resolver.plain(mention.name) == path and "/" in path or mention.name == path:
                proved = mention.form != "tree" and "/" in path
                return _Ruling("error" if proved else "warning", f"the plan creates {path}, but it already exists")
        if gone and mention.intent == "modify" and mention.firm and gone.passage.step.index < step.index:
            return _Ruling("error", f"deleted earlier, on line {gone.excerpt.line} ({gone.passage.step.title})")
        return _Ruling("confirmed", "exists" if path == mention.name.rstrip("/") else f"is {path}")

    def _planned(self, mention: Mention, path: str) -> _Ruling:
        maker = self.resolver.maker(path)
        if maker is None or maker is mention:
            return _Ruling("planned", "the plan makes it")
        return _Ruling("planned", f"the plan makes {path}")

    def _missing(self, mention: Mention, name: str) -> _Ruling:
        if mention.name in self.removed:
            return _Ruling("confirmed", "deleted by work that is ticked off")
        if mention.hedged:
            return _Ruling("unverifiable", "not there, but the plan does not say that it is")
        if not has_extension(name) or self._is_made_up(name):
            return _Ruling("unverifiable", "not there, and may be no file of this repository")
        if self.repo.in_submodule(name):
            return _Ruling("unverifiable", "in a submodule")
        if name not in self.suggestions:
            self.suggestions[name] = suggest(name, self.resolver.tree)
        better = self.suggestions[name]
        outcome = self._weigh(mention, name, better)
        if outcome == "unverifiable":
            return _Ruling(outcome, "not there; the wording leaves open whether it should be")
        if self.repo.is_ignored(name):
            return _Ruling("unverifiable", "ignored by git")
        return _Ruling(outcome, "no such file" + (f"; {better.why}" if better else ""), better)

    def _weigh(
        self, mention: Mention, name: str, better: Suggestion | None
    ) -> Literal["error", "warning", "unverifiable"]:
        """How far the wording and the shape of a missing path show that the plan takes it to be there."""
        folder, _, base = name.rpartition("/")
        needed = bool(mention.lines) or (mention.firm and mention.intent in ("modify", "delete"))
        open_ended = base in self.maybe_new or mention.name in self.doubted
        misplaced = bool(better and better.misplaced)
        if mention.form == "command":
            return "unverifiable"
        if not folder:
            if needed:
                return "warning"
            is_source = base.rpartition(".")[2] in file_words("sources")
            return "warning" if is_source and not open_ended else "unverifiable"
        rooted = name.partition("/")[0] in self.repo.folders
        if needed and (rooted or misplaced):
            return "warning" if mention.form == "tree" or mention.name in self.doubted else "error"
        if needed and self._anchored(name):
            return "warning"
        if misplaced and (rooted or better and better.sure):
            return "warning"
        if rooted and not open_ended:
            return "warning"
        return "unverifiable"

    def _anchored(self, name: str) -> bool:
        """Whether a path starts with the name of one of the repository's folders."""
        return "/" in name and name.partition("/")[0] in self.resolver.tree.folders.by_base

    @staticmethod
    def _is_made_up(name: str) -> bool:
        return not file_words("placeholders").isdisjoint(part.partition(".")[0].lower() for part in name.split("/"))
