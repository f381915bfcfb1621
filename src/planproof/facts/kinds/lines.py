"""Line numbers and ranges: is the file that long?"""

from collections.abc import Iterator
from functools import cache, partial

from planproof.facts.context import Context, claim
from planproof.facts.mentions import Mention
from planproof.facts.model import Claim
from planproof.facts.text import Sentence

SLACK = 2  # writers often end a range just past the last line
_MOST_CANDIDATES = 8


def check(context: Context) -> Iterator[Claim]:
    @cache
    def length(path: str) -> int | None:
        text = context.repo.read(path)
        return None if text is None else text.count("\n") + (not text.endswith("\n"))

    first_changed: dict[str, int] = {}
    for mention in context.mentions:
        paths = (mention.path,) if mention.status == "exists" and mention.path else mention.candidates
        if mention.lines and 0 < len(paths) <= _MOST_CANDIDATES:
            lengths = {path: count for path in paths if (count := length(path)) is not None}
            if lengths:
                path = max(lengths, key=lengths.__getitem__)
                grown = first_changed.get(path, mention.passage.step.number) < mention.passage.step.number
                yield _judge(mention, path, lengths[path], grown=grown)
        if mention.path and mention.intent == "modify" and mention.passage.step.number:
            first_changed.setdefault(mention.path, mention.passage.step.number)


def _judge(mention: Mention, path: str, length: int, *, grown: bool) -> Claim:
    """`grown`: an earlier step changes the file, so the plan may be counting lines that it adds."""
    first = max(first for first, _ in mention.lines)
    last = max(last for _, last in mention.lines)
    evidence = f"{path} has {length} line{'s' * (length != 1)}"
    if mention.candidates:
        evidence += ", and is the longest file of that name"
    rule = partial(claim, "line", mention.passage, mention.excerpt, path=mention.path, intent=mention.intent)
    if last <= length + (max(SLACK, length // 10) if mention.approximate else SLACK):
        return rule("confirmed", evidence)
    if mention.disowned or mention.form == "command":
        return rule("unverifiable", evidence)
    if mention.continues and (grown or not _follows_directly(mention, mention.continues)):
        return rule("unverifiable", f"{evidence}, but these may be other lines")
    if grown:
        evidence += " before the plan changes it"
    exact = mention.name == path and not mention.continues and not mention.approximate
    proved = exact and first > length + SLACK and not (grown or mention.hedged or mention.passage.done)
    return rule("error" if proved else "warning", evidence)


def _follows_directly(numbers: Mention, path: Mention) -> bool:
    gap = max(numbers.excerpt.at - path.excerpt.to, path.excerpt.at - numbers.excerpt.to)
    in_title = path.form == "prose" and isinstance(path.passage, Sentence) and path.passage.kind == "heading"
    return numbers.passage is path.passage and gap <= 16 and not in_title  # a title may name a section of another file
