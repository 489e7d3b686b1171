"""Reads JSON Schema 2020-12 whose references all have the form `#/$defs/name`."""

from collections.abc import Iterator, Mapping
from typing import Any

Schema = dict[str, Any]

DEFS = "#/$defs/"
READ_ONLY = "x-read-only"
"""This keyword of our own lists the fields that were taken out of an object's schema, and are never sent."""
# The keywords that hold one schema, a list of schemas, and schemas by name.
HOLDS_ONE = frozenset(
    {"items", "additionalProperties", "not", "if", "then", "else", "contains", "propertyNames"}
)
HOLDS_LIST = frozenset({"allOf", "anyOf", "oneOf", "prefixItems"})
HOLDS_NAMED = frozenset({"properties", "patternProperties", "dependentSchemas"})

_TYPE_NAMES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


def self_contained(schema: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """Gives the schema with only standard keywords, and only the definitions it reaches under `$defs`."""
    reached: dict[str, Schema] = {}
    pending, is_marked = [schema], False
    while pending:
        node = pending.pop()
        is_marked |= READ_ONLY in node
        name = node.get("$ref", "").removeprefix(DEFS)
        if name in definitions and name not in reached:
            reached[name] = definitions[name]
            pending.append(reached[name])
        pending.extend(_subschemas(node))
    if is_marked:
        schema, reached = _unmarked(schema), {name: _unmarked(one) for name, one in reached.items()}
    return {**schema, "$defs": {**schema.get("$defs", {}), **reached}} if reached else schema


def flatten(schema: Schema | bool, definitions: Mapping[str, Schema]) -> Schema:
    """Gives the top level of a schema as one object, with `$ref` and `allOf` merged in.

    Where parts disagree on a keyword the outermost wins, so this describes a schema but cannot replace it.
    """
    merged: Schema = {}
    seen: set[str] = set()
    pending = [schema]
    while pending:
        part = pending.pop()
        if isinstance(part, bool):
            continue
        pending.extend(reversed(part.get("allOf", ())))
        if (name := part.get("$ref", "").removeprefix(DEFS)) in definitions and name not in seen:
            seen.add(name)
            pending.append(definitions[name])
        for keyword, value in part.items():
            if keyword == "properties":
                fields = merged.setdefault(keyword, {})
                for key, field in value.items():
                    fields[key] = {"allOf": [fields[key], field]} if key in fields else field
            elif keyword in ("required", READ_ONLY):
                merged[keyword] = list(dict.fromkeys([*merged.get(keyword, ()), *value]))
            elif keyword not in ("$ref", "allOf"):
                merged.setdefault(keyword, value)
    return merged


def alternatives(schema: Schema) -> list[Schema]:
    return [*schema.get("anyOf", ()), *schema.get("oneOf", ())]


def with_branches(schemas: list[Schema], definitions: Mapping[str, Schema]) -> list[Schema]:
    """Gives each of the schemas flattened, and each of their alternatives."""
    found: dict[int, Schema] = {}
    pending = list(schemas)
    while pending:
        if id(schema := pending.pop()) not in found:
            found[id(schema)] = flat = flatten(schema, definitions)
            pending += alternatives(flat)
    return list(found.values())


def types_of(schema: Schema) -> list[str]:
    """Gives the types that a flattened schema declares or implies, or none if it leaves the type open."""
    if declared := schema.get("type"):
        return [declared] if isinstance(declared, str) else list(declared)
    if "properties" in schema:
        return ["object"]
    if "items" in schema:
        return ["array"]
    return list(dict.fromkeys(map(type_of, choices(schema))))


def choices(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def type_of(value: Any) -> str:
    return "number" if isinstance(value, float) else _TYPE_NAMES.get(type(value), "null")


def _unmarked(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    copy = {keyword: value for keyword, value in schema.items() if keyword != READ_ONLY}
    for keyword, value in copy.items():
        if keyword in HOLDS_ONE:
            copy[keyword] = _unmarked(value)
        elif keyword in HOLDS_LIST:
            copy[keyword] = list(map(_unmarked, value))
        elif keyword in HOLDS_NAMED:
            copy[keyword] = {name: _unmarked(child) for name, child in value.items()}
    return copy


def _subschemas(schema: Schema) -> Iterator[Schema]:
    for keyword, value in schema.items():
        if keyword in HOLDS_ONE:
            held = [value]
        elif keyword in HOLDS_LIST:
            held = value
        elif keyword in HOLDS_NAMED:
            held = value.values()
        else:
            continue
        yield from (child for child in held if isinstance(child, dict))


def closed(**properties: object) -> Schema:
    """Gives the schema of an object with exactly these properties."""
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }
