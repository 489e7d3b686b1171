"""Follows dotted paths. A list adds nothing to a path, a key may itself hold dots, and `*` is any one key."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import islice

from treecall.tools.formats.json_values import Value

_INDEX = re.compile(r"\[(-?\d*)\*?]")
_LONGEST_PATH = 1000


def dotted(path: str) -> str:
    """Turns JSONPath or JSON Pointer, such as `$.items[0].name` or `/items/0/name`, into a dotted path."""
    if path.startswith("/"):
        path = path.replace("/", ".")
    path = _INDEX.sub(lambda index: f".{index[1]}" if index[1] else "", path)
    return "" if path == "$" else path.removeprefix("$.").strip(".")


def without(value: Value, paths: Collection[str]) -> Value:
    """Gives a value without these paths. If it has none of them, that is the very same object."""
    if not paths:
        return value
    if isinstance(value, list):
        paths = [*paths, *_below("*", paths)]  # Some write a star for a list's items.
        if "*" in paths and value:
            return []
        items = [without(item, paths) for item in value]
        return value if all(new is old for new, old in zip(items, value, strict=True)) else items
    if not isinstance(value, dict):
        return value
    rest = value
    for key in _keys(value, paths):
        member, is_dropped = value[key], key in paths or "*" in paths
        if is_dropped or (member := without(member, _below(key, paths))) is not value[key]:
            rest = dict(value) if rest is value else rest
            rest[key] = member
            if is_dropped:
                del rest[key]
    return rest


def only(value: Value, paths: Collection[str]) -> Value:
    """Gives only these paths of a value, which is empty if it has none of them. A list keeps its length."""
    if "*" in paths:
        return value
    if isinstance(value, list):
        items = [only(item, paths) for item in value]
        return items if any(items) else []
    kept: dict[str, Value] = {}
    if isinstance(value, dict):
        for key in _keys(value, paths):
            if key in paths:
                kept[key] = value[key]
            elif member := only(value[key], _below(key, paths)):
                kept[key] = member
    return kept


def values_at(value: Value, path: str) -> list[Value]:
    """Gives every value that the path leads to. Here a number picks one item of a list."""
    if not path:
        return [value]
    if isinstance(value, list):
        head, _, rest = path.partition(".")
        if re.fullmatch(r"-?[0-9]{1,9}", head):
            return values_at(value[int(head)], rest) if -len(value) <= int(head) < len(value) else []
        return [found for item in value for found in values_at(item, path)]
    if not isinstance(value, dict):
        return []
    if path in value:
        return [value[path]]
    return [
        found
        for key in _keys(value, [path])
        for rest in _below(key, [path])
        for found in values_at(value[key], rest)
    ]


def paths_in(value: Value, most: int) -> list[str]:
    """Lists up to `most` of a value's paths, shallowest first."""
    found: dict[str, None] = {}
    level: list[tuple[str, Value]] = [("", value)]
    while level and len(found) < most:
        level = list(islice(_members(level), 100 * most))
        found |= {path[:-1]: None for path, _ in level if path}
    return list(found)[:most]


def _members(level: list[tuple[str, Value]]) -> Iterator[tuple[str, Value]]:
    for prefix, value in level:
        if isinstance(value, dict) and len(prefix) <= _LONGEST_PATH:  # Each member copies it.
            yield from ((f"{prefix}{key}.", member) for key, member in value.items())
        elif isinstance(value, list):
            yield from ((prefix, item) for item in value[:20])


def _keys(record: dict[str, Value], paths: Collection[str]) -> list[str]:
    """Gives the record's keys that a path begins with."""
    beginnings = _beginnings(tuple(paths))
    return list(record) if "*" in beginnings else [key for key in beginnings if key in record]


@lru_cache(maxsize=256)
def _beginnings(paths: tuple[str, ...]) -> tuple[str, ...]:
    ends = ((path, at) for path in paths for at, char in enumerate(f"{path}.") if char == ".")
    return tuple(dict.fromkeys(path[:at] for path, at in ends))


def _below(key: str, paths: Collection[str]) -> list[str]:
    heads = dict.fromkeys((f"{key}.", "*."))
    return [path[len(head) :] for path in paths for head in heads if path.startswith(head)]
