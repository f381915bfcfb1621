"""Weighs a path that is not there and that the plan does not say it makes.

Most of these are no mistake: a new file that nobody marked as new, an example, a file that a program writes.
So the plan has to show, by its wording or by the path's shape, that it takes the file to be there.
"""

from collections import Counter
from functools import cached_property
from itertools import pairwise
from typing import Literal

from planproof.facts.context import Context
from planproof.facts.cues import cue, file_words
from planproof.facts.elsewhere import Elsewhere
from planproof.facts.family import is_part
from planproof.facts.languages import is_unread
from planproof.facts.mentions import Mention, has_extension
from planproof.facts.series import Series
from planproof.facts.suggest import Suggestion, from_history, suggest
from planproof.facts.text import Sentence
from planproof.repo.patterns import lazy_pattern

Outcome = Literal["error", "warning", "unverifiable", "planned"]

_MOST_UNEXPLAINED = 2  # with more missing files than this, the plan simply does not mark its new ones
_MOST_LOOKED_UP = 200  # in git's history
_PLAIN_FILE = lazy_pattern(
    r"(?![A-Z][A-Za-z\d]*\.js$)[^\W_][\w-]*(?:\.test|\.spec)?\.\w+"
)  # not Chart.js, _test.go, a.d.ts
_LIBRARY = lazy_pattern(r"[a-z\d]+\.js|[A-Z][a-z]+\.py")  # without backticks: a product, or a word in a title
_ENDING = lazy_pattern(r"[._](?:test|spec|stories|module|d)\.\w+")
_NAME_PART = lazy_pattern(r"[A-Z]?[a-z]+")


class Absences:
    def __init__(self, context: Context) -> None:
        self.repo, self.resolver, self.tree = context.repo, context.resolver, context.resolver.tree
        self.own_name = context.document.name.rpartition("/")[2]
        self._mentions = context.mentions
        self.missing = [m for m in context.mentions if m.status == "missing" and not m.continues]
        self.marks_new_files = any(m.intent == "create" and m.firm for m in context.mentions)
        self.disowned = {m.name for m in self.missing if m.disowned}
        self.first_possible: dict[str, Mention] = {}  # by file name: where the wording first allows that it is new
        for mention in self.missing:
            if mention.may_create or (mention.listed and not mention.stated and not self.marks_new_files):
                self.first_possible.setdefault(_base(mention.name), mention)
        self.series, self.elsewhere = Series(context), Elsewhere(context)
        self._suggestions: dict[str, Suggestion | None] = {}

    def weigh(self, mention: Mention) -> tuple[Outcome, str, Suggestion | None]:
        outcome, evidence = self._outcomes[mention]
        if outcome == "unverifiable":
            return outcome, evidence, None
        name = self._name(mention)
        if name not in self._history:
            outcome, evidence = self._excuse(mention, name, outcome, evidence)
            if outcome in ("unverifiable", "planned"):
                return outcome, evidence, None
        better = self._history.get(name) or self._suggestion(name)
        if better and better.sure and not _is_needed(mention) and _base(name) in self.first_possible:
            better = Suggestion(better.path, better.why)
        return outcome, evidence + (f"; {better.why}" if better else ""), better

    def _excuse(self, mention: Mention, name: str, outcome: Outcome, evidence: str) -> tuple[Outcome, str]:
        """The costlier reasons why a file that never was here may be no mistake."""
        if maker := self.series.maker(name):
            if maker.built:
                return "warning", f"{evidence}, though {maker.plan} was to create it"
            return "planned", f"not there yet: {maker.plan} creates it"
        better = self._suggestion(name)
        prefix = self.elsewhere.prefix(name)
        if better and better.close and better.path.count("/") != name.count("/") and not prefix:
            return outcome, evidence  # a slip of one level is far likelier
        if project := self.elsewhere.owner(name) or (None if _is_ordered(mention) else prefix):
            if name.count("/") >= 2 and not self.tree.missing_folder(name):
                return "warning", evidence  # two projects seldom share so deep a folder
            return "unverifiable", f"not there, but it may be a file of {project}"
        is_bare = "/" not in name and not better and not _is_ordered(mention)
        if is_bare and (dependency := self.elsewhere.dependency(mention)):
            return "unverifiable", f"not there, but it may be a file of {dependency}"
        if self.elsewhere.is_scaffolded(name):
            return "unverifiable", "not there, but a generator that the plan runs may make it"
        folder = self.tree.missing_folder(name)
        in_new_folder = folder and self.resolver.planned(folder) == folder
        if in_new_folder and not _is_needed(mention) and mention.intent != "cite":
            return "unverifiable", "not there, but its folder is one that the plan makes"
        if outcome == "error" and (prefix or in_new_folder or self.series.is_sequel):
            return "warning", evidence
        return outcome, evidence

    @cached_property
    def _outcomes(self) -> dict[Mention, tuple[Outcome, str]]:
        return {mention: self._outcome(mention) for mention in self.missing}

    @cached_property
    def _history(self) -> dict[str, Suggestion]:
        refuted = (self._name(m) for m, (outcome, _) in self._outcomes.items() if outcome != "unverifiable")
        return from_history(list(dict.fromkeys(refuted))[:_MOST_LOOKED_UP], self.repo)

    @cached_property
    def _unexplained(self) -> Counter[bool]:
        """How many missing files have no word about them at all: those in lists of files (True), and the others."""
        names = {
            (mention.listed, mention.name)
            for mention in self.missing
            if _is_unexplained(mention) and mention.form in ("code", "prose") and not mention.hedged
            if has_extension(mention.name) and _base(mention.name) not in self.first_possible
            if self.tree.is_anchored(mention.name) or _is_source(mention.name)
        }
        return Counter(listed for listed, _ in names)

    @cached_property
    def _spares(self) -> set[Mention]:
        """Each path of "`a` or `b`" whose other choice is there."""
        found: set[Mention] = set()
        for first, second in pairwise(self._mentions):
            if first.passage is second.passage and (first.status == "missing") != (second.status == "missing"):
                gap = first.passage.text[first.excerpt.to : second.excerpt.at]
                if cue("either").fullmatch(gap.strip("` ,，(（")) and not (first.lines or second.lines):
                    found |= {first, second}
        return {it for it in found if it.status == "missing" and not self._is_misplaced(it, self._name(it))}

    def _stands_out(self, mention: Mention) -> bool:
        if mention.intent != "cite" and not mention.stated and is_unread(mention.passage):
            return False  # its words may well say that the file is new
        if not _is_unexplained(mention):
            return True
        numbered = _base(mention.name)[:1].isdigit()  # the next migration, today's report
        return not numbered and self._unexplained[mention.listed] <= _MOST_UNEXPLAINED

    def _outcome(self, mention: Mention) -> tuple[Outcome, str]:
        name = self._name(mention)
        if mention.disowned:
            return "unverifiable", "not there, and the plan does not say that it is"
        if _ENDING.fullmatch(name):
            return "unverifiable", "not there, but it is only the ending of a name"
        if mention in self._spares:
            return "unverifiable", "not there, but the file that the plan offers in its place is"
        is_folder = mention.name.endswith("/") and _is_needed(mention) and mention.firm and self._is_rooted(name)
        is_file = has_extension(name) or self._ends_like_a_file(name)
        if not (is_file or is_folder) or _is_made_up(mention, name) or mention.form == "command":
            return "unverifiable", "not there, and may be no file of this repository"
        if _base(name) == self.own_name and not is_part(name):
            return "unverifiable", "not there, but it is this plan's own name"
        if self.repo.in_submodule(name):
            return "unverifiable", "in a submodule"
        if mention.name.startswith("../") and mention.form != "link" and not name.endswith(".md"):
            return "unverifiable", "not there, but it may be relative to another file"
        if mention.form == "tree":
            outcome = self._weigh_tree_entry(mention, name)
        else:
            outcome = self._weigh_path(mention, name) if "/" in name else self._weigh_bare_name(mention, name)
        if outcome == "unverifiable":
            return outcome, "not there; the wording leaves open whether it should be"
        if self.repo.is_ignored(name + "/" * is_folder):
            if not (_is_needed(mention) and self._is_misplaced(mention, name)):
                return "unverifiable", "ignored by git"
            outcome = "warning"
        return ("warning", "no such folder") if is_folder else (outcome, "no such file")

    def _weigh_path(self, mention: Mention, name: str) -> Outcome:
        possible = self.first_possible.get(_base(name))
        rooted, misplaced = self._is_rooted(name), self._is_misplaced(mention, name)
        if _is_ordered(mention) or (_is_needed(mention) and (misplaced or self.tree.is_anchored(name))):
            earlier = self._made_earlier(mention, possible)
            if earlier and _is_task_for(earlier) and not misplaced and not mention.lines:
                return "unverifiable"
            in_doubt = (
                mention.hedged or mention.name in self.disowned or earlier or mention.may_create or mention.passage.done
            )
            proved = (rooted or _is_ordered(mention)) if misplaced else self._is_alone(mention, name)
            return "error" if proved and not in_doubt else "warning"
        if misplaced:
            return "warning"
        in_real_folder = rooted or (_is_source(_base(name)) and self.tree.folders.ending(name.rpartition("/")[0]))
        if not in_real_folder or possible or mention.hedged or mention.name in self.disowned:
            return "unverifiable"
        return "warning" if self._stands_out(mention) else "unverifiable"

    def _is_alone(self, mention: Mention, name: str) -> bool:
        """Whether just this file is missing. A whole missing folder may be another repository's or another plan's."""
        folder = self.tree.missing_folder(name)
        if folder is None:
            return True
        return (_is_ordered(mention) or (bool(mention.lines) and self._is_rooted(name))) and len(
            self._needed_in[folder]
        ) == 1

    @cached_property
    def _needed_in(self) -> dict[str | None, set[str]]:
        found: dict[str | None, set[str]] = {}
        for name in map(self._name, filter(_is_needed, self.missing)):
            found.setdefault(self.tree.missing_folder(name), set()).add(name)
        return found

    @staticmethod
    def _made_earlier(mention: Mention, possible: Mention | None) -> Mention | None:
        """An earlier mention that may be what makes the file, such as "implement the parser as `x`"."""
        if possible and possible.may_create and possible.form != "command" and possible.intent in (None, "create"):
            return possible if possible.excerpt.start < mention.excerpt.start else None
        return None

    def _weigh_bare_name(self, mention: Mention, name: str) -> Outcome:
        """Data files and other projects' files go by bare names too, so it takes more to refute one."""
        if _is_ordered(mention) and name not in self.first_possible and not mention.passage.done:
            return "error" if _is_source(name) and mention.form == "code" and name not in self.disowned else "warning"
        if name in self.first_possible or mention.hedged or name in self.disowned or not _PLAIN_FILE.fullmatch(name):
            return "unverifiable"
        if name.rpartition(".")[2] not in self.tree.extensions:
            return "unverifiable"
        if not self._stands_out(mention):
            return "unverifiable"
        if mention.form == "prose" and not _is_needed(mention) and _LIBRARY.fullmatch(name):
            return "unverifiable"
        if _is_source(name):
            return "warning"
        better = self._suggestion(name)
        return "warning" if better and better.close else "unverifiable"

    def _weigh_tree_entry(self, mention: Mention, name: str) -> Outcome:
        """A diagram may skip levels, so a file of that name anywhere is enough to leave it alone."""
        marked = mention.firm and mention.intent in ("modify", "delete", "cite")
        in_real_folder = name.rpartition("/")[0] in self.repo.folders
        return "warning" if marked and in_real_folder and _base(name) not in self.tree.files.by_base else "unverifiable"

    def _is_misplaced(self, mention: Mention, name: str) -> bool:
        """Whether the file stands one folder away. A sibling folder's file is also what a new one is modelled on."""
        better = self._suggestion(name) if _base(name) in self.tree.files.by_base else None
        if not better or not better.close or not (better.sure or self._is_rooted(name)):
            return False
        sibling = better.path.count("/") == name.count("/")
        possible = self.first_possible.get(_base(name))
        return not (sibling and possible and possible.may_create and not _is_needed(mention))

    def _ends_like_a_file(self, name: str) -> bool:
        """Whether files of this repository end so, though the ending is not a common one."""
        stem, _, extension = _base(name).rpartition(".")
        return bool(stem) and self._is_rooted(name) and extension in self.tree.extensions

    def _is_rooted(self, name: str) -> bool:
        return "/" in name and name.partition("/")[0] in self.repo.folders

    def _name(self, mention: Mention) -> str:
        return self.resolver.plain(mention.name) or mention.name

    def _suggestion(self, name: str) -> Suggestion | None:
        if name not in self._suggestions:
            self._suggestions[name] = suggest(name, self.tree)
        return self._suggestions[name]


def _base(name: str) -> str:
    return name.rpartition("/")[2]


def _is_needed(mention: Mention) -> bool:
    return bool(mention.lines) or (mention.stated and mention.intent in ("modify", "delete"))


def _is_unexplained(mention: Mention) -> bool:
    return mention.intent is None or (mention.listed and mention.intent == "modify" and not mention.stated)


def _is_task_for(mention: Mention) -> bool:
    """As in "- [ ] `tests/test_a.py`: cover the parser", which is how task lists ask for a new file."""
    return mention.listed and mention.may_create and isinstance(mention.passage, Sentence) and mention.passage.has_box


def _is_ordered(mention: Mention) -> bool:
    """The plainest way to need a file: "Modify: `x`" or "Delete `x`", with nothing before it and no doubt."""
    return mention.listed and mention.firm and mention.intent in ("modify", "delete") and not mention.may_create


def _is_source(name: str) -> bool:
    return "/" not in name and name.rpartition(".")[2] in file_words("sources")


def _is_made_up(mention: Mention, name: str) -> bool:
    if "path/to/" in name or _is_ordered(mention):
        return "path/to/" in name
    *folders, base = name.split("/")
    stems = [part.partition(".")[0].lower() for part in (*folders, base)]
    return (
        not file_words("placeholders").isdisjoint(stems)
        or not file_words("nonsense").isdisjoint(word.lower() for word in _NAME_PART.findall(base))
        or (not folders and not mention.lines and stems[0] in file_words("stand_ins"))
        or any("." in it and _is_source(it) for it in folders)  # "a.py/b.py" names two files
    )
