"""Parameter lists, read the same way from source code and from a plan."""

import re

from planproof.repo.patterns import lazy_pattern
from planproof.repo.symbols.model import Parameter

_TOKEN = lazy_pattern(
    r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\,)])*'|//[^\n]*|/\*.*?\*/|#\s[^\n]*|[-=]>|[(\[{<>}\]),=]""", re.S
)
_MODIFIERS = lazy_pattern(
    r"(?:(?:@[\w.]+(?:\([^)]*\))?|\[[A-Z][^\]]*\]"
    r"|(?:public|private|protected|readonly|override|mut|val|var|vararg|final|ref|out|params|this)(?=\s+[\w$]))\s*)*"
)
_RECEIVER = lazy_pattern(r"(?:&\s*(?:'\w+\s+)?)?(?:mut\s+)?(?:self|cls|this)\s*(?::.*)?|[*/]|void|&\w+", re.S)
_VARIADIC = lazy_pattern(r"^\*|\.\.\.|…|\b(?:vararg|params) ")


def split_list(text: str) -> list[str]:
    """The items of a comma-separated list, without comments. Brackets and strings keep their commas."""
    items, depth, last = [""], 0, 0
    for token in _TOKEN.finditer(text):
        mark = token[0]
        items[-1] += text[last : token.start()]
        last = token.end()
        if mark == "," and depth == 0:
            items.append("")
        elif not mark.startswith(("//", "/*", "#")):
            items[-1] += mark
            depth = max(0, depth + (mark in "([{<") - (mark in ")]}>"))
    items[-1] += text[last:]
    return [" ".join(item.split()) for item in items if item.strip()]


def read_parameters(text: str, *, name_first: bool = True) -> tuple[Parameter, ...]:
    """The parameters in what stands between the brackets, without the receiver and Python's `*` and `/`."""
    return tuple(_read(item, name_first) for item in split_list(text) if not _RECEIVER.fullmatch(item))


def _read(text: str, name_first: bool) -> Parameter:
    head, has_default = _before_default(text)
    bare = _MODIFIERS.sub("", head, count=1).lstrip("*&.")
    if name_first:
        # Swift writes `label name: Type`.
        found = re.match(r"(?:\w+ (?=\w+:))?([\w$]+)(\??)(?:[: ]|$)", bare)
    else:
        found = re.search(r"(?:^|[\s*&$.])(\w+)()(?:\[\w*\])*$", bare)
    variadic = bool(_VARIADIC.search(re.sub(r"\{.*\}|\[.*\]|\(.*\)", "", head)))
    optional = has_default or variadic or bool(found and found[2])
    return Parameter(text, found[1] if found else None, optional, variadic)


def _before_default(text: str) -> tuple[str, bool]:
    depth = 0
    for token in _TOKEN.finditer(text):
        if token[0] == "=" and depth == 0:
            return text[: token.start()].strip(), True
        depth += (token[0] in "([{<") - (token[0] in ")]}>")
    return text, False
