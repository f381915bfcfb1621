"""Paths in code blocks: tree diagrams, shell commands, and the comment that names a block's file."""

import re
from collections.abc import Callable, Iterator

from planproof.facts.cues import cue
from planproof.facts.intent import read_mark
from planproof.facts.mentions import Mention, find_words, has_extension, read_path
from planproof.facts.text import Fence
from planproof.repo.patterns import lazy_pattern

_SHELLS = frozenset({"sh", "bash", "zsh", "shell", "console"})
_PLAIN = frozenset({"", "text", "txt", "plain", "plaintext", "tree"})
_LINE = lazy_pattern(r"^.{1,400}$", re.MULTILINE)
_BRANCH = lazy_pattern(r"[├└]─|[|`+]--\s")
_ENTRY = lazy_pattern(r"(?:[\s│├└─|]|[`+]?--)*(\S+)")
_FOLDER_LINE = lazy_pattern(r"^[\w./-]+/[ \t]*(?:#.*)?\n[ \t]+\S", re.MULTILINE)
_FILE_COMMENT = lazy_pattern(r"\s*(?://|#|--|/\*|<!--)\s*(?:[Ff]ile:\s*)?(\S+)")
_WRITES = lazy_pattern(r"(?:>|\b(?:touch|mkdir|tee|cp|mv|ln|git add)\b[^|;&]*|\s(?:-o|--out\w*)=?)\s*$")


def find_in_fence(fence: Fence, is_known: Callable[[str], bool]) -> Iterator[Mention]:
    if fence.language in _PLAIN | _SHELLS and (_BRANCH.search(fence.text) or _FOLDER_LINE.search(fence.text)):
        yield from _tree(fence, is_known)
    elif fence.language in _SHELLS or fence.language in _PLAIN:
        yield from _commands(fence, is_known)
    elif comment := _FILE_COMMENT.match(fence.text):
        mention = read_path(fence, *comment.span(1), "command", is_known)
        if mention and has_extension(mention.name):
            mention.may_create = True
            yield mention


def _tree(fence: Fence, is_known: Callable[[str], bool]) -> Iterator[Mention]:
    """Diagrams mix what is there with what will be, so only an entry's own mark gives it an intent."""
    above: list[tuple[int, str]] = []
    doubtful = bool(fence.lead and cue("hedge_before").search(fence.lead.prose))
    for line in _LINE.finditer(fence.text):
        entry = _ENTRY.match(fence.text, *line.span())
        if not entry:
            continue
        column, name = entry.start(1) - line.start(), entry[1]
        while above and above[-1][0] >= column:
            above.pop()
        path = (above[-1][1] if above else "") + name.removeprefix("./")
        if not has_extension(name):
            above.append((column, "" if path == "." else path.rstrip("/") + "/"))
        elif mention := read_path(fence, *entry.span(1), "tree", is_known):
            mention.name = path.removesuffix(mention.suffix)
            inner = mention.name.partition("/")[2]
            if above and "/" in inner and not is_known(above[0][1]) and is_known(inner):
                mention.name = inner  # the diagram's top is the repository itself
            remark = fence.text[entry.end() : line.end()]
            mention.may_create = True
            mention.hedged = doubtful or bool(cue("hedge_after").search(remark))
            read_mark(mention, remark)
            yield mention


def _commands(fence: Fence, is_known: Callable[[str], bool]) -> Iterator[Mention]:
    for line in _LINE.finditer(fence.text):
        for mention in find_words(fence, fence.text, *line.span(), "command", is_known):
            left = fence.text[line.start() : mention.excerpt.at]
            mention.may_create = bool(_WRITES.search(left))
            if (
                mention.may_create
                and "git add" not in left
                and not line[0][len(left) + len(mention.excerpt.text) :].strip()
            ):
                mention.intent = "create"
            yield mention
