"""Where a name is used, as against defined, imported or spoken of in a comment or a string."""

import re
from typing import NamedTuple

from planproof.repo.roles import is_vendored
from planproof.repo.search import lines_of, places_of
from planproof.repo.symbols.index import Symbols
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition

_NOT_CODE = (
    r'"""[\s\S]*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'|/\*[\s\S]*?\*/|//[^\n]*|(?:^|(?<=\s))#[ \t][^\n]*'
    r"|^\s*(?:import|export|(?:pub )?use)\b[^;{(=\n]*\{[^}]*\}(?=;|\s+from\b|$)|^\s*from \S+ import \([^)]*\)"
    r"|^\s*(?:import|from|(?:pub )?use|using)\s[^\n]*"
)
_MOST_FILES = 40


class Use(NamedTuple):
    path: str
    line: int
    text: str

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"


def uses_in(symbols: Symbols, path: str, name: str) -> list[Use]:
    text = symbols.text(path)
    if not places_of(text, name):
        return []
    code = re.sub(_NOT_CODE, lambda found: " " + "\n" * found[0].count("\n"), text, flags=re.M)
    defined = [it for it in symbols.defined_in(path, name) if it.kind != "extension"]
    lines = text.split("\n")
    return [
        Use(path, line, lines[line - 1].strip()[:200])
        for line in lines_of(code, name)
        if not any(it.line <= line <= it.end_line for it in defined)
    ]


def uses_of(symbols: Symbols, definition: Definition) -> list[Use]:
    """The uses of a definition's name in the languages that could reach it."""

    def family(path: str) -> str | None:
        language = language_of(path)
        return language and language.family

    paths = [path for path in symbols.find_in_source(definition.name).lines if family(path) == family(definition.path)]
    own = [path for path in paths if not is_vendored(path)][:_MOST_FILES]
    return [use for path in own for use in uses_in(symbols, path, definition.name)]
