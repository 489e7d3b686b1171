"""Finds the schemas whose references multiply, without following each path as a validator would."""

from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

_REFERENCES = ("$ref", "$dynamicRef", "$recursiveRef")
_ANCHORS = ("$anchor", "$dynamicAnchor")


def check_expansion(schema: Mapping[str, Any], most: int, *, may_loop: bool) -> None:
    """Raises ValueError if more than `most` subschemas apply to one value.

    A schema that recurs through a property or an item is fine. A loop comes back to the same value, as an
    API's base type does when it lists its subtypes.
    """
    nodes = list(_objects_in(schema))
    named = {f"#{node[key]}": node for node in nodes for key in _ANCHORS if isinstance(node.get(key), str)}
    named |= {node["$id"]: node for node in nodes if isinstance(node.get("$id"), str)}
    sizes: dict[int, int | None] = {}

    def size_of(node: Any) -> int:
        if not isinstance(node, Mapping):
            return 1
        if id(node) in sizes:
            if sizes[id(node)] is None and not may_loop:
                raise ValueError("its references go round in a circle; recur through a property or an item")
            return sizes[id(node)] or 1
        sizes[id(node)] = None
        targets = (_target(node[key], schema, named) for key in _REFERENCES if isinstance(node.get(key), str))
        size = sizes[id(node)] = 1 + sum(map(size_of, (*_in_place(node), *targets)))
        if size > most:
            raise ValueError(f"its references apply over {most:,} subschemas to one value; simplify it")
        return size

    try:
        for node in nodes:
            size_of(node)
    except RecursionError:
        raise ValueError("its chain of references is too long; simplify it") from None


def _objects_in(document: Any) -> Iterator[Mapping[str, Any]]:
    pending = [document]
    while pending:
        if isinstance(value := pending.pop(), Mapping):
            yield value
            pending += value.values()
        elif isinstance(value, list):
            pending += value


def _in_place(node: Mapping[str, Any]) -> Iterator[Any]:
    """Yields the subschemas that apply to the same value as `node`."""
    yield from (node[key] for key in ("not", "if", "then", "else") if key in node)
    for key in ("allOf", "anyOf", "oneOf"):
        yield from node[key] if isinstance(node.get(key), list) else ()
    for key in ("dependentSchemas", "dependencies"):
        yield from node[key].values() if isinstance(node.get(key), Mapping) else ()


def _target(reference: str, root: Any, named: Mapping[str, Any]) -> Any:
    """Follows a reference. One that leads nowhere gives None, and is left for the validator to report."""
    if reference in named:
        return named[reference]
    base, _, pointer = reference.partition("#")
    if pointer and not pointer.startswith("/"):
        return named.get(f"#{pointer}")
    node: Any = named.get(base) if base else root
    for step in unquote(pointer).split("/")[1:]:
        try:
            node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, TypeError, ValueError):
            return None
    return node
