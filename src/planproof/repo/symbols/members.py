"""Whether a type has a member: of its own, from an extension in another file, or from a base."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from planproof.repo.roles import is_vendored
from planproof.repo.search import lines_of
from planproof.repo.symbols.index import MOST_PARSED, Symbols
from planproof.repo.symbols.languages import language_of
from planproof.repo.symbols.model import Definition

# Bases that bring no members which a plan would name.
_EMPTY_BASES = frozenset({"object", "Object", "ABC", "Generic", "Protocol", "TypedDict", "Sendable", "Serializable"})
# Signs that members are made at run time or by a generator.
_DYNAMIC = re.compile(
    r"__getattr__|method_missing|define_method|__call\b|__get\b|\binclude [A-Z]|\bextend [A-Z]|@(?:Data|Getter|Builder|Value)\b"
)
_DEEPEST = 5


class Membership(NamedTuple):
    where: str | None  # "path:line" of the member, if the type has it
    closed: bool  # whether every member of the type is known, so that not finding one proves something


def types_named(symbols: Symbols, name: str, near: Iterable[str] = ()) -> list[Definition]:
    near = list(near)
    found = [it for it in symbols.definitions(name, near) if it.kind == "type"]
    return found or ([it for it in symbols.definitions(name) if it.kind == "type"] if near else [])


def membership(symbols: Symbols, owner: Definition, member: str, depth: int = 0) -> Membership:
    text = symbols.text(owner.path)
    # Any mention in its body counts: constructor properties, tags and accessors are members too.
    for spelling in dict.fromkeys(
        (member, member[0].swapcase() + member[1:], re.sub(r"^(?:get|set|is)(.)", lambda m: m[1].lower(), member))
    ):
        if line := next((line for line in lines_of(text, spelling) if owner.line <= line <= owner.end_line), None):
            return Membership(f"{owner.path}:{line}", True)
    holders = symbols.find(owner.name)
    others = [
        path
        for path in holders.lines
        if language_of(path) and not is_vendored(path) and symbols.may_define(path, member)
    ]
    for path in sorted(others, key=lambda path: path != owner.path)[:MOST_PARSED]:
        if found := next((it for it in symbols.defined_in(path, member) if it.owner == owner.name), None):
            return Membership(found.where, True)
    body = "\n".join(text.split("\n")[max(owner.line - 4, 0) : owner.end_line])
    closed = len(others) <= MOST_PARSED and not _DYNAMIC.search(body) and depth < _DEEPEST
    extensions = [it for it in symbols.outline(owner.path) or () if it.kind == "extension" and it.name == owner.name]
    for base in dict.fromkeys(base for it in (owner, *extensions) for base in it.bases if base not in _EMPTY_BASES):
        parents = types_named(symbols, base, [owner.path]) if depth < _DEEPEST and base != owner.name else []
        closed = closed and (bool(parents) or base not in owner.bases)
        for parent in parents:
            inherited = membership(symbols, parent, member, depth + 1)
            if inherited.where:
                return inherited
            closed = closed and inherited.closed
    return Membership(None, closed)


def members_of(symbols: Symbols, owner: Definition) -> list[str]:
    """The members that stand in the type's own file."""
    return list(dict.fromkeys(it.name for it in symbols.outline(owner.path) or () if it.owner == owner.name))
