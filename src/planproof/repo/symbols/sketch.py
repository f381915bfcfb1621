"""A cheap look at text that says where parsing is worth its cost."""

import re

from planproof.repo.search import places_of

# What stands before a name that is only being used: a dot, an operator, or a word such as `return`.
_USE = re.compile(
    r"(?:(?<!self)(?<!this)(?<!cls)(?<!exports)(?<!prototype)\.|[=!+|?\[]|->|&&"
    r"|\b(?:return|await|new|if|import|from|use|in|not|yield|raise|throw|extends|implements)\b)\s*$"
)
_COMMENT = re.compile(r"\s*(?://|/\*|\*\s|#(?!\s*define)\s|import\b|from\b|use\b)")


def may_define(text: str, name: str) -> bool:
    """False where the text surely does not define the name."""
    for at in places_of(text, name):
        before = text[max(text.rfind("\n", 0, at) + 1, at - 200) : at]
        if not _COMMENT.match(before) and not _USE.search(before):
            return True
    return False
