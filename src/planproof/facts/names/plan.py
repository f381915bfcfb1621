"""A plan's names as a whole: which of them it makes itself, and where to look for the others."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from planproof.facts.context import Context
from planproof.facts.mentions import Mention
from planproof.facts.names import stance
from planproof.facts.names.finding import Name, find_names
from planproof.facts.names.phrases import says
from planproof.facts.text import Passage, Step
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_prose, is_searchable, is_test
from planproof.repo.search import Hits, search
from planproof.repo.symbols import Definition, Symbols, language_of
from planproof.repo.symbols.sketch import may_define

WORD = lazy_pattern(r"[A-Za-z_$][A-Za-z0-9_$]*")
_MOST_CANDIDATES = 8
_MOST_NAMESAKES = 3
_NAMED_ALIKE = ("java", "kt", "cs", "php", "swift", "ts", "tsx", "h", "hpp", "cpp")
_NAMED_IN_SNAKE_CASE = ("rb", "py", "rs")
# Bounds that keep the time for a huge plan linear. No plan that a person reads comes near them.
_MOST_ALIKE = 60
_MOST_NEAR = 150
_MOST_IN_SENTENCE = 80


def names_of(context: Context) -> "PlanNames":
    """The plan's names, found once for all kinds of claim."""
    return context.once((PlanNames, context), lambda: PlanNames(context))


def files_of(mention: Mention) -> list[str]:
    """The files of the repository that a mention may mean."""
    if mention.status == "exists" and mention.path:
        return [mention.path]
    return (
        list(mention.candidates)
        if mention.status == "ambiguous" and len(mention.candidates) <= _MOST_CANDIDATES
        else []
    )


def parts_of(name: str) -> list[str]:
    """The lower-case words of a name or a path."""
    return [part.lower() for part in re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*|\d+", name)]


class PlanNames:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.symbols = context.shared(Symbols)
        self.by_sentence: dict[Passage, list[Name]] = {
            sentence: find_names(sentence, context.mentions_in(sentence))[:_MOST_IN_SENTENCE]
            for sentence in context.sentences
            if sentence.code_spans
        }
        self.all = [name for names in self.by_sentence.values() for name in names]
        self.by_word: dict[str, list[Name]] = defaultdict(list)
        for name in self.all:
            if len(self.by_word[name.word]) < _MOST_ALIKE:
                self.by_word[name.word].append(name)
        self.symbols.expect(name.word for name in self.all if name.is_distinct or name.files)
        self.symbols.expect(name.owner for name in self.all if name.owner and name.owner[0].isupper())
        self._homes: dict[str, str | None] = {}
        self._made: dict[str, bool] = {}

    @cached_property
    def near(self) -> list[str]:
        """The source files that the plan names, by path or by type. Most of its names are in these."""
        paths = dict.fromkeys(path for mention in self.context.mentions for path in files_of(mention))
        words = dict.fromkeys(name.owner or name.word for name in self.all)
        paths |= dict.fromkeys(path for word in words for path in self.named_after(word))
        listed = (path for path in paths if path in self.context.repo.files)
        return [path for path in listed if not is_prose(path) and is_searchable(path)][:_MOST_NEAR]

    def named_after(self, word: str) -> list[str]:
        """The files that bear a type's name, as they do by rule or habit in most languages."""
        if not word[0].isupper() or word.isupper():
            return []
        snake = "_".join(parts_of(word))
        bases = [f"{word}.{it}" for it in _NAMED_ALIKE] + [f"{snake}.{it}" for it in _NAMED_IN_SNAKE_CASE]
        paths = [path for base in bases for path in self.context.resolver.tree.files.by_base.get(base, ())]
        return sorted(paths) if len(paths) <= _MOST_NAMESAKES else []

    def file_called(self, word: str) -> str | None:
        by_base = self.context.resolver.tree.files.by_base
        return next((paths[0] for base, paths in by_base.items() if base.partition(".")[0] == word), None)

    @cached_property
    def is_parsed(self) -> bool:
        """Whether the plan is mostly about languages that are parsed. Text search alone only ever warns."""
        return 2 * sum(language_of(path) is not None for path in self.near) > len(self.near)

    @cached_property
    def new_words(self) -> set[str]:
        """The words in the names of the plan's new files that no name of its other files has: its new subject."""
        new = {part for it in self.context.mentions if it.status == "planned" for part in parts_of(it.name)}
        return new - {part for path in self.near for part in parts_of(path)} if new else new

    def near_home(self, word: str) -> str | None:
        """A file that the plan names and that holds the word."""
        if word not in self._homes:
            self._homes[word] = next((path for path in self.near if self.symbols.holds(path, word)), None)
        return self._homes[word]

    def home(self, word: str) -> str | None:
        """Any source file that holds the word."""
        return self.near_home(word) or next(
            iter((self.symbols.find_in_source(word) or self.symbols.find(word)).lines), None
        )

    def definitions(self, name: Name) -> list[Definition]:
        """What a name stands for: in the file that it is tied to, else in the plan's files, else anywhere."""
        tied = [
            it
            for mention in name.files
            for path in files_of(mention)
            for it in self.symbols.defined_in(path, name.word)
        ]
        found = tied or self.symbols.definitions(name.word, self.near)
        if name.owner and name.owner[0].isupper():
            return [it for it in found if it.owner == name.owner] or self.symbols.definitions(name.full, self.near)
        return found

    def near_definitions(self, word: str) -> list[Definition]:
        return [it for path in self.near for it in self.symbols.defined_in(path, word)]

    def item_heads(self, lead: Passage | None) -> list[Name]:
        """The names that open the items of one list."""
        return self._item_heads.get(lead, [])[:_MOST_ALIKE] if lead else []

    @cached_property
    def _item_heads(self) -> dict[Passage | None, list[Name]]:
        heads: dict[Passage | None, list[Name]] = defaultdict(list)
        for name in self.all:
            if name.sentence.kind == "item" and name.excerpt.at == 1 and name.sentence.previous is None:
                heads[name.sentence.lead].append(name)
        return heads

    @cached_property
    def _code_words(self) -> frozenset[str]:
        """The words of the plan's code blocks, and all words of the plans that go with it."""
        others = (document.text for document in self.context.family if document is not self.context.document)
        return frozenset(WORD.findall("\n".join([*(fence.text for fence in self.context.fences), *others])))

    def in_code(self, word: str) -> bool:
        return word in self._code_words

    @cached_property
    def _blocks_by_word(self) -> dict[str, list[str]]:
        blocks: dict[str, list[str]] = defaultdict(list)
        for fence in self.context.fences:
            for word in self.by_word.keys() & set(WORD.findall(fence.text)):
                blocks[word].append(fence.text)
        return blocks

    def in_code_with(self, word: str, other: str) -> bool:
        """Whether one block of the plan's code has both words."""
        return any(other in text for text in self.blocks_with(word))

    def blocks_with(self, word: str) -> list[str]:
        return self._blocks_by_word[word][:_MOST_ALIKE]

    def defines(self, word: str) -> bool:
        """Whether the plan's code, or a plan that goes with it, may define the word."""
        blocks = self.blocks_with(word)
        return any(may_define(text, word) for text in blocks) if blocks else self.in_code(word)

    def is_ticked(self, word: str) -> bool:
        return any(name.sentence.done for name in self.by_word.get(word, ()))

    def is_taken_away(self, word: str) -> bool:
        """Whether a step that is ticked off may have removed or renamed it."""
        return any(it.sentence.done and says("undo", it.left + it.right) for it in self.by_word.get(word, ()))

    @cached_property
    def built_files(self) -> set[str]:
        """Files that hold a ticked step's work, which has moved their lines."""
        if not self.ticked_files:
            return set()
        added = {name.word for name in self.all if name.is_distinct and stance.is_defined_here(name)}
        return {path for path in self.ticked_files if not added.isdisjoint(WORD.findall(self.symbols.text(path)))}

    @cached_property
    def ticked_files(self) -> set[str]:
        """Files that ticked steps change, so that what the plan quotes of them may be out of date."""
        steps = {sentence.step for sentence in self.context.sentences if sentence.done and sentence.step.number}
        ticked = (it for it in self.context.mentions if it.passage.done or it.passage.step in steps)
        return {path for mention in ticked if mention.intent != "cite" for path in files_of(mention)}

    def changed_in(self, step: Step) -> list[str]:
        return list(self._changed_by_step.get(step, ()))

    @cached_property
    def _changed_by_step(self) -> dict[Step, dict[str, None]]:
        changed: dict[Step, dict[str, None]] = defaultdict(dict)
        for mention in self.context.mentions:
            if mention.intent in ("modify", "create") and mention.path and not is_test(mention.path):
                changed[mention.passage.step][mention.path] = None
        return changed

    def is_own_module(self, word: str) -> bool:
        """Whether a qualifier names a folder, a file or a type among the plan's files, and so not a library."""
        in_paths = any(word in re.split(r"[/.]", path)[-3:-1] for path in self.near)
        return in_paths or any(it.kind == "type" for it in self.near_definitions(word))

    def has_kin(self, word: str) -> bool:
        """Whether the plan's files use the name's last two words together. A library's names seldom fit so well."""
        parts = parts_of(word)
        pairs = {f"{first}{joint}{second}" for first, second in pairwise(parts) for joint in ("", "_")}
        return len(parts) > 2 and any(pair in text for text in self._near_lowered for pair in pairs)

    @cached_property
    def _near_lowered(self) -> list[str]:
        return [self.symbols.text(path).lower() for path in self.near if language_of(path)]

    def may_make(self, word: str) -> bool:
        """Whether anything in the plan can be read as making this name."""
        if word not in self._made:
            self._made[word] = self.in_code(word) or any(map(stance.may_be_made, self.by_word.get(word, ())))
        return self._made[word]

    def is_in_flux(self, word: str) -> bool:
        """Whether the plan makes or changes this very name, and not only something in the same sentence."""
        names = self.by_word.get(word, ())
        return self.defines(word) or any(stance.is_made_in_clause(it) or stance.is_changed(it) for it in names)

    @cached_property
    def _counts(self) -> dict[str, int]:
        counts: dict[str, int] = defaultdict(int)
        for word in WORD.findall("\n".join(sentence.text for sentence in self.context.sentences)):
            counts[word] += 1
        return counts

    def is_passing(self, word: str) -> bool:
        """Whether the plan has the word just once. What a plan makes, it mostly speaks of again."""
        return self._counts.get(word, 0) <= 1 and not self.in_code(word)

    @cached_property
    def _in_documents(self) -> dict[str, Hits]:
        own = {document.name for document in (self.context.document, *self.context.family)}
        documents = [path for path in self.symbols.by_role["prose"] if path not in own]
        return search(self.context.repo, (name.word for name in self.all if name.is_distinct), documents)

    def document_with(self, word: str) -> str | None:
        """Another document that has the word: a design that the plan builds on, or notes on another project."""
        return next(iter(self._in_documents.get(word, Hits()).lines), None)
