"""A name that is in the cited file, but not at the cited line."""

from collections.abc import Iterator

from planproof.facts.context import Context, claim, listed
from planproof.facts.mentions import Mention
from planproof.facts.model import Claim
from planproof.facts.names import Name, PlanNames, names_of, stance
from planproof.facts.names.plan import WORD, files_of
from planproof.repo.search import lines_of
from planproof.repo.symbols import Definition, language_of

DRIFT = 20  # a reader finds what is this near; a comment above a definition is often as long
ROUGH_DRIFT = 60


def check(context: Context) -> Iterator[Claim]:
    names = names_of(context)
    for name in names.all:
        if name is name.group[0] and name.files and name.files[0].lines and (found := _judge(names, name)):
            yield found


def _judge(names: PlanNames, name: Name) -> Claim | None:
    mention = name.files[0]
    holders = [path for path in files_of(mention) if any(names.symbols.holds(path, it.word) for it in name.group)]
    if len(holders) != 1:
        return None
    path, text = holders[0], names.symbols.text(holders[0])
    cited = [other for other in name.files if files_of(other) == files_of(mention)]
    if max(last for _, last in mention.lines) > text.count("\n") + 3:
        return None  # past the end of the file, which is a graver claim
    words = [word for it in name.group for word in (it.word, it.owner) if word]
    if any(_is_near(cited, line, line) for word in words for line in lines_of(text, word)):
        return None
    definitions = [it for word in words for it in names.symbols.defined_in(path, word)]
    if any(_is_near(cited, it.line, it.end_line) for it in definitions):
        return None
    subject = next((it for it in reversed(name.group) if lines_of(text, it.word)), name)
    uses = lines_of(text, subject.word)
    if not definitions and (not subject.is_distinct or any(_is_near(cited, line - 15, line + 15) for line in uses)):
        return None  # where a name is only used, the line may be that of the code around it
    if stance.governed(name, "make") or stance.governed(name, "place") or _cites_something_else(names, name, text):
        return None
    if path in names.built_files or not (name.file_first or stance.is_located(name)):
        return None
    if name.file_first and not (definitions and language_of(path)):
        return None
    return _moved(subject, mention, path, uses, [d for d in definitions if d.name == subject.word])


def _is_near(cited: list[Mention], first: int, last: int) -> bool:
    return any(
        first - slack <= end and start <= last + slack
        for mention in cited
        for slack in [ROUGH_DRIFT if mention.approximate else DRIFT]
        for start, end in mention.lines
    )


def _cites_something_else(names: PlanNames, name: Name, text: str) -> bool:
    """Whether the cited lines hold other code of the same sentence, which the citation may be meant for."""
    mention = name.files[0]
    lines = text.split("\n")
    there = set(
        WORD.findall("\n".join(line for start, end in mention.lines for line in lines[max(start - 3, 0) : end + 2]))
    )
    others = (other for other in names.by_sentence[name.sentence] if other.group is not name.group and not other.files)
    return any(other.is_distinct and other.word in there for other in others)


def _moved(name: Name, mention: Mention, path: str, lines: list[int], definitions: list[Definition]) -> Claim:
    start, end = mention.lines[0]
    line = min([it.line for it in definitions] or lines, key=lambda line: abs(line - start))
    if definitions:
        evidence = f"{name.word} is defined at {path}:{line}, not at line {start}"
    else:
        evidence = f"{name.word} is not near line {start} of {path}, but at {listed([str(it) for it in lines], 5)}"
    correction = None
    if len(mention.lines) == 1:
        last = next((it.end_line for it in definitions if it.line == line), line + end - start)
        head, _, tail = mention.excerpt.text.rpartition(str(end))
        if end != start:
            before, _, between = head.rpartition(str(start))
            head = f"{before}{line}{between}"
        correction = f"{head}{last if end != start else line}{tail}"
    sure = bool(correction) and len(definitions) == 1 and len(name.group) == 1 and start == end and len(lines) == 1
    return claim(
        "symbol", mention.passage, mention.excerpt, "warning", evidence, correction=correction, sure=sure, path=path
    )
