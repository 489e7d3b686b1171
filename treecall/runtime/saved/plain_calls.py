"""Writes a run's plain calls as programs, in which an id is looked up again and never stays as it was."""

import json
import keyword
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from treecall.compression.formats.tables import untabulated
from treecall.runtime.saved.lifting import Lifter, Scalar
from treecall.tools import Tool
from treecall.tools.http.paging.scheme import paging_of


@dataclass(slots=True)
class EarlierReply:
    variable: str
    value: Any
    """The value is None if the log does not have the reply as data."""
    is_used: bool = False


def without_paging(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Leaves the paging arguments out of a call, since a program that gives none of them gets every row."""
    paging = paging_of(tool)
    return {name: value for name, value in arguments.items() if not (paging and name in paging.arguments)}


def as_program(
    function: str,
    arguments: Mapping[str, Any],
    variable: str,
    earlier: Sequence[EarlierReply],
    lifter: Lifter,
) -> str:
    lines: list[str] = []

    def written(value: Any) -> str:
        if isinstance(value, list):
            return f"[{', '.join(map(written, value))}]"
        if isinstance(value, dict):
            return "{" + ", ".join(f"{key!r}: {written(one)}" for key, one in value.items()) + "}"
        if isinstance(value, bool) or not isinstance(value, Scalar) or lifter.is_said(value):
            return repr(value)
        ways = [(one, way) for one in earlier for way in _ways(one.value, value, one.variable, lifter)]
        if len(ways) != 1:
            return repr(value)
        reply, (rows, path) = ways[0]
        reply.is_used = True
        if not rows:
            return path
        name = f"{variable}_found_{len(lines) + 1}"
        lines.append(f"[{name}] = {rows}")  # It fails unless exactly one record has that name.
        return name + path

    named = [f"{name}={written(value)}" for name, value in arguments.items() if _is_keyword(name)]
    if others := {name: value for name, value in arguments.items() if not _is_keyword(name)}:
        named.append(f"**{written(others)}")
    return "\n".join([*lines, f"{variable} = {function}({', '.join(named)})"])


def printing(variable: str) -> str:
    return f"print(json.dumps({variable}))"


def as_data(reply: str | bytes) -> Any:
    """Reads a kept reply, or the text of one that the model was shown whole."""
    try:
        return untabulated(json.loads(reply))
    except (ValueError, RecursionError):
        return None


def _is_keyword(name: str) -> bool:
    return name.isascii() and name.isidentifier() and not keyword.iskeyword(name)


def _ways(reply: Any, wanted: Scalar, path: str, lifter: Lifter) -> Iterator[tuple[str, str]]:
    """Gives each way to the value: a path, perhaps from the one row of a list that the task has named."""
    if isinstance(reply, dict):
        for key, part in reply.items():
            yield from _ways(part, wanted, f"{path}[{key!r}]", lifter)
    elif isinstance(reply, list):
        rows = [row for row in reply if isinstance(row, dict)]
        for row in rows:
            keys = [key for key, value in row.items() if _is_same(value, wanted)]
            if keys and (name := _named_by(row, rows, lifter)):
                key = "id" if "id" in keys else keys[0]
                yield f"[row for row in {path} if row.get({name!r}) == {row[name]!r}]", f"[{key!r}]"
    elif _is_same(reply, wanted):
        yield "", path


def _named_by(row: dict[str, Any], rows: list[dict[str, Any]], lifter: Lifter) -> str | None:
    said = (key for key, value in row.items() if isinstance(value, str) and lifter.is_said(value))
    return next((key for key in said if sum(other.get(key) == row[key] for other in rows) == 1), None)


def _is_same(value: Any, wanted: Scalar) -> bool:
    return type(value) is type(wanted) and value == wanted
