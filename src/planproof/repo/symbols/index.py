"""Questions about a repository's symbols. Nothing is read, searched or parsed before it is needed, or twice."""

from collections.abc import Iterable
from functools import cached_property
from typing import Literal

from planproof.repo.base import Repo
from planproof.repo.roles import is_prose, is_searchable, is_test, is_vendored
from planproof.repo.search import Hits, places_of, search
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition
from planproof.repo.symbols.parsing import definitions_in
from planproof.repo.symbols.sketch import declares, may_define, parts_around, top_level_starts

Role = Literal["source", "data", "prose"]  # source: in a language that is parsed

MOST_PARSED = 12  # files for one name
_PARSED_WHOLE = 8000  # characters
# Languages in which a declaration that starts its line is inside no other.
_FLAT = (".py", ".go", ".rs", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs")


class Symbols:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._texts: dict[str, str] = {}
        self._outlines: dict[str, list[Definition] | None] = {}
        self._defined: dict[tuple[str, str], list[Definition]] = {}
        self._starts: dict[str, list[int]] = {}
        self._hits: dict[Role, dict[str, Hits]] = {"source": {}, "data": {}}
        self._expected: set[str] = set()

    def text(self, path: str) -> str:
        """The file's text; empty where it has none."""
        if path not in self._texts:
            self._texts[path] = self.repo.read(path) or ""
        return self._texts[path]

    def holds(self, path: str, name: str) -> bool:
        """Whether the name stands anywhere in the file as a whole word."""
        return bool(places_of(self.text(path), name))

    def may_define(self, path: str, name: str) -> bool:
        """False where the file surely does not define the name. It takes no parsing."""
        return language_of(path) is not None and may_define(self.text(path), name)

    def outline(self, path: str) -> list[Definition] | None:
        """All that the file defines; None where its language is not parsed."""
        if path not in self._outlines:
            self._outlines[path] = definitions_in(path, self.text(path))
        return self._outlines[path]

    def defined_in(self, path: str, name: str) -> list[Definition]:
        """The file's definitions of that name, other than a function's own variables."""
        if (path, name) not in self._defined:
            found = self._outlines.get(path) or self._parse_for(path, name) or ()
            self._defined[path, name] = [
                it for it in found if it.name == name and (not it.local or it.kind != "variable")
            ]
        return list(self._defined[path, name])

    def _parse_for(self, path: str, name: str) -> list[Definition] | None:
        if not self.may_define(path, name):
            return None
        text = self.text(path)
        if len(text) < _PARSED_WHOLE or not path.endswith(_FLAT):
            return self.outline(path)
        if path not in self._starts:
            self._starts[path] = top_level_starts(text)
        part = parts_around(text, name, self._starts[path])
        return definitions_in(path, part) if 3 * len(part) < 2 * len(text) else self.outline(path)

    def expect(self, names: Iterable[str]) -> None:
        """Name what may be asked of `find` later, so that a single pass serves it all. This costs nothing."""
        self._expected.update(names)

    def find_in_source(self, name: str) -> Hits:
        """Where the name stands in the languages that are parsed."""
        return self._search(name, "source")

    def find(self, name: str) -> Hits:
        """Where the name stands in source, and then in settings and data. Documents do not count."""
        source, rest = self._search(name, "source"), self._search(name, "data")
        return Hits(source.lines | rest.lines, source.more or rest.more)

    def _search(self, name: str, role: Role) -> Hits:
        hits = self._hits[role]
        if name not in hits:
            hits |= search(self.repo, {name, *self._expected} - hits.keys(), self.by_role[role])
        return hits[name]

    @cached_property
    def by_role(self) -> dict[Role, list[str]]:
        """The files that are worth searching, in order."""
        paths: dict[Role, list[str]] = {"source": [], "data": [], "prose": []}
        for path in sorted(filter(is_searchable, self.repo.files)):
            paths["source" if language_of(path) else "prose" if is_prose(path) else "data"].append(path)
        return paths

    def definitions(self, name: str, near: Iterable[str] = ()) -> list[Definition]:
        """The definitions of a name, or of `Owner.name`. Where files in `near` have any, the rest is not searched."""
        owner, _, name = name.replace("::", ".").rpartition(".")
        owner = owner.rpartition(".")[2]

        def among(paths: Iterable[str]) -> list[Definition]:
            likely = (path for path in paths if self.may_define(path, name))
            chosen = [path for path in likely if not owner or self.holds(path, owner)]
            declaring = [path for path in chosen if declares(self.text(path), name)]
            chosen = (declaring if declaring and not owner else chosen)[:MOST_PARSED]
            return [it for path in chosen for it in self.defined_in(path, name) if not owner or it.owner == owner]

        return among(near) or among(
            sorted(self.find_in_source(name).lines, key=lambda it: (is_vendored(it), is_test(it)))
        )
