"""A remark on a line of a file: what SARIF and GitHub annotations are both made from."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Annotation:
    path: str  # relative to the repository, or absolute
    line: int
    level: Literal["error", "warning", "note"]
    rule: str
    title: str
    message: str
    column: int | None = None  # in characters, from 1
    end_column: int | None = None  # the first character after it, on the same line
    replacement: str | None = None  # what can safely stand between the two columns
