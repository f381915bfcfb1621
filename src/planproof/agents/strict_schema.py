"""A JSON Schema in the form that OpenAI's strict structured output accepts. Any other gets HTTP 400."""

from typing import Any

Schema = dict[str, Any]

KEPT = ("type", "description", "enum", "$ref")
"""Bounds and patterns are not accepted everywhere, and the caller validates the reply in any case."""
JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def strict_schema(schema: Schema) -> Schema:
    """Every object is closed and every key required, so a key that could be left out may be null instead."""
    node = {key: schema[key] for key in KEPT if key in schema}
    if "const" in schema:
        node["enum"] = [schema["const"]]
    if "enum" in node and "type" not in node:
        node["type"] = sorted({JSON_TYPES[type(value)] for value in node["enum"]})
    if "$defs" in schema:
        node["$defs"] = {name: strict_schema(inner) for name, inner in schema["$defs"].items()}
    if "items" in schema:
        node["items"] = strict_schema(schema["items"])
    if options := schema.get("anyOf") or schema.get("oneOf"):
        node["anyOf"] = [strict_schema(option) for option in options]
    if schema.get("type") == "object":
        required = schema.get("required", [])
        properties = {
            name: strict_schema(inner) if name in required else _nullable(strict_schema(inner))
            for name, inner in schema.get("properties", {}).items()
        }
        node |= {"properties": properties, "required": list(properties), "additionalProperties": False}
    if "$ref" in node and len(node) > 1:  # a reference may have nothing beside it
        node["anyOf"] = [{"$ref": node.pop("$ref")}]
    return node


def _nullable(node: Schema) -> Schema:
    null = {"type": "null"}
    if "anyOf" in node:
        return node if null in node["anyOf"] else {**node, "anyOf": [*node["anyOf"], null]}
    description = {"description": node.pop("description")} if "description" in node else {}
    return {"anyOf": [node, null], **description}
