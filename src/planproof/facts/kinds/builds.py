"""The parts of a build that a command names: is there such a package, module, feature or test?"""

import re
from collections.abc import Iterator, Sequence

from planproof.facts.context import Context, claim
from planproof.facts.cues import cue, file_words
from planproof.facts.model import Claim
from planproof.facts.parts import Part, parts
from planproof.facts.shell import Command, in_doubt
from planproof.facts.text import Fence, Sentence
from planproof.facts.wording import REACH
from planproof.repo.manifests.index import is_manifest


def check(context: Context, commands: Sequence[Command]) -> Iterator[Claim]:
    found = [(command, part) for command in commands for part in parts(context, command)]
    lacking = [(command, part) for command, part in found if not part.there]
    named = [command.passage.excerpt(part.word.at, part.word.to) for command, part in lacking]
    spans = [(it.start, it.end) for it in named]
    brought = {part.word.text: part for _, part in lacking}
    brought = {name: part for name, part in brought.items() if _is_brought(context, part, spans)}
    # Some plans name their new tests only by running them.
    habit = len({part.word.text for _, part in lacking if "test" in part.noun} - set(brought)) > 2
    for command, part in found:
        passage, name = command.passage, part.word.text
        excerpt = passage.excerpt(part.word.at, part.word.to)
        evidence = f"{part.home} has no {part.noun} {name}"
        if part.there:
            yield claim("command", passage, excerpt, "confirmed", f"{part.home} has this {part.noun}")
        elif name in brought:
            yield claim("command", passage, excerpt, "planned", f"the plan adds this {part.noun}")
        elif in_doubt(passage, command.up_to(part.word)) or _may_be_new(context, command, part, habit):
            yield claim("command", passage, excerpt, "unverifiable", f"{evidence}, but the plan may not count on one")
        else:
            proved = part.listed and not any(is_manifest(it.name) and it.intent for it in context.mentions)
            proved &= not isinstance(passage, Fence) or bool(passage.language)
            better = _nearest(name, part)
            yield claim("command", passage, excerpt, "error" if proved else "warning", evidence, correction=better)


def _is_brought(context: Context, part: Part, spans: list[tuple[int, int]]) -> bool:
    """Whether the plan, other than in these commands, names the part as its own work."""
    if part.path and any(map(context.creates, (part.path, f"{part.path}.py"))):
        return True
    name = (part.path or part.word.text).strip(":").replace(":", "/")
    last = name.rpartition("/")[2]
    word = re.compile(rf"(?a)(?<![\w-]){re.escape(last).replace(re.escape('-'), '[-_]')}(?![\w-])")
    if any(word.search(it.text) for it in context.family if it is not context.document):
        return True
    for passage in (*context.sentences, *context.fences):
        for found in word.finditer(passage.text):
            start = passage.excerpt(*found.span()).start
            if any(at <= start < to for at, to in spans):
                continue
            around = passage.text[max(0, found.start() - 40) : found.end() + 20]
            if cue("commands.adding").search(around) or cue("make").search(around):
                return True
            is_code = not isinstance(passage, Sentence) or passage.is_code(found.start())
            # A folder's last name is often an everyday one, so it counts only as a part of a path.
            if not last.isalpha() or not last.islower() or (is_code and (not part.path or f"{last}/" in around)):
                return True
    return False


def _may_be_new(context: Context, command: Command, part: Part, habit: bool) -> bool:
    passage = command.passage
    words = re.split(r"[\W_]+", part.word.text.lower())
    if {"foo", "bar", "my", "your", "xxx"}.intersection(words) or part.word.text in file_words("placeholders"):
        return True
    if "test" not in part.noun and part.noun != "folder":
        return False
    near = passage.prose if isinstance(passage, Sentence) else passage.lead.prose if passage.lead else ""
    ahead = context.document.text[passage.excerpt(part.word.at, part.word.to).end :][:REACH]
    return habit or bool(cue("create").search(near) or cue("commands.failing").search(f"{near} {ahead}"))


def _nearest(name: str, part: Part) -> str | None:
    from rapidfuzz import fuzz, process

    match = process.extractOne(name, sorted(part.others), scorer=fuzz.ratio, score_cutoff=80)
    return match[0] if match else None
