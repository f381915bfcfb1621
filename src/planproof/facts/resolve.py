"""Turns a path as a plan writes it into the file that it means, in the repository or among those the plan makes."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import translate
from functools import cached_property

from planproof.facts.mentions import Mention, has_extension, is_pattern
from planproof.repo import Repo
from planproof.repo.base import normal, parents
from planproof.repo.patterns import lazy_pattern

# An import names the compiled file; the repository holds its source.
_SOURCES = {"js": ("ts", "tsx"), "jsx": ("tsx",), "mjs": ("mts",), "cjs": ("cts",)}
_MODULE_ENDINGS = ("py", "ts", "tsx", "js", "jsx", "go", "rs", "rb", "java", "kt", "md", "vue", "php")
_CONTENTS = lazy_pattern(r"(?<=\w)/\*+$")  # to create `web/*` is to create `web`


class PathIndex:
    """Paths, found by any of their endings."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self.by_base: dict[str, list[str]] = {}
        for path in paths:
            self.by_base.setdefault(path.rpartition("/")[2], []).append(path)
        self._by_tail: dict[str, dict[str, list[str]]] = {}

    def ending(self, name: str) -> list[str]:
        base = name.rpartition("/")[2]
        if base not in self.by_base:
            return []
        if base not in self._by_tail:
            tails = self._by_tail[base] = {}
            for path in sorted(self.by_base[base]):
                for start in (0, *(slash.end() for slash in re.finditer("/", path))):
                    tails.setdefault(path[start:], []).append(path)
        return self._by_tail[base].get(name, [])


class Tree:
    """The repository's names, indexed once for all plans."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo

    @cached_property
    def files(self) -> PathIndex:
        return PathIndex(self.repo.files)

    @cached_property
    def folders(self) -> PathIndex:
        return PathIndex(self.repo.folders)

    @cached_property
    def children(self) -> dict[str, list[str]]:
        """The names of the files in each folder."""
        found: dict[str, list[str]] = {}
        for path in self.repo.files:
            folder, _, base = path.rpartition("/")
            found.setdefault(folder, []).append(base)
        return {folder: sorted(names) for folder, names in found.items()}

    @cached_property
    def extensions(self) -> dict[str, list[str]]:
        """The names of the files of each kind."""
        found: dict[str, list[str]] = {}
        for base in sorted(self.files.by_base):
            found.setdefault(base.rpartition(".")[2], []).append(base)
        return found

    def is_anchored(self, name: str) -> bool:
        """Whether a path starts with the name of any of the repository's folders."""
        return "/" in name and name.partition("/")[0] in self.folders.by_base

    def missing_folder(self, name: str) -> str | None:
        """The outermost folder of a path that is not there."""
        return next((it for it in reversed([*parents(name)]) if it not in self.repo.folders), None)


class Resolver:
    def __init__(self, tree: Tree, plan_name: str) -> None:
        self.tree, self.repo = tree, tree.repo
        self._plan_name = plan_name
        self._plan_folder = "" if posixpath.isabs(plan_name) else posixpath.dirname(plan_name)
        self._found: dict[str, Sequence[str]] = {}
        self.made: set[str] = set()
        self.promised: set[str] = set()  # of those, what is stated to be new
        self._made_index = PathIndex()
        self._made_folders = PathIndex()

    def plain(self, name: str) -> str | None:
        """The name from the repository's top, or its tail. None where it points outside."""
        name = name.replace("\\", "/")
        if name.startswith("/"):
            return self.repo.relative(name)
        if name.startswith("../"):
            return normal(posixpath.join(self._plan_folder, name))
        return None if re.match(r"~|[A-Za-z]:/", name) else normal(name.removeprefix("@"))

    def existing(self, name: str) -> Sequence[str]:
        """The files or folders that a name can mean: one, several for an ambiguous short form, or none."""
        if name not in self._found:
            self._found[name] = self._look_up(name)
        return self._found[name]

    def is_known(self, name: str) -> bool:
        return not is_pattern(name) and bool(self.existing(name))

    def _look_up(self, name: str) -> Sequence[str]:
        if name.startswith("../") and self.plain(name) not in self.repo.files:
            # Relative to some file other than the plan, as in a quoted import.
            tail = re.sub(r"^(?:\.\./)+", "", name)
            if ("/" in tail or tail.rpartition(".")[2] in _SOURCES) and (found := self.existing(tail)):
                return found
        plain = self.plain(name) or (normal(name[1:]) if name.startswith("/") and has_extension(name) else None)
        if not plain:
            return ()
        beside = posixpath.join(self._plan_folder, plain)
        spellings = dict.fromkeys([plain, *(unicodedata.normalize(form, plain) for form in ("NFC", "NFD"))])
        for path in (*spellings, beside, name.rstrip("/")):
            if path in self.repo.files or path in self.repo.folders or path == self._plan_name:
                return (path,)
        if is_pattern(plain):
            return self._matching(plain)
        if "/" in plain and self.repo.exists(plain):
            return (plain,)
        stem, _, extension = plain.rpartition(".")
        endings = [*spellings, *(f"{stem}.{source}" for source in _SOURCES.get(extension, ()))]
        if not has_extension(plain):
            if folders := self.tree.folders.ending(plain):
                return folders
            endings += [f"{plain}.{ending}" for ending in _MODULE_ENDINGS if "/" in plain]
        if plain.startswith(f"{self.repo.root.name}/") and (inner := plain.partition("/")[2]) in self.repo.files:
            return (inner,)
        return next(filter(None, map(self.tree.files.ending, endings)), ())

    def _matching(self, pattern: str) -> Sequence[str]:
        """What a glob or an ellipsis covers, looked for only where its last part or its folder is spelled out."""
        folder, _, base = pattern.rpartition("/")
        pattern = re.sub(r"(?:\.\.\.|…|\*\*)/?", "*", pattern)
        if pattern.count("*") > 3:
            return ()
        if not is_pattern(base):
            paths = self.tree.files.by_base.get(base, [])
        else:
            folders = self.tree.folders.ending(folder)[:20]
            paths = [f"{it}/{child}" for it in folders for child in self.tree.children.get(it, ())]
        if not paths:
            return ()
        matches = re.compile(f"(?:.*/)?{translate(pattern.replace('[', '[[]'))}").match
        return sorted(filter(matches, paths))

    def plan_to_make(self, mentions: Iterable[Mention]) -> None:
        """Take note of the paths that the plan, or its family, brings into being."""
        for mention in mentions:
            plain = self.plain(_CONTENTS.sub("", mention.name))
            if plain and (mention.firm or not self.existing(mention.name)):
                self.made.add(plain)
            if plain and (mention.stated or mention.moved_from):
                self.promised.add(plain)
            if plain and mention.moved_from and not has_extension(plain):
                self.made.add(f"{plain}/{mention.moved_from.name.rstrip('/').rpartition('/')[2]}")
        self._made_index = PathIndex(self.made)
        self._made_folders = PathIndex({folder for path in self.made for folder in parents(path)})

    def planned(self, name: str) -> str | None:
        """The fullest name under which the plan makes this file or folder."""
        plain = self.plain(name)
        if not plain:
            return None
        if found := self._made_index.ending(plain) or self._made_folders.ending(plain):
            return plain if plain in self.made else found[0]
        if name.startswith(("./", "../")) and not self.existing(name):  # as in an import
            stem, _, extension = name.lstrip("./").rpartition(".")
            for source in (extension, *_SOURCES.get(extension, ())):
                if found := self._made_index.ending(f"{stem}.{source}"):
                    return found[0]
        tails = (plain[slash.end() :] for slash in re.finditer("/", plain))
        if any(tail in self.made and not self.existing(tail) for tail in tails):
            return plain
        inside = (it for it in parents(plain) if it in self.made and it not in self.repo.folders)
        return plain if any(inside) else None

    def resolve(self, mention: Mention) -> None:
        """Set the mention's status and path."""
        if mention.continues:
            first = mention.continues
            self.resolve(first)  # it may come later: "lines 10-25 of x"
            mention.status, mention.path, mention.candidates = first.status, first.path, first.candidates
            return
        found, plain = self.existing(mention.name), self.plain(mention.name)
        planned = self.planned(mention.name)
        if planned and list(found) != [plain] and not (found and mention.lines):
            mention.status, mention.path = "planned", planned
        elif len(found) == 1:
            mention.status, mention.path = "exists", found[0]
        elif found:
            mention.status, mention.candidates = "ambiguous", tuple(found[:50])
        else:
            mention.status = "missing" if plain and not is_pattern(plain) else "unknown"
        if mention.intent == "create" and not mention.stated and mention.status in ("exists", "ambiguous"):
            mention.intent = "modify"  # "Test: x" and "write x" add to a file that is there
