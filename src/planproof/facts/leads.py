"""Files that a plan may have missed. Each signal alone is weak, so they are ranked together and are never warnings."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from planproof.facts.context import Context
from planproof.facts.cues import cue
from planproof.facts.promises import code_name
from planproof.repo import Repo
from planproof.repo.generated import is_generated
from planproof.repo.history import Changeset, recent_changesets
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_prose, is_searchable, is_test
from planproof.repo.symbols import Symbols, language_of

Sign = tuple[str, float, str]  # a file, how strongly it is pointed at (0 to 1), and why

MOST_NAMES = 150
_SWEEPING = 40  # a commit of more files says nothing about any two of them
_WIDELY_USED = 25
_TEST_MARKS = lazy_pattern(r"^test[_-]|[._-](?:tests?|spec)$|(?<=[a-z0-9])(?:Tests?|Spec)$")


@dataclass(frozen=True)
class Lead:
    path: str
    reasons: tuple[str, ...]


def named_in(contexts: Sequence[Context]) -> dict[str, bool]:
    """The identifiers in a plan's inline code, each with whether it stands in a sentence that changes something."""
    names: dict[str, bool] = {}
    for sentence in (it for context in contexts for it in context.sentences if it.code_spans):
        changes = any(cue(verb).search(sentence.prose) for verb in ("modify", "delete", "move"))
        for name in filter(None, (code_name(code.text) for code in sentence.codes)):
            if name in names or len(names) < MOST_NAMES:
                names[name] = names.get(name, False) or changes
    return names


def last_part(name: str) -> str:
    return re.split(r"\.|::", name)[-1]


def find_leads(contexts: Sequence[Context], symbols: Symbols, count: int = 8) -> list[Lead]:
    repo = symbols.repo
    mentions = [mention for context in contexts for mention in context.mentions]
    worked_on = [
        it for it in mentions if it.path and not it.hedged and (it.may_create or it.intent not in (None, "cite"))
    ]
    worked_on = worked_on or [it for it in mentions if it.path]
    changed = {it.path for it in worked_on if it.path and it.path in repo.files}
    created = {it.path for it in worked_on if it.path and it.status == "planned"}
    named = {path for it in mentions for path in (it.path, *it.candidates[:3])}
    history = [it for it in recent_changesets(repo) if len(it.files) <= _SWEEPING]
    signs: dict[str, list[tuple[float, str]]] = {}
    for signal in (
        _paired_tests(repo, changed),
        _users(symbols, named_in(contexts), changed),
        _changed_together(history, changed),
        _registrations(history, created),
    ):
        by_path: dict[str, list[tuple[float, str]]] = {}
        for path, weight, why in signal:
            if path not in named and path in repo.files:
                by_path.setdefault(path, []).append((weight, why))
        for path, found in by_path.items():
            (weight, why), *rest = sorted(found, reverse=True)
            signs.setdefault(path, []).append((weight + 0.3 * sum(it for it, _ in rest[:4]), why))
    wanted = (path for path in signs if not is_prose(path) and is_searchable(path) and not is_generated(path))
    ranked = sorted(wanted, key=lambda path: (-sum(weight for weight, _ in signs[path]), path))
    return [Lead(path, tuple(why for _, why in sorted(signs[path], reverse=True))) for path in ranked[:count]]


def _stem(path: str) -> str:
    return posixpath.basename(path).rpartition(".")[0]


def _paired_tests(repo: Repo, changed: set[str]) -> Iterator[Sign]:
    sources = {path for path in changed if language_of(path) and not is_test(path)}
    stems = {_stem(path) for path in sources}
    tests = sorted(path for path in repo.files if _TEST_MARKS.sub("", _stem(path)) in stems and is_test(path))
    for source in sources:
        folders = set(source.split("/")[:-1])
        paired = [test for test in tests if _TEST_MARKS.sub("", _stem(test)) == _stem(source) and language_of(test)]
        if paired:
            yield min(paired, key=lambda test: len(folders ^ set(test.split("/")[:-1]))), 0.45, f"tests {source}"


def _users(symbols: Symbols, names: dict[str, bool], changed: Iterable[str]) -> Iterator[Sign]:
    """Other users of what the plan names and its files define."""
    sources = sorted(filter(language_of, changed))[:40]
    symbols.expect(map(last_part, names))
    for name, is_changed in names.items():
        word = last_part(name)
        hits = symbols.find(word)
        if hits.more or len(hits.lines) > _WIDELY_USED:
            continue
        if any(symbols.defined_in(path, word) for path in sources if path in hits.lines):
            weight = (0.6 if is_changed else 0.3) * min(1, (4 / len(hits.lines)) ** 0.5)
            yield from ((path, weight, f"uses {word} (line {lines[0]})") for path, lines in hits.lines.items())


def _changed_together(history: Sequence[Changeset], changed: set[str]) -> Iterator[Sign]:
    for source in changed:
        commits = [it.files for it in history if source in it.files]
        for path, times in Counter(path for files in commits for path in files).items():
            if times > 1:
                weight = times / (len(commits) + 3) * (0.5 if is_prose(source) else 1)
                yield path, weight, f"changed in {times} of the last {len(commits)} commits to {source}"


def _registrations(history: Sequence[Changeset], created: set[str]) -> Iterator[Sign]:
    for folder in {posixpath.dirname(path) for path in created} - {""}:
        commits = [it.files - it.added for it in history if any(posixpath.dirname(new) == folder for new in it.added)]
        for path, times in Counter(path for files in commits for path in files).items():
            if times > 1:
                yield (
                    path,
                    min(1, 1.5 * times / (len(commits) + 3)),
                    f"changed {times} of the {len(commits)} times {folder}/ gained a file",
                )
