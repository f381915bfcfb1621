"""The literal values that a file gives a name: as a constant, as a default, or by plain assignment."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from planproof.repo.search import lines_of, places_of
from planproof.repo.symbols.index import Symbols

# With a unit too: `5 * 1024`, `56.dp`, `Duration::from_secs(30)`.
_NUMBER = r"-?\d[\d_]*(?:\.\d+)?[a-zA-Z]{0,3}\d{0,2}(?:\.[a-z]+\b)?(?:\s*\*\s*[\w.]+)*"
_DURATION = rf"[\w.:]*(?:Duration|TimeSpan|timedelta|seconds)[\w.:]*\((?:\w+[=:] ?)?{_NUMBER}\)"
_LITERAL = rf"""(?P<value>"[^"\n]*"|'[^'\n]*'|{_NUMBER}|{_DURATION}|[Tt]rue|[Ff]alse)"""
_END = r"\s*(?:$|[,;)}]|//|#|/\*|as const|\.freeze)"
# What follows the name: `: int = 5`, `= 5`, `": 5`.
_ASSIGNED = (
    rf"""["']?(?:\s*:\s*[\w&'\[\]<>| .]+?\s*=|(?: [\w.]+| \{{ get;[^}}]*\}})?\s*[:?]?=>?|:(?!-))\s*{_LITERAL}{_END}"""
)
# `env.NAME || 5`, `getenv("NAME", 5)`, `${{NAME:-5}}`, `NAME: int = Field(default=5)`.
_FALLBACK = (
    r"""(?:["'\])]*(?:, \d+\))?\s*(?:\|\||\?\?|\?:|\bor\b|\.unwrap_or\()"""
    rf"""|["'],|:-|\b[^\n]{{0,100}}?\bdefault ?[=(:])\s*{_LITERAL}"""
)
_COMMENT = ("//", "#", "*", "/*", "--")


class Setting(NamedTuple):
    path: str
    line: int
    text: str  # the line
    value: str
    is_constant: bool
    is_default: bool
    is_fallback: bool = False  # it holds only where nothing else is given, as for an environment variable

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def amount(self) -> float | None:
        """The number, or the product of the numbers in `5 * 1024` and `30 * time.Second`."""
        numbers = re.findall(r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?", self.value)
        return math.prod(float(number.replace("_", "")) for number in numbers) if numbers else None


def settings_in(symbols: Symbols, path: str, name: str) -> Iterator[Setting]:
    text = symbols.text(path)
    numbers = lines_of(text, name)
    lines = text.split("\n") if numbers else []
    for number in numbers:
        line = lines[number - 1].strip()[:300]
        rests = [line[at + len(name) :] for at in places_of(line, name)] or [""]
        rest = rests[0]
        if line.startswith(_COMMENT) and not line.startswith("#define"):
            continue
        if found := re.match(_ASSIGNED, rest) or (
            line.startswith("#define") and re.match(rf"\s+{_LITERAL}{_END}", rest)
        ):
            defined = [it for it in symbols.defined_in(path, name) if it.line == number and not it.local]
            is_constant = any(it.owner is None or name.isupper() for it in defined)
            is_default = (
                bool(defined)
                or "?=" in line
                or "default" in "".join([path, *lines[max(0, number - 40) : number]]).lower()
            )
            yield Setting(path, number, line, found["value"], is_constant, is_default)
        elif found := next(filter(None, (re.match(_FALLBACK, it) for it in rests)), None):
            yield Setting(path, number, line, found["value"], is_constant=False, is_default=True, is_fallback=True)
