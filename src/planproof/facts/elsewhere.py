"""Files that a plan needs and that are not this repository's to hold.

They belong to another repository or to a dependency, or a generator that the plan runs lays them out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache

from planproof.facts.context import Context
from planproof.facts.cues import cue, file_words
from planproof.facts.mentions import Mention, has_extension
from planproof.facts.text import Passage, Sentence
from planproof.repo.manifests import Manifests
from planproof.repo.patterns import lazy_pattern

_PROJECT = lazy_pattern(
    r"(?<![\w./-])(?:~|/Users|/home|[A-Za-z]:)[/\\](?P<top>\w[\w.-]*+)[/\\](?:\w[\w.-]*+[/\\]){0,8}"
    r"(\w[\w.-]*+)[/\\]?(?![\w/\\.])"
    r"|(?:cd (?:~|\.\.)/|(?<![\w./-])(?:~|\.\.)/(?=\w++-))(\w[\w-]*+)(?!\.\w)"
    r"|github\.com/[\w-]++/(\w[\w.-]*+)"
    r"|`[\w-]++/(\w++-[\w-]++)`"
    r"|(?<![\w./-])(\w++-[\w-]++|\w++(?=`))[`*]{0,3} ?(?:repo(?:sitory)?(?![\w-])|[仓倉][库庫]?)"
    r"|(?:[Rr]epo(?:sitory)?|[仓倉][库庫])[:：* ]{1,5}`(\w[\w.-]*+)`",
    re.ASCII,
)
_WORD = lazy_pattern(r"[a-z\d]+(?:[_-][a-z\d]+)*")
_VERSIONED = lazy_pattern(r"[^/]+[-@]v?\d+\.\d+[^/]*/")


class Elsewhere:
    """Asked only about files that are about to be refuted."""

    def __init__(self, context: Context) -> None:
        self._context, self._tree = context, context.resolver.tree

    def owner(self, name: str) -> str | None:
        """The other project that a missing path belongs to, wherever the plan says so."""
        folders = (name[: slash.start()] for slash in re.finditer("/", name))
        return next(filter(None, map(self._owners.get, (name, *folders))), None)

    def prefix(self, name: str) -> str | None:
        """A first folder that reads like a project's name, as in `billing-api/src/main.go`."""
        first, _, rest = name.partition("/")
        layout, repo = file_words("layout"), self._context.repo
        if first.lower() in layout or first in repo.folders:
            return None
        if _VERSIONED.match(name) or ("/" in rest and rest in repo.files):
            return first
        second, slash, _ = rest.partition("/")
        is_top = slash and (second in layout or second in repo.folders)
        return first if is_top and not self._tree.is_anchored(name) else None

    def dependency(self, mention: Mention) -> str | None:
        """A dependency that is being discussed where the mention stands."""
        words = (word for scope in _scopes(mention.passage) for word in _words(scope))
        return next((word for word in words if word in self._dependencies), None)

    def is_scaffolded(self, name: str) -> bool:
        """Whether a generator that the plan runs may lay the file out: its folder is new, or all files of its kind."""
        folder = self._tree.missing_folder(name)
        if folder is None and name.rpartition(".")[2] in self._tree.extensions:
            return False
        return self._runs_generator and (folder is None or self._context.creates(folder))

    @cached_property
    def _runs_generator(self) -> bool:
        return bool(cue("generator").search(self._context.document.text))

    @cached_property
    def _dependencies(self) -> set[str]:
        names = (name for it in self._context.shared(Manifests).all for name in it.dependencies)
        last = (re.split("[/:]", re.sub(r"/v\d+$", "", name))[-1] for name in names)
        return {word for name in last for word in _words(name) if len(word) > 3} - self._own_names

    @cached_property
    def _own_names(self) -> set[str]:
        repo = self._context.repo
        title = (repo.read("README.md") or "").lstrip().partition("\n")[0][:80]
        folders = (it.rpartition("/")[2] for it in repo.folders if it.count("/") < 2)
        names = [repo.root.name, title, title.strip("# ").replace(" ", "-"), *folders]
        return {word for name in names for word in _words(name)} | file_words("layout")

    @cached_property
    def _projects(self) -> set[str]:
        """What the plan calls other projects: folders outside this one, repositories by name, first parts of paths."""
        matches = _PROJECT.finditer(self._context.document.text)
        # `~/lib/db` is also how some projects import their own modules.
        named = [it[it.lastindex or 0].rstrip(".") for it in matches if it["top"] not in self._tree.folders.by_base]
        named += filter(None, (self.prefix(m.name) for m in self._context.mentions if m.status == "missing"))
        modules = (name for name in named if any(map(self._context.resolver.is_known, (f"{name}.js", f"{name}.jsx"))))
        names = {name for name in named if not has_extension(name)}.difference(modules)
        return {word for name in names for word in _words(name)[:1]} - self._own_names

    @cached_property
    def _owners(self) -> dict[str, str]:
        """By missing path, and by the missing folder that holds it."""
        mentions = [m for m in self._context.mentions if not m.continues and m.form != "command"]
        missing = [m for m in mentions if m.status == "missing"]
        # Where most files are found, the plan is speaking of this repository, whatever else it names.
        balance: Counter[object] = Counter()
        for mention in mentions:
            if mention.status == "missing" or (mention.status == "exists" and "/" in mention.name):
                balance.update(dict.fromkeys(_groups(mention), 1 if mention.status == "missing" else -1))
        owners: dict[str, str] = {}
        for mention in missing:
            for scope, group in zip(_scopes(mention.passage), _groups(mention), strict=True):
                project = next((word for word in _words(scope) if word in self._projects), None)
                if project and balance[group] > 0 and not self.prefix(mention.name):
                    name = self._context.resolver.plain(mention.name) or mention.name
                    owners.setdefault(self._tree.missing_folder(name) or name, project)
        return owners


@lru_cache(maxsize=64)
def _words(text: str) -> tuple[str, ...]:
    """Each word once. The paths of one sentence ask for the same text again and again."""
    return tuple(dict.fromkeys(word.replace("_", "-") for word in _WORD.findall(text.lower())))


def _scopes(passage: Passage) -> Iterator[str]:
    """The words that say what a passage is about: its own, what introduces it, its heading, and its step's."""
    yield passage.text if isinstance(passage, Sentence) else ""
    yield passage.lead.text if passage.lead else ""
    yield passage.headings[-1] if len(passage.headings) > 1 else ""
    yield passage.step.title


def _groups(mention: Mention) -> tuple[object, ...]:
    """What a mention shares with all others in each of its scopes."""
    passage = mention.passage
    return passage, ("lead", passage.lead), passage.headings, passage.step
