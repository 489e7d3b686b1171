"""Translates OpenAPI's schema dialects, as really published, to JSON Schema 2020-12 for requests."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import jsonschema_rs

from treecall.tools.http.parameter_styles import as_text
from treecall.tools.schema.json_schema import (
    DEFS,
    HOLDS_LIST,
    HOLDS_NAMED,
    HOLDS_ONE,
    READ_ONLY,
    Schema,
    type_of,
)
from treecall.tools.sources.openapi.references import DanglingReference, References

_TYPES = {name: name for name in ("string", "integer", "number", "boolean", "array", "object", "null")} | {
    **dict.fromkeys(("str", "file", "date", "datetime"), "string"),
    **dict.fromkeys(("int", "long"), "integer"),
    **dict.fromkeys(("float", "double"), "number"),
    "bool": "boolean",
}
_COUNTS = ("minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties")
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf")
_NUMERIC = frozenset(_COUNTS + _BOUNDS)
# The keywords that are copied as they are, if their value has one of these types.
_COPIED: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("description", "format", "pattern", "contentMediaType", "contentEncoding"), (str,)),
    **dict.fromkeys(("uniqueItems", "deprecated"), (bool,)),
    **dict.fromkeys(("default", "const"), (str, int, float, bool, list, dict, type(None))),
    "example": (str, int, float),
    "dependentRequired": (dict,),
}
# Before 3.1 the keys beside a `$ref` are ignored. These few rule no value out, and publishers mean them.
_KEPT_BESIDE_REFERENCE = ("$ref", "description", "default", "nullable", "x-nullable")


class Translator:
    """Translates each referenced schema once, into `definitions`, which a document's tools share."""

    def __init__(self, references: References, *, ignores_siblings: bool) -> None:
        self.definitions: dict[str, Schema] = {}
        self._references = references
        self._ignores_siblings = ignores_siblings
        self._names: dict[str, str] = {}
        self._pending: list[str] = []

    def translate(self, node: Any) -> Schema:
        known = len(self._names)
        try:
            schema = self._schema(node)
            # A queue, not recursion: Stripe's references chain hundreds deep.
            while self._pending:
                reference = self._pending.pop()
                self.definitions[self._names[reference]] = self._schema(self._target(reference))
        except Exception:
            # Forget the half-made definitions, so that the next operation to need them fails as well.
            self._pending.clear()
            while len(self._names) > known:
                del self.definitions[self._names.popitem()[1]]
            raise
        return schema

    def _target(self, reference: str) -> Any:
        """Follows a reference. A missing schema constrains nothing: the API will check the call."""
        try:
            return self._references.target(reference)
        except DanglingReference:
            return {}

    def _define(self, reference: str) -> str:
        if reference not in self._names:
            name = re.sub(r"[^A-Za-z0-9_.-]+", "_", reference.rstrip("#").rpartition("/")[2]) or "root"
            while name in self.definitions:
                name += f"_{len(self.definitions)}"
            self._names[reference] = name
            self.definitions[name] = {}
            self._pending.append(reference)
        return DEFS + self._names[reference]

    def _schema(self, node: Any, hidden: frozenset[str] = frozenset()) -> Schema:
        """Translates a schema. `hidden` names the read-only fields of the one whose part or branch it is."""
        if not isinstance(node, dict):
            return {"not": {}} if node is False else {}
        if self._ignores_siblings and isinstance(node.get("$ref"), str):
            node = {key: node[key] for key in _KEPT_BESIDE_REFERENCE if key in node}
        schema = _scalar_keywords(node)
        if node.keys() & {"properties", "required", "allOf"}:
            hidden |= {name for name, field in self.fields(node) if self._is_read_only(field)}
            schema |= {READ_ONLY: sorted(hidden)} if hidden else {}
        for keyword, value in node.items():
            if keyword == "$ref" and isinstance(value, str):
                schema[keyword] = self._define(value)
            elif keyword in HOLDS_ONE and isinstance(value, dict | bool):
                schema[keyword] = value if isinstance(value, bool) else self._schema(value)
            elif keyword in HOLDS_LIST and isinstance(value, list) and value:
                schema[keyword] = [
                    self._schema(item, frozenset() if keyword == "prefixItems" else hidden) for item in value
                ]
            elif keyword in HOLDS_NAMED and isinstance(value, dict):
                schema[keyword] = {
                    name: self._schema(item) for name, item in value.items() if name not in hidden
                }
        if required := [name for name in _required(node) if name not in hidden]:
            schema["required"] = required
        for keyword in schema.keys() & {"oneOf", "anyOf"}:
            schema[keyword] = [
                self._discriminated(branch, written, node.get("discriminator"))
                for branch, written in zip(schema[keyword], node[keyword], strict=True)
            ]
        # Published `oneOf` branches often overlap, which would rule out calls that the API accepts.
        if "oneOf" in schema and "anyOf" not in schema:
            schema["anyOf"] = schema.pop("oneOf")
        return _or_null(schema) if node.get("nullable") is True or node.get("x-nullable") is True else schema

    def _discriminated(self, branch: Schema, written: Any, discriminator: Any) -> Schema:
        """Gives a union's branch with the values that select it, which the model could not guess."""
        match discriminator, written:
            case {"propertyName": str(field)}, {"$ref": str(reference)}:
                name = reference.rstrip("#").rpartition("/")[2]
            case _:
                return branch
        mapping = discriminator["mapping"] if isinstance(discriminator.get("mapping"), dict) else {}
        own = (part for key, one in self.fields(written) if key == field for part in self.parts(one))
        rule: Schema
        if values := [
            value for value, to in mapping.items() if str(to).rstrip("#").rpartition("/")[2] == name
        ]:
            # A mapping's keys are text, even where the field is a number or a boolean.
            typed = [_retyped(_retyped(value, "integer"), "boolean") for value in values]
            rule = {"enum": list(dict.fromkeys([*values, *typed]))}
        elif any(part.keys() & {"enum", "const"} for part in own):
            return branch
        else:
            # OpenAPI makes the schema's name the value. Many APIs do otherwise, so it is only offered.
            rule = {"description": f"Usually {name}.", "examples": [name]}
        return {"allOf": [{"properties": {field: rule}}, branch]}

    def fields(self, node: Any) -> Iterator[tuple[str, Any]]:
        """Yields a schema's own properties, and those that it inherits."""
        for part in self.parts(node):
            if isinstance(part.get("properties"), dict):
                yield from part["properties"].items()

    def _is_read_only(self, node: Any) -> bool:
        return next((part["readOnly"] is True for part in self.parts(node) if "readOnly" in part), False)

    def parts(self, node: Any) -> Iterator[dict[str, Any]]:
        """Yields a schema, then all that it takes in by `$ref` and `allOf`."""
        seen: set[str] = set()
        pending = [node]
        while pending:
            if isinstance(part := pending.pop(), dict):
                yield part
                pending += part["allOf"] if isinstance(part.get("allOf"), list) else ()
                if isinstance(reference := part.get("$ref"), str) and reference not in seen:
                    seen.add(reference)
                    pending.append(self._target(reference))


def _required(node: dict[str, Any]) -> list[str]:
    fields = node["properties"] if isinstance(node.get("properties"), dict) else {}
    listed = node["required"] if isinstance(node.get("required"), list) else []
    flagged = [name for name, one in fields.items() if isinstance(one, dict) and one.get("required") is True]
    return list(dict.fromkeys(map(as_text, [*listed, *flagged])))


def _scalar_keywords(node: dict[str, Any]) -> Schema:
    schema: Schema = {}
    declared = node["type"] if isinstance(node.get("type"), list) else [node.get("type")]
    kinds = list(dict.fromkeys(_TYPES.get(str(kind or "null").lower(), "") for kind in declared))
    if node.get("type") and all(kinds):
        schema["type"] = kinds[0] if len(kinds) == 1 else kinds
    schema |= {key: value for key, value in node.items() if type(value) in _COPIED.get(key, ())}
    for keyword, value in node.items():
        if keyword in _NUMERIC and (number := _limit(keyword, value)) is not None:
            schema[keyword] = number
    if node.get("type") == "file":
        schema["format"] = "binary"
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if node.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
    if "pattern" in schema and not _is_usable(schema["pattern"]):
        del schema["pattern"]
    if isinstance(node.get("enum"), list) and node["enum"] and schema.get("type") != "array":
        schema["enum"] = [_retyped(value, schema.get("type")) for value in node["enum"]]
        schema.pop("pattern", None)  # It could only contradict the list.
    return schema


def _limit(keyword: str, value: Any) -> float | None:
    """Reads a count or a bound, which may be written as `"10"` or `10.0`. It is None if it makes no sense."""
    if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]+)?", value):
        value = float(value) if "." in value else int(value)
    if type(value) not in (int, float) or abs(value) > sys.float_info.max:
        return None
    if keyword in _COUNTS:
        return int(value) if 0 <= value < 2**63 else None
    return value if keyword != "multipleOf" or value > 0 else None


def _retyped(value: Any, kind: Any) -> Any:
    """Gives an enum's value in its declared type: nothing would satisfy `{type: string, enum: [1, 2]}`."""
    if kind == "string" and type_of(value) in ("integer", "number", "boolean"):
        return str(value).lower()
    if kind in ("integer", "number") and isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,30}", value):
        return int(value)
    return value == "true" if kind == "boolean" and value in ("true", "false") else value


def _or_null(schema: Schema) -> Schema:
    if schema.keys() & {"$ref", "allOf", "anyOf", "const"}:
        described = {"description": schema.pop("description")} if "description" in schema else {}
        branches = schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]
        return {"anyOf": [*branches, {"type": "null"}], **described}
    if isinstance(schema.get("type"), str) and schema["type"] != "null":
        schema["type"] = [schema["type"], "null"]
    if "enum" in schema and None not in schema["enum"]:
        schema["enum"].append(None)
    return schema


@lru_cache(maxsize=4096)
def _is_usable(pattern: str) -> bool:
    """Says whether a pattern can be used. Another language's syntax cannot, nor a literal like `/^a+$/i`."""
    if re.fullmatch(r"/\^.*/[a-z]*", pattern):
        return False
    try:
        jsonschema_rs.Draft202012Validator({"pattern": pattern})
    except ValueError:
        return False
    return True
