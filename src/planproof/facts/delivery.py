"""Holds changes against a plan: which promises they keep, and what they touch that the plan never mentions."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from planproof.document import Document
from planproof.facts.context import Context
from planproof.facts.engine import read_plans
from planproof.facts.promises import Action, Pledge, promised_files, promised_symbols
from planproof.facts.resolve import PathIndex
from planproof.facts.text import Passage
from planproof.repo import Repo
from planproof.repo.base import parents
from planproof.repo.changes import Change
from planproof.repo.roles import is_prose, is_test
from planproof.repo.search import places_of
from planproof.repo.symbols import Symbols


@dataclass(frozen=True)
class Promise:
    kind: Literal["file", "symbol"]
    name: str
    action: Action
    delivered: bool
    sure: bool  # the plan says so firmly: missing it is a fault
    plan: str
    line: int
    text: str
    evidence: str
    ticked: bool = False


@dataclass(frozen=True)
class Step:
    plan: str
    title: str
    line: int
    ticked: bool
    promises: tuple[Promise, ...]

    @property
    def state(self) -> Literal["done", "partial", "missing", "unknown"]:
        """ "unknown" for a step that promises nothing that can be looked up."""
        if not any(promise.delivered or promise.sure for promise in self.promises):
            return "unknown"
        if not any(promise.delivered for promise in self.promises):
            return "missing"
        return "partial" if any(promise.sure and not promise.delivered for promise in self.promises) else "done"

    @property
    def empty_tick(self) -> bool:
        """Ticked off, with nothing to show for it."""
        return self.ticked and self.state == "missing"

    def to_json(self) -> dict[str, object]:
        return {**asdict(self), "promises": list(map(asdict, self.promises)), "state": self.state}


@dataclass(frozen=True)
class Delivery:
    steps: tuple[Step, ...]
    unplanned: tuple[str, ...]

    @property
    def missing(self) -> tuple[Promise, ...]:
        """The firm promises that were not kept, each once."""
        broken: dict[tuple[str, str], Promise] = {}
        for promise in (it for step in self.steps for it in step.promises if it.sure and not it.delivered):
            broken.setdefault((promise.kind, promise.name), promise)
        return tuple(broken.values())

    def to_json(self) -> dict[str, object]:
        return {"steps": [step.to_json() for step in self.steps], "unplanned": list(self.unplanned)}


def hold_against(
    documents: Sequence[Document], before: Repo | None, after: Repo, changes: Sequence[Change]
) -> Delivery:
    """The plan is read as of `before`, which is None where there was no commit yet."""
    before = before or _Nothing(after.root)
    contexts = read_plans(documents, before, together=True)
    plans = {posixpath.basename(document.name) for document in documents}
    names = {document.name for document in documents}
    # A finished plan is often filed away in another folder, and still is no part of the work.
    work = [
        change
        for change in changes
        if names.isdisjoint((change.path, change.old_path))
        and not (change.status == "added" and posixpath.basename(change.path) in plans and is_prose(change.path))
    ]
    books = _Books(before, after, work)
    steps = [step for context in contexts for step in _steps(context, books)]
    return Delivery(tuple(steps), tuple(_unplanned(contexts, work, books)))


class _Nothing(Repo):
    is_git = False

    @property
    def files(self) -> frozenset[str]:
        return frozenset()

    def _load(self, path: str, limit: int) -> bytes | None:
        return None

    def _unlisted(self, path: str) -> str | None:
        return None


class _Books:
    """Answers, for one promise, whether it was kept and how that shows. None: it was no promise after all."""

    def __init__(self, before: Repo, after: Repo, changes: Sequence[Change]) -> None:
        self.before, self.after, self.changes = before, after, changes
        self.old, self.new = Symbols(before), Symbols(after)
        self.by_path = {path: it for it in changes for path in (it.old_path, it.path) if path}
        self.touched = PathIndex(self.by_path)
        self.touched_folders = {folder for path in self.by_path for folder in parents(path)}

    def file(self, pledge: Pledge) -> tuple[bool, str]:
        exact = pledge.paths and (pledge.action != "create" or pledge.name in self.before.files)
        paths = pledge.paths if exact else self.touched.ending(pledge.name) or [pledge.name]
        change = next((self.by_path[path] for path in paths if path in self.by_path), None)
        if pledge.action == "delete":
            if not all(map(self.after.exists, paths)):
                return True, _describe(change) if change else "it is gone"
            return False, "it is still there"
        if not change and "/" not in pledge.excerpt.text:  # a bare name may mean any of its namesakes
            change = next((self.by_path[path] for path in self.touched.ending(posixpath.basename(pledge.name))), None)
        if change and change.status == "deleted" and pledge.action == "create":
            return False, "it was deleted"
        if change:
            return True, _describe(change)
        if not self.touched_folders.isdisjoint(paths):
            return True, "files in it changed"
        if any(map(self.after.exists, paths)):
            return (True, "it was there already") if pledge.action == "create" else (False, "it has not changed")
        namesakes = self.touched.by_base.get(posixpath.basename(pledge.name), [])
        return False, "no such file" + (f"; the changes have {namesakes[0]}" if len(namesakes) == 1 else "")

    def symbol(self, pledge: Pledge, files: Sequence[str]) -> tuple[bool, str] | None:
        word = re.split(r"\.|::", pledge.name)[-1]
        if pledge.action == "delete":
            if change := next((it for it in self.changes if places_of(it.removed, word)), None):
                return True, f"removed from {change.path}"
            left = self.new.definitions(pledge.name)
            return (False, f"still defined at {left[0].where}") if left else None
        if not pledge.firm and any(self.old.holds(path, word) for path in files):
            return None  # sample code repeats what is there
        holders = [change.path for change in self.changes if places_of(change.added, word)]
        for path in holders:
            if found := self.new.defined_in(path, word):
                return True, f"defined at {found[0].where}"
        for path in holders:
            if not is_test(path) and (path in files or not is_prose(path)):
                return True, f"added in {path}"
        if self.old.find(word) and ("." not in pledge.name or not self._lacks_member(pledge.name)):
            return None
        if holders and not any(map(is_test, holders)):
            return True, f"added in {holders[0]}"
        return False, f"only {holders[0]} uses it, and nothing defines it" if holders else "no change adds it"

    def _lacks_member(self, name: str) -> bool:
        return bool(self.new.definitions(name.partition(".")[0])) and not self.new.definitions(name)


def _describe(change: Change) -> str:
    return (
        f"{change.old_path} was renamed to {change.path}" if change.old_path else f"{change.path} was {change.status}"
    )


def _place(passage: Passage, document: Document) -> tuple[int, str]:
    """The line and title of a passage's step. Outside all steps, its section stands in."""
    if passage.step.number:
        return passage.step.line, passage.step.title
    section = document.section_at(passage.line)
    return section.line, section.title or document.title or document.name


def _steps(context: Context, books: _Books) -> Iterator[Step]:
    plan = context.document.name
    pledges = [*promised_files(context), *promised_symbols(context)]
    books.old.expect(re.split(r"\.|::", it.name)[-1] for it in pledges if it.kind == "symbol")
    headings = {_place(it, context.document): it for it in reversed(context.sentences) if it.step.number}
    grouped: dict[tuple[int, str], dict[tuple[str, str], Pledge]] = {place: {} for place in headings}
    in_steps = {(it.name, it.action) for it in pledges if it.passage.step.number and it.firm}
    moved = {it.name for it in pledges if it.action == "delete" and it.kind == "file" and it.firm}
    for pledge in sorted(pledges, key=lambda it: (not it.firm, it.excerpt.start)):
        repeats = not pledge.passage.step.number and (pledge.name, pledge.action) in in_steps
        if not repeats and (pledge.action == "delete" or pledge.name not in moved):
            grouped.setdefault(_place(pledge.passage, context.document), {}).setdefault(
                (pledge.kind, pledge.name), pledge
            )
    all_files = [it.name for it in pledges if it.kind == "file"]
    for (line, title), group in sorted(grouped.items()):
        files = [name for kind, name in group if kind == "file"] or all_files
        promises = []
        for it in sorted(group.values(), key=lambda it: it.excerpt.start):
            if answer := books.file(it) if it.kind == "file" else books.symbol(it, files):
                where = (plan, it.excerpt.line, it.excerpt.text)
                promises.append(
                    Promise(it.kind, it.name, it.action, answer[0], it.firm, *where, answer[1], it.passage.done)
                )
        heading = headings.get((line, title))
        if heading or any(it.sure or not headings for it in promises):  # the prose around steps is no step
            yield Step(
                plan, title, line, heading.done if heading else all(it.ticked for it in promises), tuple(promises)
            )


def _unplanned(contexts: Sequence[Context], changes: Sequence[Change], books: _Books) -> Iterator[str]:
    named: set[str] = set()
    folders: set[str] = set()
    for context in contexts:
        for mention in context.mentions:
            name = context.resolver.plain(mention.name) or mention.name
            paths = [mention.path] if mention.status == "exists" and mention.path else books.touched.ending(name)
            named.update(paths, mention.candidates)
            if mention.intent not in (None, "cite"):
                folders.add(mention.path or name)
    for change in changes:
        covered = change.path in named or change.old_path in named or not folders.isdisjoint(parents(change.path))
        if not covered and not change.generated:
            yield change.path
