"""Read a file's definitions from its syntax tree, by the rules in `languages.py`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from planproof.repo.patterns import lazy_pattern
from planproof.repo.symbols.languages import Language, Rule, language_of
from planproof.repo.symbols.model import Definition, Kind, Parameter
from planproof.repo.symbols.parameters import read_parameters

if TYPE_CHECKING:
    from ast_grep_py import SgNode

LARGEST_PARSED = 1 << 20
_LONGEST_TEXT = 300
_NAME = lazy_pattern(r"[^\W\d][\w$-]*[?!]?|\$\w*")
_TYPE_NAME = lazy_pattern(r"(?:[&*]|mut |dyn |const )*(?:\w+(?:\.|::|\\))*(\w+)")
_LITERAL_TYPE = lazy_pattern(r"(?:struct|interface|union|enum)\b[\w\s]*\{|\{")
_EMBEDDED = lazy_pattern(r"^\s*\*?(?:\w+\.)?(\w+)(?:\[.*\])?\s*(?:`.*`\s*)?(?://.*)?$", re.M)
_OUTSIDE_SCRIPT = lazy_pattern(r"(?:\A|</script>).*?(?:<script\b[^>]*>|\Z)", re.S)


class _Scope(NamedTuple):
    end: int
    owner: str | None  # of what is defined directly inside
    receiver: str | None  # the type that `self` stands for
    local: bool


def definitions_in(path: str, text: str) -> list[Definition] | None:
    """Everything that the text defines, in order; None where its language is not parsed or it is too large."""
    language = language_of(path)
    if language is None or len(text) > LARGEST_PARSED:
        return None
    from ast_grep_py import SgRoot

    if path.endswith((".vue", ".svelte")):
        text = _OUTSIDE_SCRIPT.sub(lambda markup: "\n" * markup[0].count("\n"), text)
    root = SgRoot(text.encode(errors="replace").decode(), language.grammar).root()
    found: list[Definition] = []
    scopes = [_Scope(len(text) + 1, None, None, False)]
    for node in root.find_all(any=[{"kind": kind} for kind in (*language.rules, *language.closures)]):
        span = node.range()
        while len(scopes) > 1 and scopes[-1].end <= span.start.index:
            scopes.pop()
        scope, rule = scopes[-1], language.rules.get(node.kind())
        if rule is None:
            scopes.append(_Scope(span.end.index, None, scope.receiver, True))
        elif made := list(_define(node, rule, language, path, scope)):
            found += made
            if node.kind() != "enum_body":
                scopes.append(_inside(made[0], scope, span.end.index))
    return found


def _inside(definition: Definition, outer: _Scope, end: int) -> _Scope:
    if definition.kind == "function":
        return _Scope(end, None, outer.receiver, True)
    if definition.kind == "module":
        return outer._replace(end=end)
    return _Scope(
        end, definition.name, outer.receiver if definition.kind == "variable" else definition.name, outer.local
    )


def _define(node: SgNode, rule: Rule, language: Language, path: str, scope: _Scope) -> Iterator[Definition]:
    text = node.text()
    if rule.when and not re.match(rule.when, text):
        return
    names, values = _follow(node, rule.name), _follow(node, rule.value) if rule.kind == "variable" else []
    for position, named in enumerate(names):
        kind: Kind = "extension" if rule.kind == "type" and re.match(r"(?:\w+ )?extension ", text) else rule.kind
        owner, local, callable_node = scope.owner, scope.local, node
        value = values[position] if len(values) == len(names) else None
        if language.family == "c":
            named, declarator = _unwrap(named)
            if declarator and kind != "type":
                kind, callable_node = "function", declarator
        name = _type_name(named.text()) if kind in ("type", "extension") else named.text().strip("\"'")
        if text.startswith(("self.", "cls.", "this.", "@")) and kind == "variable" and rule.when:
            owner, local = scope.receiver, False
        elif "::" in name:
            owner = _type_name(name.rpartition("::")[0])
        elif owners := _follow(node, rule.owner):
            owner = _type_name(owners[0].text())
        name = re.split(r"\.|::", name)[-1].lstrip("@:#$") if " " not in name else ""
        if not _NAME.fullmatch(name):
            continue
        if value and value.kind() in language.closures:
            kind, callable_node, value = "function", value, None
        yield Definition(
            name,
            kind,
            path,
            line=named.range().start.line + 1,
            end_line=node.range().end.line + (not text.endswith("\n")),
            signature=_head(node, callable_node, text) if kind != "variable" else _one_line(text.partition("\n")[0]),
            owner=owner,
            local=local,
            bases=_bases(node, rule),
            parameters=_parameters(callable_node, rule, language) if kind == "function" else None,
            value=_one_line(value.text()) if value else None,
        )


def _follow(node: SgNode, route: str) -> list[SgNode]:
    for alternative in route.split("|") if route else ():
        nodes = [node]
        for step in alternative.split("/"):
            nodes = [reached for each in nodes for reached in _step(each, step)]
        if nodes:
            return nodes
    return []


def _step(node: SgNode, step: str) -> list[SgNode]:
    if step == "*":
        return node.named_children()
    if step == "=":
        return [after for child in node.children() if child.kind() == "=" and (after := child.next())]
    if step[0] == "@":
        return [child for child in node.children() if child.kind() == step[1:]]
    return [child for child in node.field_children(step) if child.is_named()]


def _unwrap(node: SgNode) -> tuple[SgNode, SgNode | None]:
    """The name at the bottom of a chain of C declarators, and the one that makes it a function."""
    function = None
    while node.kind().endswith("declarator") and (inner := _follow(node, "declarator|*")):
        function = node if node.kind() == "function_declarator" else function
        node = inner[0]
    return node, function


def _type_name(text: str) -> str:
    found = _TYPE_NAME.match(text)
    return found[1] if found else ""


def _bases(node: SgNode, rule: Rule) -> tuple[str, ...]:
    names = []
    for base in (each for route in rule.bases.split("|") for each in _follow(node, route)):
        text = base.text()
        if base.kind() in ("struct_type", "interface_type"):
            names += _EMBEDDED.findall(text.partition("{")[2].rpartition("}")[0].replace(";", "\n"))
        elif base.kind() in ("intersection_type", "union_type"):
            names += (_type_name(part.text()) or "unknown" for part in base.named_children() if part.text()[0] != "{")
        elif base.kind() not in ("access_specifier", "comment") and not _LITERAL_TYPE.match(text):
            names.append(_type_name(text) or "unknown")
    return tuple(names)


def _parameters(node: SgNode, rule: Rule, language: Language) -> tuple[Parameter, ...] | None:
    if not rule.parameters:
        return None
    if listed := _follow(node, rule.parameters):
        text = listed[0].text()[1:-1] if listed[0].text().startswith("(") else listed[0].text()
        if listed[0].kind() == "parameter":  # Swift has no node for the list
            siblings = [listed[0], *listed[0].next_all()]
            closing = next((n for n, each in enumerate(siblings) if each.kind() == ")"), None)
            text = " ".join(each.text() for each in siblings[:closing])
        return read_parameters(text, name_first=language.name_first)
    return ()


def _head(node: SgNode, callable_node: SgNode, text: str) -> str:
    bodies = _follow(callable_node, "body|@function_body|@class_body") or _follow(node, "body")
    if not bodies:
        return _one_line(text if "(" in text.partition("\n")[0] else text.partition("\n")[0]).rstrip(" {;")
    return _one_line(text[: bodies[0].range().start.index - node.range().start.index]).rstrip(" {:")


def _one_line(text: str) -> str:
    line = re.sub(r"\s*\n\s*", " ", text[: 4 * _LONGEST_TEXT].strip())
    return line if len(line) <= _LONGEST_TEXT else line[: _LONGEST_TEXT - 1] + "…"
