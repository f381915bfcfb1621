"""Questions about a repository's symbols. Nothing is read, searched or parsed before it is needed, or twice."""

from collections.abc import Iterable
from functools import cached_property

from planproof.repo.base import Repo
from planproof.repo.roles import is_prose, is_searchable, is_test, is_vendored
from planproof.repo.search import Hits, places_of, search
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition
from planproof.repo.symbols.parsing import definitions_in
from planproof.repo.symbols.sketch import may_define

MOST_PARSED = 12  # files for one name


class Symbols:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._texts: dict[str, str] = {}
        self._outlines: dict[str, list[Definition] | None] = {}
        self._hits: dict[str, Hits] = {}
        self._expected: set[str] = set()

    @cached_property
    def code_files(self) -> list[str]:
        """Source, then settings and data: everything but documents."""
        paths = sorted(path for path in self.repo.files if not is_prose(path) and is_searchable(path))
        return sorted(paths, key=lambda path: language_of(path) is None)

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
        if path not in self._outlines and not self.may_define(path, name):
            return []
        return [it for it in self.outline(path) or () if it.name == name and (not it.local or it.kind != "variable")]

    def expect(self, names: Iterable[str]) -> None:
        """Name what may be asked of `find` later, so that a single pass serves it all. This costs nothing."""
        self._expected.update(names)

    def find(self, name: str) -> Hits:
        """Where the name stands in source and settings; documents do not count."""
        if name not in self._hits:
            self._hits |= search(self.repo, {name, *self._expected} - self._hits.keys(), self.code_files)
        return self._hits[name]

    def definitions(self, name: str, near: Iterable[str] = ()) -> list[Definition]:
        """The definitions of a name, or of `Owner.name`. Where files in `near` have any, the rest is not searched."""
        owner, _, name = name.replace("::", ".").rpartition(".")
        owner = owner.rpartition(".")[2]

        def among(paths: Iterable[str]) -> list[Definition]:
            likely = (path for path in paths if self.may_define(path, name))
            chosen = [path for path in likely if not owner or self.holds(path, owner)][:MOST_PARSED]
            return [it for path in chosen for it in self.defined_in(path, name) if not owner or it.owner == owner]

        return among(near) or among(sorted(self.find(name).lines, key=lambda it: (is_vendored(it), is_test(it))))
