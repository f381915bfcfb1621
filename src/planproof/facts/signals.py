"""What a plan is about, as far as its words and its files tell: a user interface, and high stakes."""

import re
from collections.abc import Iterator, Sequence

from planproof.document import Document
from planproof.facts.cues import cue
from planproof.facts.mentions import is_pattern
from planproof.facts.model import PlanFacts
from planproof.facts.reading import read_passages
from planproof.facts.text import Sentence
from planproof.facts.wording import negated
from planproof.repo.patterns import lazy_pattern
from planproof.repo.roles import is_prose, is_test
from planproof.repo.symbols import language_of

_UI_FILE = lazy_pattern(r"(?<![\w/.:-])[\w/.*\[\]-]{0,200}(\.(?:tsx|jsx|s?css|html|vue|svelte))(?![\w-])", re.ASCII)
_TOPICS = {"money": "money", "access": "sign-in or permissions", "security": "security", "data": "stored data"}
_LAYERS = {"interface_file": "interface", "service_file": "API", "storage_file": "storage"}

# High risk triples the cost of a review. A topic needs 3 points, so no single mention outside the title is enough.
_ENOUGH = 3
_MANY_SOURCE_FILES = 20
_FILES_ACROSS_LAYERS = 8  # where only the interface and one layer behind it are touched


def ui_signals(documents: Sequence[Document]) -> tuple[str, ...]:
    """The words that show work on a user interface, in the plan's order; none if there is no such work."""
    found: dict[str, str] = {}
    for document in documents:
        own_name = document.name.rpartition("/")[2]
        sentences, fences = read_passages(document)
        words = [word for sentence in _in_scope(sentences) for word in _ui_words(sentence, own_name)]
        words += ["className" for fence in fences if re.search(r"\bclassName=", fence.text)]
        for word in words:
            found.setdefault(word.lower().removesuffix("s"), word)
    return tuple(found.values())


def _ui_words(sentence: Sentence, own_name: str) -> Iterator[str]:
    yield from (match[0] for match in _affirmed(sentence, cue("signals.ui_certain"), sentence.text))
    yield from (it[1] for it in _affirmed(sentence, _UI_FILE, sentence.text) if it[0].rpartition("/")[2] != own_name)
    prose = cue("signals.ui_other_sense").sub(lambda match: " " * len(match[0]), sentence.prose)
    widgets = _affirmed(sentence, cue("signals.ui_widget"), prose)
    words = [match[0].lower() for match in (*widgets, *_affirmed(sentence, cue("signals.ui_everyday"), prose))]
    placed = any(cue("signals.ui_placing").search(prose[max(0, it.start() - 40) : it.start()]) for it in widgets)
    several = len({word.removesuffix("s") for word in words}) > 1
    if words and (placed or several or cue("signals.ui_screen").search(prose)):
        yield from words


def high_risk(documents: Sequence[Document], facts: Sequence[PlanFacts]) -> str | None:
    """Why the plan is high risk, such as "touches money (refund)"; None if it is not."""
    touched = {
        claim.path for plan in facts for claim in plan.claims if claim.path and claim.intent not in (None, "cite")
    }
    files = sorted(path for path in touched if not is_test(path) and not is_prose(path))
    sentences = [sentence for document in documents for sentence in _in_scope(read_passages(document)[0])]
    for topic, label in _TOPICS.items():
        if signs := _signs(cue(f"signals.{topic}"), documents, sentences, files):
            return f"touches {label} ({signs})"
    # A migration that is named and is not there yet is the plan's own, whatever verb goes with it.
    absent = [it.text for plan in facts for it in plan.claims if it.kind == "path" and it.verdict == "unverifiable"]
    migrations = [name for name in absent if "migrat" in name and not is_pattern(name)]
    if stored := next(filter(cue("signals.stored_data_file").search, files + migrations), None):
        return f"touches stored data ({stored})"
    sources = [path for path in files if language_of(path) and not cue("signals.sample_file").search(path)]
    layers = {next((name for table, name in _LAYERS.items() if cue(f"signals.{table}").search(it)), "") for it in files}
    named = [name for name in _LAYERS.values() if name in layers]
    if len(named) == len(_LAYERS) or (len(named) > 1 and "interface" in named and len(sources) >= _FILES_ACROSS_LAYERS):
        return f"touches several layers ({', '.join(named)})"
    return f"touches much of the code ({len(sources)} source files)" if len(sources) >= _MANY_SOURCE_FILES else None


def _signs(
    topic: re.Pattern[str], documents: Sequence[Document], sentences: Sequence[Sentence], files: Sequence[str]
) -> str:
    """What shows that a topic is the plan's business, or nothing where it comes up only in passing."""
    said = [(sentence, found[0][0]) for sentence in sentences if (found := _affirmed(sentence, topic, sentence.prose))]
    titles = {_bare(document.title or "") for document in documents}
    goals = _bare(" ".join((document.goal or "")[:400] for document in documents))
    in_title = [word for sentence, word in said if sentence.kind == "heading" and _bare(sentence.text) in titles]
    in_title += [match[0] for it in documents if it.kind == "html" and (match := topic.search(it.title or ""))]
    in_goal = [word for sentence, word in said if sentence.kind != "heading" and _in_goal(sentence, goals)]
    in_files = [path for path in files if topic.search(path.replace("_", " "))]
    share = len(said) / max(len(sentences), 1)
    throughout = 0 if len(said) < 3 else 3 if share >= 0.08 else 1 if share >= 0.03 else 0
    if 3 * bool(in_title) + 2 * bool(in_goal) + min(len(in_files), 2) + throughout < _ENOUGH:
        return ""
    words = dict.fromkeys(word.lower() for word in (*in_title, *in_goal, *(word for _, word in said)))
    return ", ".join([*list(words)[:2], *in_files[:1]])


def _in_goal(sentence: Sentence, goals: str) -> bool:
    words = _bare(re.sub(r"^.{0,20}?[:：]", "", sentence.text))  # without a label such as "Goal:"
    return bool(words) and words[:40] in goals


def _bare(text: str) -> str:
    return re.sub(r"\W+", "", text)


def _affirmed(sentence: Sentence, pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return [match for match in pattern.finditer(text) if not negated(sentence, sentence.excerpt(*match.span()))]


def _in_scope(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [it for it in sentences if not any(cue("out_of_scope").search(heading) for heading in it.headings[1:])]
