"""Whether a type has a member: of its own, from an extension in another file, or from a base."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from planproof.repo.roles import is_vendored
from planproof.repo.search import lines_of
from planproof.repo.symbols.index import MOST_PARSED, Symbols
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition
from planproof.repo.symbols.sketch import declares

# Bases that bring no members which a plan would name.
_EMPTY_BASES = frozenset(
    {"object", "Object", "ABC", "Generic", "Protocol", "TypedDict", "Serializable", "Cloneable"}
    | {"Sendable", "Equatable", "Hashable", "Codable", "Decodable", "Encodable", "Identifiable"}
)
# Signs that members are made at run time or by a generator.
_DYNAMIC = (
    r"__getattr__|method_missing|define_method|__call\b|__get\b|\b(?:include|extend) [A-Z]"
    r"|@(?:Data|Getter|Builder|Value)\b"
)
_DEEPEST = 5


class Membership(NamedTuple):
    where: str | None  # "path:line" of the member, if the type has it
    closed: bool  # whether every member of the type is known, so that not finding one proves something


def types_named(symbols: Symbols, name: str, near: Iterable[str] = ()) -> list[Definition]:
    """The types of that name in the files `near`, or else anywhere."""

    def among(paths: Iterable[str]) -> list[Definition]:
        own = (path for path in paths if language_of(path) and not is_vendored(path))
        likely = [path for path in own if declares(symbols.text(path), name, as_type=True)]
        return [it for path in likely[:MOST_PARSED] for it in symbols.defined_in(path, name) if it.kind == "type"]

    return among(near) or among(symbols.find_in_source(name).lines)


def membership(
    symbols: Symbols, owner: Definition, member: str, near: Iterable[str] = (), depth: int = 0
) -> Membership:
    text = symbols.text(owner.path)
    # Any mention in its body counts: constructor properties, tags and generated accessors are members too.
    accessed = re.sub(r"^(?:get|set|is)(.)", lambda found: found[1].lower(), member)
    for spelling in dict.fromkeys((member, member[0].swapcase() + member[1:], accessed)):
        if line := next((line for line in lines_of(text, spelling) if owner.line <= line <= owner.end_line), None):
            return Membership(f"{owner.path}:{line}", True)
    if found := _defined_apart(symbols, owner, member, [owner.path, *near]):
        return Membership(found.where, True)
    holders = symbols.find_in_source(owner.name)
    if found := _defined_apart(symbols, owner, member, holders.lines):
        return Membership(found.where, True)
    body = "\n".join(text.split("\n")[max(owner.line - 4, 0) : owner.end_line])
    closed = not holders.more and not re.search(_DYNAMIC, body) and depth < _DEEPEST
    extensions = [it for it in symbols.defined_in(owner.path, owner.name) if it.kind == "extension"]
    for base in dict.fromkeys(base for it in (owner, *extensions) for base in it.bases if base not in _EMPTY_BASES):
        parents = types_named(symbols, base, [owner.path]) if depth < _DEEPEST and base != owner.name else []
        closed = closed and (bool(parents) or base not in owner.bases)
        for parent in parents:
            inherited = membership(symbols, parent, member, (), depth + 1)
            if inherited.where:
                return inherited
            closed = closed and inherited.closed
    return Membership(None, closed)


def _defined_apart(symbols: Symbols, owner: Definition, member: str, paths: Iterable[str]) -> Definition | None:
    """A member outside the type's body, as a Go method, a Rust `impl` or a partial class has it."""
    likely = (path for path in paths if symbols.holds(path, owner.name))
    return next((it for path in likely for it in symbols.defined_in(path, member) if it.owner == owner.name), None)


def members_of(symbols: Symbols, owner: Definition) -> list[str]:
    """The members that stand in the type's own file."""
    return list(dict.fromkeys(it.name for it in symbols.outline(owner.path) or () if it.owner == owner.name))
