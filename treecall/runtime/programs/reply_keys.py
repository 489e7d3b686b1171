"""Finds, with the sandbox's type checker, the keys that a program reads and a reply does not have."""

import ast
import difflib
import re
from collections.abc import AsyncIterator, Collection, Mapping, Sequence

from treecall.runtime.programs.sandbox import Sandbox
from treecall.runtime.programs.source import Refused, Source
from treecall.tools.schema.shapes import OPEN, Shape

_UNKNOWN_KEY = re.compile(r'Unknown key "(.*?)" for TypedDict `_R(\d+)`')
_MOST_LISTED = 12


async def wrong_keys(
    sandbox: Sandbox, sources: Sequence[Source], shapes: Mapping[str, Shape]
) -> AsyncIterator[tuple[Refused, bool]]:
    """In the last of the sources, each with whether its record is known in full."""
    stubs = _Stubs(shapes)
    if not stubs.records:
        return
    before = "".join(f"{source.text}\n" for source in sources[:-1])
    own = {key for source in sources for key in _own_keys(source)}
    for line, message in await sandbox.type_errors(before + sources[-1].text, "\n".join(stubs.lines)):
        line -= before.count("\n")
        if line > 0 and (found := _UNKNOWN_KEY.match(message)) and found[1] not in own:
            record = stubs.records[int(found[2])]
            advice = f"That record has no key {found[1]!r}. {nearest_keys(found[1], record.keys() - {OPEN})}"
            yield Refused(advice, line), OPEN not in record


def near_key(key: str, keys: Collection[str]) -> str | None:
    return next(iter(difflib.get_close_matches(key[:100], keys, 1, 0.7)), None)


def nearest_keys(key: str, keys: Collection[str]) -> str:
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
    """Those that it sets itself, or tests for."""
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
