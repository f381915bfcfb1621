"""A definition, in the same terms for every language."""

from typing import Literal, NamedTuple

# An "extension" adds members to a type that is defined elsewhere, as Rust's `impl` does.
Kind = Literal["function", "type", "extension", "variable", "module"]


class Parameter(NamedTuple):
    text: str
    name: str | None  # None where it is destructured or has only a type
    optional: bool
    variadic: bool


class Definition(NamedTuple):
    name: str
    kind: Kind
    path: str
    line: int  # of the name
    end_line: int
    signature: str  # its head on one line, without the body
    owner: str | None = None  # the type, or the object literal, that it is a member of
    local: bool = False  # inside a function
    bases: tuple[str, ...] = ()  # what it extends, implements or embeds
    parameters: tuple[Parameter, ...] | None = None  # without the receiver
    value: str | None = None  # source text

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"

    @property
    def full_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name
