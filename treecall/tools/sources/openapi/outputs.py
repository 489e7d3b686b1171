"""Finds the fields of a reply by which retrieval finds a tool, and those that hold base64."""

from collections import deque
from collections.abc import Iterator
from typing import Any

from treecall.errors import SourceError
from treecall.tools.schema.slim import first_sentence
from treecall.tools.sources.openapi.references import References

Node = dict[str, Any]

MAX_OUTPUTS = 64
MAX_DEPTH = 3
_MAX_VISITS = 256
_NOTE_CHARS = 60


def output_paths(schema: Any, references: References, notes: dict[str, str]) -> tuple[str, ...]:
    """Gives a reply's dotted paths, shallowest first, and adds what is said of each field to `notes`."""
    paths: dict[str, None] = {}
    for path, node in _nodes(schema, references, with_maps=False):
        if len(paths) >= MAX_OUTPUTS:
            break
        if len(path) < MAX_DEPTH:
            paths |= {".".join([*path, name]): None for name in _fields(node)}
            for name, field in _fields(node).items():
                if (
                    name not in notes
                    and isinstance(field, dict)
                    and isinstance(field.get("description"), str)
                ):
                    notes[name] = first_sentence(field["description"], _NOTE_CHARS)
    return tuple(paths)[:MAX_OUTPUTS]


def base64_paths(schema: Any, references: References) -> tuple[str, ...]:
    nodes = _nodes(schema, references, with_maps=True)
    return tuple({".".join(path): None for path, node in nodes if _is_base64(node)})


def _is_base64(node: Node) -> bool:
    return any(node.get(key) in ("byte", "base64", "base64url") for key in ("format", "contentEncoding"))


def _nodes(schema: Any, references: References, *, with_maps: bool) -> Iterator[tuple[tuple[str, ...], Node]]:
    """Yields a reply's schemas with their paths. An unreadable one is skipped, as no reply is validated."""
    queue: deque[tuple[Any, tuple[str, ...]]] = deque([(schema, ())])
    for _ in range(_MAX_VISITS):
        if not queue:
            return
        node, path = queue.popleft()
        try:
            node = references.resolved(node, "a schema", merge=True)
        except SourceError:
            continue
        yield path, node
        parts = [node["items"]] if "items" in node else []
        for keyword in ("allOf", "anyOf", "oneOf"):
            parts += node[keyword] if isinstance(node.get(keyword), list) else []
        queue.extendleft((part, path) for part in reversed(parts))
        if len(path) + (not with_maps) < MAX_DEPTH:
            others = node.get("additionalProperties")
            fields = _fields(node) | ({"*": others} if with_maps and isinstance(others, dict) else {})
            queue += ((field, (*path, name)) for name, field in fields.items())


def _fields(node: Node) -> Node:
    return node["properties"] if isinstance(node.get("properties"), dict) else {}
