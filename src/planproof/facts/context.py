"""All that a kind of claim needs. A kind is a function `check(context) -> Iterable[Claim]`."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar

from planproof.document import Document
from planproof.facts.mentions import Mention
from planproof.facts.model import Claim, Severity, Verdict
from planproof.facts.resolve import Resolver
from planproof.facts.text import Excerpt, Fence, Passage, Sentence
from planproof.repo import Repo

T = TypeVar("T")
Outcome = Literal["confirmed", "planned", "unverifiable", "error", "warning"]


@dataclass(eq=False, repr=False)
class Context:
    """One plan, read and resolved against its repository."""

    document: Document
    repo: Repo
    sentences: Sequence[Sentence]
    fences: Sequence[Fence]
    mentions: Sequence[Mention]  # every path, resolved, in the plan's order
    resolver: Resolver
    family: Sequence[Document]  # this plan and those that share what it creates, such as plan.md and tasks.md
    cache: dict[Any, Any] = field(default_factory=dict)  # one for all plans of a call

    def shared(self, build: Callable[[Repo], T]) -> T:
        """`build(repo)`, made once for all plans of a call: an index, the manifests."""
        return self.once(build, lambda: build(self.repo))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """`make()`, kept for all plans of a call. A key that holds this context is kept for this plan alone."""
        if key not in self.cache:
            self.cache[key] = make()
        made: T = self.cache[key]
        return made

    def mentions_in(self, passage: Passage) -> Sequence[Mention]:
        return self._by_passage.get(passage, ())

    def creates(self, path: str) -> bool:
        """Whether the plan or its family makes this file or folder; a short form will do."""
        return self.resolver.planned(path) is not None

    def changes(self, path: str) -> bool:
        """Whether the plan says that it creates, modifies or deletes this file of the repository."""
        return path in self._changed

    @cached_property
    def _changed(self) -> frozenset[str]:
        return frozenset(m.path for m in self.mentions if m.path and m.intent not in (None, "cite"))

    @cached_property
    def _by_passage(self) -> dict[Passage, list[Mention]]:
        found: dict[Passage, list[Mention]] = {}
        for mention in self.mentions:
            found.setdefault(mention.passage, []).append(mention)
        return found


def claim(
    kind: str,
    passage: Passage,
    excerpt: Excerpt,
    outcome: Outcome,
    evidence: str,
    **more: Any,
) -> Claim:
    """A claim about an excerpt. `error` and `warning` refute it; `more` takes correction, sure, path and intent."""
    verdict: Verdict = "refuted" if outcome == "error" or outcome == "warning" else outcome
    severity: Severity | None = outcome if outcome == "error" or outcome == "warning" else None
    return Claim(
        excerpt.line,
        excerpt.text,
        kind,
        verdict,
        severity,
        evidence,
        start=excerpt.start,
        end=excerpt.end,
        done=passage.done,
        **more,
    )


def listed(items: list[str], most: int = 3) -> str:
    """Some items for a line of evidence, and how many were left out."""
    return ", ".join(items[:most]) + (f" and {len(items) - most} more" if len(items) > most else "")
