"""The fields of a reply, by which retrieval finds the tool that supplies another's argument."""

from collections import deque
from contextlib import suppress
from typing import Any

from treecall.errors import SourceError
from treecall.tools.sources.openapi.references import References

MAX_OUTPUTS = 64
MAX_DEPTH = 3
_MAX_VISITS = 256


def output_paths(schema: Any, references: References) -> tuple[str, ...]:
    """Dotted paths, shallowest first. Replies are never validated, so what cannot be read is passed over."""
    paths: dict[str, None] = {}
    queue = deque([(schema, "", 1)])
    for _ in range(_MAX_VISITS):
        if not queue or len(paths) >= MAX_OUTPUTS:
            break
        node, prefix, depth = queue.popleft()
        with suppress(SourceError):
            node = references.resolved(node, "a schema", merge=True)
            parts = [node["items"]] if "items" in node else []
            for keyword in ("allOf", "anyOf", "oneOf"):
                parts += node[keyword] if isinstance(node.get(keyword), list) else []
            queue.extendleft((part, prefix, depth) for part in reversed(parts))
            for name, field in node["properties"].items() if isinstance(node.get("properties"), dict) else ():
                paths[prefix + name] = None
                if depth < MAX_DEPTH:
                    queue.append((field, f"{prefix}{name}.", depth + 1))
    return tuple(paths)[:MAX_OUTPUTS]
