"""How each language writes a definition, in terms of its tree-sitter grammar.

A route leads from a node to others. Its steps are joined by `/` and its alternatives by `|`, and the first alternative
that finds something wins. A step is a field (`name`), children of a kind (`@identifier`), all named children (`*`) or
what follows an equals sign (`=`).
"""

from typing import NamedTuple

from planproof.repo.symbols.model import Kind


class Rule(NamedTuple):
    kind: Kind
    name: str = "name"
    parameters: str = "parameters|parameter"
    value: str = "value"
    bases: str = ""  # alternatives add up here
    owner: str = ""  # where the definition names its owner itself, as a Go receiver does
    when: str = ""  # a pattern that the node's text must start with


class Language(NamedTuple):
    grammar: str
    family: str  # languages of one family can use each other's names
    rules: dict[str, Rule]  # by node kind
    closures: tuple[str, ...] = ()  # node kinds of functions without a name
    name_first: bool = True  # `name: Type` and `name Type`, as against `Type name`


_FUNCTION, _TYPE, _VARIABLE, _MODULE = Rule("function"), Rule("type"), Rule("variable"), Rule("module")

_PYTHON = {
    "function_definition": _FUNCTION,
    "class_definition": Rule("type", bases="superclasses/@identifier|superclasses/@attribute|superclasses/@subscript"),
    "assignment": Rule(
        "variable", "left/attribute|left/@identifier|left", value="right", when=r"(?:self\.|cls\.)?\w+\s*[=:,]"
    ),
    "type_alias_statement": Rule("type", "left", bases="right"),
}

_SCRIPT_CLASS = Rule("type", bases="@class_heritage/*/value|@class_heritage/@implements_clause/*")
_JAVASCRIPT = {
    "function_declaration": _FUNCTION,
    "generator_function_declaration": _FUNCTION,
    "method_definition": _FUNCTION,
    "class_declaration": Rule("type", bases="@class_heritage/*"),
    "variable_declarator": _VARIABLE,
    "field_definition": Rule("variable", "property"),
    "pair": Rule("variable", "key"),
    "assignment_expression": Rule(
        "variable", "left/property", value="right", when=r"(?:this|exports|module\.exports|\w+\.prototype)\.\w+\s*="
    ),
}
_TYPESCRIPT = {kind: rule for kind, rule in _JAVASCRIPT.items() if kind != "field_definition"} | {
    "function_signature": _FUNCTION,
    "method_signature": _FUNCTION,
    "abstract_method_signature": _FUNCTION,
    "class_declaration": _SCRIPT_CLASS,
    "abstract_class_declaration": _SCRIPT_CLASS,
    "interface_declaration": Rule("type", bases="@extends_type_clause/*"),
    "type_alias_declaration": Rule("type", bases="value"),
    "enum_declaration": _TYPE,
    "enum_assignment": _VARIABLE,
    "enum_body": Rule("variable"),
    "public_field_definition": _VARIABLE,
    "property_signature": _VARIABLE,
    "internal_module": _MODULE,
}
_SCRIPT_CLOSURES = ("arrow_function", "function_expression", "generator_function")

_GO = {
    "function_declaration": _FUNCTION,
    "method_declaration": Rule("function", owner="receiver/*/type"),
    "method_elem": _FUNCTION,
    "type_spec": Rule("type", bases="type"),
    "type_alias": Rule("type", bases="type"),
    "field_declaration": _VARIABLE,
    "const_spec": Rule("variable", value="value/*"),
    "var_spec": Rule("variable", value="value/*"),
}

_RUST = {
    "function_item": _FUNCTION,
    "function_signature_item": _FUNCTION,
    "macro_definition": Rule("function", parameters=""),
    "struct_item": _TYPE,
    "enum_item": _TYPE,
    "union_item": _TYPE,
    "trait_item": Rule("type", bases="bounds/*"),
    "type_item": Rule("type", bases="type"),
    "associated_type": _TYPE,
    "impl_item": Rule("extension", "type", bases="trait"),
    "mod_item": _MODULE,
    "const_item": _VARIABLE,
    "static_item": _VARIABLE,
    "field_declaration": _VARIABLE,
    "enum_variant": _VARIABLE,
}

_JAVA_TYPE = Rule("type", bases="superclass/*|interfaces/*/*|@extends_interfaces/*/*")
_JAVA = {
    **dict.fromkeys(("class_declaration", "interface_declaration", "enum_declaration"), _JAVA_TYPE),
    "record_declaration": _JAVA_TYPE,
    "annotation_type_declaration": _TYPE,
    "method_declaration": _FUNCTION,
    "constructor_declaration": _FUNCTION,
    "variable_declarator": _VARIABLE,
    "enum_constant": Rule("variable", value=""),
}

_KOTLIN_TYPE = Rule("type", "@type_identifier", bases="@delegation_specifier")
_KOTLIN = {
    "class_declaration": _KOTLIN_TYPE,
    "object_declaration": _KOTLIN_TYPE,
    "type_alias": Rule("type", "@type_identifier", bases="@user_type"),
    "function_declaration": Rule("function", "@simple_identifier", "@function_value_parameters", owner="receiver"),
    "property_declaration": Rule("variable", "@variable_declaration/@simple_identifier", value="="),
    "class_parameter": Rule("variable", "@simple_identifier", value="="),
    "enum_entry": Rule("variable", "@simple_identifier"),
}

_CSHARP_TYPE = Rule("type", bases="@base_list/*")
_CSHARP = {
    **{f"{kind}_declaration": _CSHARP_TYPE for kind in ("class", "struct", "interface", "record")},
    **{f"{kind}_declaration": _FUNCTION for kind in ("method", "constructor", "delegate")},
    "enum_declaration": _TYPE,
    "local_function_statement": _FUNCTION,
    "variable_declarator": Rule("variable", value="="),
    "property_declaration": _VARIABLE,
    "enum_member_declaration": _VARIABLE,
}

# A name sits at the bottom of a chain of declarators: `*name(int)`, `name[2] = {...}`.
_C_TYPE = Rule("type", bases="@base_class_clause/*", when=r"[^;{]*\{")
_C_DECLARATION = Rule("variable", "declarator", value="declarator/value|default_value")
_C = {
    **dict.fromkeys(("struct_specifier", "union_specifier", "enum_specifier"), _C_TYPE),
    "function_definition": Rule("function", "declarator"),
    "declaration": _C_DECLARATION,
    "field_declaration": _C_DECLARATION,
    "type_definition": Rule("type", "declarator", bases="type"),
    "enumerator": _VARIABLE,
    "preproc_def": _VARIABLE,
    "preproc_function_def": _FUNCTION,
}
_CPP = _C | {
    "class_specifier": _C_TYPE,
    "alias_declaration": Rule("type", bases="type"),
    "namespace_definition": _MODULE,
}

_RUBY = {
    "class": Rule("type", "name/name|name", bases="superclass/*"),
    "module": Rule("type", "name/name|name"),
    "method": _FUNCTION,
    "singleton_method": _FUNCTION,
    "alias": Rule("function", parameters=""),
    "assignment": Rule("variable", "left", value="right", when=r"(?:[A-Z]|@@?)\w*\s*="),
    "call": Rule("variable", "arguments/@simple_symbol", when=r"attr_(?:reader|writer|accessor)\b"),
}

_PHP_TYPE = Rule("type", bases="@base_clause/*|@class_interface_clause/*|body/@use_declaration/*")
_PHP = {
    **{f"{kind}_declaration": _PHP_TYPE for kind in ("class", "interface", "trait", "enum")},
    "function_definition": _FUNCTION,
    "method_declaration": _FUNCTION,
    "const_element": Rule("variable", "@name", value="="),
    "property_element": Rule("variable", value="default_value"),
    "enum_case": _VARIABLE,
}

_SWIFT_FUNCTION = Rule("function", "@simple_identifier", "@parameter")
_SWIFT = {
    "class_declaration": Rule("type", bases="@inheritance_specifier"),
    "protocol_declaration": Rule("type", bases="@inheritance_specifier"),
    "typealias_declaration": Rule("type", "@type_identifier", bases="@user_type"),
    "function_declaration": _SWIFT_FUNCTION,
    "protocol_function_declaration": _SWIFT_FUNCTION,
    "init_declaration": Rule("function", "@init", "@parameter"),
    "property_declaration": Rule("variable", "name/@simple_identifier"),
    "protocol_property_declaration": Rule("variable", "name/@simple_identifier"),
    "enum_entry": Rule("variable", value="="),
}

_LANGUAGES = {
    "py pyi": Language("python", "python", _PYTHON, ("lambda",)),
    "js jsx mjs cjs": Language("javascript", "script", _JAVASCRIPT, _SCRIPT_CLOSURES),
    "ts mts cts vue svelte": Language("typescript", "script", _TYPESCRIPT, _SCRIPT_CLOSURES),
    "tsx": Language("tsx", "script", _TYPESCRIPT, _SCRIPT_CLOSURES),
    "go": Language("go", "go", _GO, ("func_literal",)),
    "rs": Language("rust", "rust", _RUST),
    "java": Language("java", "jvm", _JAVA, ("lambda_expression",), name_first=False),
    "kt kts": Language("kotlin", "jvm", _KOTLIN, ("lambda_literal",)),
    "cs": Language("csharp", "csharp", _CSHARP, ("lambda_expression",), name_first=False),
    "c": Language("c", "c", _C, name_first=False),
    "h cc cpp cxx hh hpp hxx": Language("cpp", "c", _CPP, ("lambda_expression",), name_first=False),
    "rb rake": Language("ruby", "ruby", _RUBY),
    "php": Language("php", "php", _PHP, name_first=False),
    "swift": Language("swift", "swift", _SWIFT, ("lambda_literal",)),
}
_BY_SUFFIX = {suffix: language for suffixes, language in _LANGUAGES.items() for suffix in suffixes.split()}


def language_of(path: str) -> Language | None:
    """The language of a file that can be parsed; None for the rest, which can only be searched."""
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix) if dot else None
