"""Leaves `readOnly` fields out of a request, as when a model sends back an object that it has read."""

from collections.abc import Iterator, Mapping
from typing import Any

from treecall.tools.schema.json_schema import READ_ONLY, Schema, with_branches
from treecall.tools.schema.nulls import is_update, without_nulls
from treecall.tools.tool import Tool

_MOST_NAMED = 10


def writable(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    kept: dict[str, Any] = _writable(arguments, [tool.schema], tool.definitions)
    return kept


def note_on_left_out(tool: Tool, arguments: dict[str, Any]) -> str:
    """Tells the model which fields of a write were not sent, because they are read-only or null."""
    kept = writable(tool, arguments)
    left_out = {"read-only": list(_missing(arguments, kept))}
    if not is_update(tool):
        left_out["null"] = list(_missing(kept, without_nulls(tool, kept)))
    return ". ".join(
        f"Not sent, being {why}: {', '.join(list(dict.fromkeys(names))[:_MOST_NAMED])}"
        for why, names in left_out.items()
        if names
    )


def _missing(given: Any, kept: Any) -> Iterator[str]:
    if isinstance(given, dict):
        for name, item in given.items():
            yield from _missing(item, kept[name]) if name in kept else [name]
    elif isinstance(given, list):
        for pair in zip(given, kept, strict=True):
            yield from _missing(*pair)


def _writable(value: Any, schemas: list[Schema], definitions: Mapping[str, Schema]) -> Any:
    """Drops a value's read-only fields. A field stays if any of `schemas`, or of their branches, takes it."""
    if not schemas or not isinstance(value, dict | list):
        return value
    options = with_branches(schemas, definitions)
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
