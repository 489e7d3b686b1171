"""Finds the keys that a program reads and a reply does not have, and says which ones the reply has."""

import ast
import difflib
import re
from collections.abc import AsyncIterator, Collection, Iterator, Mapping, Sequence

from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.programs.source import Refused, Source
from treecall.tools.resources.identities import UNKNOWN
from treecall.tools.schema.shapes import OPEN, Shape

_UNKNOWN_KEY = re.compile(r'Unknown key "(.*?)" for TypedDict `_R(\d+)`')
_MOST_LISTED = 12
_MOST_RECORDS, _MOST_REAL_KEYS, _MOST_KEY_CHARS = 3, 30, 60


async def wrong_keys(
    sandbox: Sandbox, sources: Sequence[Source], shapes: Mapping[str, Shape]
) -> AsyncIterator[tuple[Refused, bool]]:
    """Has the type checker find wrong keys in the last source.

    Each refusal comes with whether its record is known in full.
    """
    stubs = _Stubs(shapes)
    if not stubs.records:
        return
    before = "".join(f"{source.text}\n" for source in sources[:-1])
    own = {key for source in sources for key in _own_keys(source)}
    for line, message in await sandbox.type_errors(before + sources[-1].text, "\n".join(stubs.lines)):
        line -= before.count("\n")
        if line > 0 and (found := _UNKNOWN_KEY.match(message)) and found[1] not in own:
            record = stubs.records[int(found[2])]
            advice = f"That record has no key {found[1]!r}. {_nearest_keys(found[1], record.keys() - {OPEN})}"
            yield Refused(advice, line), OPEN not in record


def real_keys(key: str, source: Source, replies: Mapping[str, Shape]) -> list[str]:
    """Lists the keys of the records from which a program may have read `key`. `replies` are by function."""
    read, holders = set[object](), set[object]()
    for node in source.nodes:
        match node:
            case ast.Subscript(ast.Subscript(_, ast.Constant(str(holder))), ast.Constant(one)) if one == key:
                holders.add(holder)
            case ast.Subscript(_, ast.Constant(one)) | ast.Call(
                ast.Attribute(_, "get"), [ast.Constant(one), *_]
            ):
                read.add(one)
    found = [one for name, shape in replies.items() for one in _records(f"{name}(...)", "", shape, read)]
    lacking = [(place, under, record) for place, under, record in found if key not in record]
    lines: dict[frozenset[str], str] = {}
    # Where every record's shape has the key, only some of the rows do.
    for place, _, record in [one for one in lacking if one[1] in holders] or lacking or found:
        is_new = frozenset(record) not in lines
        if is_new and key in record:
            lines[frozenset(record)] = (
                f"{place} has these keys, though maybe not always: {_listed(key, record)}."
            )
        elif is_new:
            lines[frozenset(record)] = f"{place} has: {_listed(key, record)}."
    return list(lines.values())[:_MOST_RECORDS]


def _records(
    place: str, under: str, shape: Shape, read: Collection[object]
) -> Iterator[tuple[str, str, dict[str, Shape]]]:
    """Yields each record that the keys in `read` lead to, the inner ones first, with the field it is in."""
    if isinstance(shape, list):
        yield from _records(f"{place}[0]", under, shape[0], read)
    elif isinstance(shape, dict):
        for name in (name for name in shape if name in read):
            yield from _records(f"{place}[{name!r}]", name, shape[name], read)
        yield place, under, shape


def _listed(key: str, record: Mapping[str, Shape]) -> str:
    """Lists a record's keys, with those that were likeliest meant first, since a long list is cut."""
    names = [name for name in record if name != OPEN]
    first = [*filter(None, [near_key(key, names)]), *UNKNOWN.names_among(names)]
    first += (path[0] for path in UNKNOWN.key_among(names))
    shown = [name[:_MOST_KEY_CHARS] for name in dict.fromkeys([*first, *names])][:_MOST_REAL_KEYS]
    return ", ".join(shown if len(shown) == len(names) else [*shown, "..."])


def near_key(key: str, keys: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(key[:100], keys, 1, 0.7)), None)


def _nearest_keys(key: str, keys: Collection[str]) -> str:
    if close := near_key(key, keys):
        return f"Did you mean {close!r}?"
    nearest = difflib.get_close_matches(key[:100], keys, _MOST_LISTED if len(keys) <= _MOST_LISTED else 5, 0)
    return f"{'It has' if len(nearest) == len(keys) else 'The nearest are'}: {', '.join(nearest)}."


class _Stubs:
    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        self.records: list[dict[str, Shape]] = []
        self.lines = ["from typing import Any as _Any, TypedDict as _TypedDict"]
        self._names: dict[int, str] = {}
        for function, shape in shapes.items():
            returns = self._type(shape)
            self.lines.append(f"def {function}(*given: _Any, **named: _Any) -> {returns}: ...")

    def _type(self, shape: Shape) -> str:
        if not isinstance(shape, dict):
            return f"list[{self._type(shape[0])}]" if isinstance(shape, list) else "_Any"
        if id(shape) not in self._names:
            fields = ", ".join(f"{key!a}: {self._type(one)}" for key, one in shape.items() if key != OPEN)
            name = self._names[id(shape)] = f"_R{len(self.records)}"
            self.records.append(shape)
            self.lines.append(f"{name} = _TypedDict({name!r}, {{{fields}}})")
        return self._names[id(shape)]


def _own_keys(source: Source) -> set[object]:
    """Gives the keys that a program sets itself, or tests for."""
    keys: set[object] = set()
    for node in source.nodes:
        match node:
            case ast.Subscript(_, ast.Constant(key), ast.Store()) | ast.Compare(
                ast.Constant(key), [ast.In() | ast.NotIn()]
            ):
                keys.add(key)
            case ast.Call(ast.Attribute(_, "get" | "setdefault"), [ast.Constant(key), *_]):
                keys.add(key)
    return keys
