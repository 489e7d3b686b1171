"""Reads what an example tells about an API, where the document has no schema."""

import json
from collections import deque
from typing import Any

from treecall.tools.schema.json_schema import Schema
from treecall.tools.sources.openapi.outputs import MAX_DEPTH, MAX_OUTPUTS

_MAX_EXAMPLE = 80
_MAX_ITEMS = 3


def example_outputs(example: Any) -> tuple[str, ...]:
    """Gives the dotted paths in an example of a reply, which is a value or JSON text, shallowest first."""
    if isinstance(example, str):
        try:
            example = json.loads(example)
        except (ValueError, RecursionError):
            return ()
    paths: dict[str, None] = {}
    queue = deque([(example, "", 1)])
    while queue and len(paths) < MAX_OUTPUTS:
        node, prefix, depth = queue.popleft()
        if isinstance(node, list):
            queue.extendleft((item, prefix, depth) for item in reversed(node[:_MAX_ITEMS]))
        elif isinstance(node, dict):
            paths |= dict.fromkeys(prefix + name for name in node)
            if depth < MAX_DEPTH:
                queue.extend((field, f"{prefix}{name}.", depth + 1) for name, field in node.items())
    return tuple(paths)[:MAX_OUTPUTS]


def described(schema: Schema, description: str, example: Any = None) -> Schema:
    """Adds a description and an example to a schema.

    The example is no `default`, since the API does not assume it.
    """
    shown = "" if example in (None, "") else json.dumps(example, ensure_ascii=False)
    hint = f"e.g. {shown}" if 0 < len(shown) <= _MAX_EXAMPLE else ""
    text = "; ".join(filter(None, [description.strip().removesuffix("."), hint]))
    return schema | {"description": text} if text else schema
