"""Reads the shape of a reply, which is its fields and their types, from a schema or from an example."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from treecall.errors import SourceError

Shape: TypeAlias = "str | list[Shape] | dict[str, Shape]"
"""A shape is the name of a Python type, a list of one shape, or a record's shapes by field."""

ANY = "Any"
OPEN = "..."
"""This key says that a record may have more fields."""

MAX_DEPTH = 3
_MAX_FIELDS = 120
_MAX_WRAPPERS = 4
_MAX_CHOICES = 8
_MAX_ITEMS = 20
_SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool"}


class ShapeReader:
    """Reads the schemas of one document. What they share is read once, and shared in memory too."""

    def __init__(self, resolve: Callable[[dict[str, Any]], dict[str, Any]]) -> None:
        self._resolve = resolve
        self._known: dict[tuple[str, int], Shape] = {}

    def shape(self, schema: Any, depth: int = MAX_DEPTH, wrappers: int = 0) -> Shape:
        """Gives a schema's shape. Replies are never validated, so what cannot be read is `ANY`."""
        if not isinstance(schema, dict) or wrappers > _MAX_WRAPPERS:
            return ANY
        if not isinstance(reference := schema.get("$ref"), str):
            return self._read(schema, depth, wrappers)
        if (reference, depth) not in self._known:
            self._known[reference, depth] = ANY
            with suppress(SourceError):
                self._known[reference, depth] = self._read(self._resolve({"$ref": reference}), depth, 0)
        return self._known[reference, depth]

    def _read(self, schema: dict[str, Any], depth: int, wrappers: int) -> Shape:
        kinds = schema.get("type") if isinstance(schema.get("type"), list) else [schema.get("type")]
        parts: list[Shape] = []
        if "items" in schema or "array" in (kinds or ()):
            parts.append([self.shape(schema.get("items"), depth, wrappers + 1)])
        if isinstance(fields := schema.get("properties"), dict) and fields:
            parts.append(self._record(fields, schema, depth) if depth else "dict")
        for keyword in ("allOf", "anyOf", "oneOf"):
            branches = schema[keyword] if isinstance(schema.get(keyword), list) else []
            parts += (self.shape(one, depth, wrappers + 1) for one in branches[:_MAX_ITEMS])
        values = schema["enum"] if isinstance(schema.get("enum"), list) else []
        if 0 < len(texts := [one for one in values if isinstance(one, str)]) <= _MAX_CHOICES:
            parts.append("|".join(json.dumps(one, ensure_ascii=False) for one in texts))
        parts += ("dict" if kind == "object" else _SCALARS.get(str(kind), ANY) for kind in kinds or ())
        return _merged(parts)

    def _record(self, fields: dict[str, Any], schema: dict[str, Any], depth: int) -> Shape:
        record = {str(name): self.shape(one, depth - 1) for name, one in list(fields.items())[:_MAX_FIELDS]}
        return (
            record | {OPEN: ANY}
            if schema.get("additionalProperties") or len(record) < len(fields)
            else record
        )


def shape_of_schema(schema: dict[str, Any], definitions: Mapping[str, dict[str, Any]]) -> Shape:
    """Gives the shape of a schema whose references name its `definitions`."""
    return ShapeReader(lambda node: definitions.get(node["$ref"].rpartition("/")[2], {})).shape(schema)


def shape_of_example(example: Any, depth: int = MAX_DEPTH) -> Shape:
    """Gives the shape of an example. Its records are open, since an example need not have every field."""
    if isinstance(example, list):
        return [_merged([shape_of_example(item, depth) for item in example[:_MAX_ITEMS]])]
    if isinstance(example, dict) and example and depth:
        fields = list(example.items())[:_MAX_FIELDS]
        return {name: shape_of_example(one, depth - 1) for name, one in fields} | {OPEN: ANY}
    return ANY if example is None else type(example).__name__


def shape_of_text(example: Any) -> Shape:
    """Gives the shape of an example that may be given as JSON text."""
    with suppress(ValueError, RecursionError):
        value = json.loads(example) if isinstance(example, str) else example
        if isinstance(value, dict | list):
            return shape_of_example(value)
    return ANY


def widened(shape: Shape, seen: Shape) -> Shape:
    """Adds to a shape what a real reply has shown. A record that its document lists in full stays closed."""
    if isinstance(shape, list) and isinstance(seen, list):
        return [widened(shape[0], seen[0])]
    if isinstance(shape, dict) and isinstance(seen, dict):
        names = [name for name in shape | seen if name != OPEN or OPEN in shape][: 2 * _MAX_FIELDS]
        return {name: widened(shape.get(name, ANY), seen.get(name, ANY)) for name in names}
    is_plain = isinstance(shape, str) and isinstance(seen, str) and shape not in (ANY, "dict")
    return shape if seen == ANY or is_plain or (seen == "dict" and isinstance(shape, dict)) else seen


def field_names(shape: Shape) -> set[str]:
    if isinstance(shape, list):
        return field_names(shape[0])
    inner = map(field_names, shape.values()) if isinstance(shape, dict) else ()
    return set(shape if isinstance(shape, dict) else ()).union(*inner) - {OPEN}


def _merged(shapes: list[Shape]) -> Shape:
    """Gives the shape of a value that may have any of these shapes.

    Records pool their fields. Among other shapes, the first known one wins.
    """
    if records := [one for one in shapes if isinstance(one, dict)]:
        if len(records) == 1:
            return records[0]
        merged: dict[str, Shape] = {}
        for name, field in (pair for record in records for pair in record.items()):
            merged[name] = field if merged.get(name, ANY) == ANY else merged[name]
        return merged
    return next((one for one in shapes if one != ANY), ANY)
