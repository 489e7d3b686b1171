"""Leaving `readOnly` fields out of a request, as when a model sends back an object that it has read."""

from collections.abc import Mapping
from typing import Any

from treecall.tools.schema.json_schema import READ_ONLY, Schema, alternatives, flatten
from treecall.tools.tool import Tool


def writable(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = _writable(arguments, [tool.schema], tool.definitions)
    return kept


def _writable(value: Any, schemas: list[Schema], definitions: Mapping[str, Schema]) -> Any:
    """The value fits one of `schemas`. A field stays if any of them, or of their branches, takes it."""
    if not schemas or not isinstance(value, dict | list):
        return value
    options = _with_branches(schemas, definitions)
    if isinstance(value, list):
        items = [option["items"] for option in options if "items" in option]
        return [_writable(item, items, definitions) for item in value]
    others = [one for option in options if isinstance(one := option.get("additionalProperties"), dict)]
    kept = {}
    for name, item in value.items():
        fields = [option["properties"][name] for option in options if name in option.get("properties", ())]
        if fields or not any(name in option.get(READ_ONLY, ()) for option in options):
            kept[name] = _writable(item, fields or others, definitions)
    return kept


def _with_branches(schemas: list[Schema], definitions: Mapping[str, Schema]) -> list[Schema]:
    found: dict[int, Schema] = {}
    pending = list(schemas)
    while pending:
        if id(schema := pending.pop()) not in found:
            found[id(schema)] = flat = flatten(schema, definitions)
            pending += alternatives(flat)
    return list(found.values())
