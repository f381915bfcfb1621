"""A cheap look at text that says where parsing is worth its cost."""

from bisect import bisect_right
from collections.abc import Iterator

from planproof.repo.patterns import lazy_pattern
from planproof.repo.search import places_of

# What stands before a name that is only being used: a dot, an operator, or a word such as `return`.
_USE = lazy_pattern(
    r"(?:(?<!self)(?<!this)(?<!cls)(?<!exports)(?<!prototype)\.|[=!+|?\[]|->|&&"
    r"|\b(?:return|await|new|if|import|from|use|in|not|yield|raise|throw|extends|implements)\b)\s*$"
)
_TOP_LEVEL = lazy_pattern(r"\n(?=(?:export|function|async|func|def|class|type|interface|const|pub|fn|impl)\b)")
_COMMENT = lazy_pattern(r"\s*(?://|/\*|\*\s|#(?!\s*define)\s|import\b|from\b|use\b)")


_TYPE_WORDS = (
    "class",
    "struct",
    "interface",
    "enum",
    "trait",
    "type",
    "typealias",
    "record",
    "object",
    "protocol",
    "module",
    "union",
    "using",
    "}",
)
_OTHER_WORDS = ("def", "fn", "fun", "func", "function", "const", "static", "val", "var", "let", "#define")


def declares(text: str, name: str, *, as_type: bool = False) -> bool:
    """Whether a keyword such as `class` or `def` stands right before the name somewhere."""
    words = _TYPE_WORDS if as_type else _TYPE_WORDS + _OTHER_WORDS
    return any(text[max(0, at - 12) : at].rstrip().endswith(words) for at in places_of(text, name))


def may_define(text: str, name: str) -> bool:
    """False where the text surely does not define the name."""
    return any(True for _ in _possible_definitions(text, name))


def _possible_definitions(text: str, name: str) -> Iterator[int]:
    for at in places_of(text, name):
        before = text[max(0, at - 200) : at].rpartition("\n")[2]
        if not _COMMENT.match(before) and not _USE.search(before[-16:]):
            yield at


def top_level_starts(text: str) -> list[int]:
    """Where the text's outermost declarations begin, with its two ends."""
    return [0, *(found.end() for found in _TOP_LEVEL.finditer(text)), len(text)]


def parts_around(text: str, name: str, starts: list[int]) -> str:
    """The outermost declarations that may define the name, on their own lines. Parsing these is far cheaper."""
    parts, last = [], 0
    for index in sorted({bisect_right(starts, at) for at in _possible_definitions(text, name)}):
        parts += ["\n" * text.count("\n", last, starts[index - 1]), text[starts[index - 1] : starts[index]]]
        last = starts[index]
    return "".join(parts)
