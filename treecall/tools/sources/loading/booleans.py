"""Reads `required: yes` in an API document as true, since many documents were written for YAML 1.1."""

from typing import Any

from treecall.parsing import as_boolean

_FLAGS = frozenset(
    {
        *("required", "deprecated", "explode", "allowReserved", "allowEmptyValue", "x-ms-skip-url-encoding"),
        *("nullable", "x-nullable", "readOnly", "writeOnly", "uniqueItems", "attribute", "wrapped"),
        *("exclusiveMinimum", "exclusiveMaximum", "additionalProperties", "unevaluatedProperties"),
        *("items", "additionalItems", "unevaluatedItems"),
    }
)
_SAMPLES = frozenset({"default", "const", "enum", "example", "examples"})
"""These keywords hold the API's own values, in which no key is a keyword."""
_NAMED = frozenset(
    {
        *("properties", "patternProperties", "dependentSchemas", "$defs", "definitions", "schemas"),
        *("parameters", "requestBodies", "responses", "headers", "encoding", "variables"),
        *("mapping", "scopes"),
    }
)
"""The keys under these keywords are names that the publisher chose."""


def with_booleans(document: Any) -> Any:
    """Turns words such as `yes` into booleans, in place, and only where OpenAPI or JSON Schema wants one."""
    pending, seen = [document], set()
    while pending:
        node = pending.pop()
        if not isinstance(node, dict | list) or id(node) in seen:  # An alias repeats a node.
            continue
        seen.add(id(node))
        if isinstance(node, list):
            pending += node
            continue
        for key, value in node.items():
            if key in _SAMPLES:
                if node.get("type") in ("boolean", ["boolean"], ["boolean", "null"], ["null", "boolean"]):
                    node[key] = list(map(as_boolean, value)) if isinstance(value, list) else as_boolean(value)
            elif isinstance(value, dict | list):
                pending += value.values() if key in _NAMED and isinstance(value, dict) else [value]
            elif key in _FLAGS:
                node[key] = as_boolean(value)
    return document
