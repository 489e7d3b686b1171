"""Reads queries and their tools from JSON Lines, a JSON or YAML list, or CSV."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from treecall.errors import SourceError
from treecall.learning.retriever.pairs import Pair
from treecall.parsing import decoded, parse_records, read_file, refuse_fenced

MAX_FILE_BYTES = 256 * 2**20
MAX_TOOLS = 64
"""One query may name at most this many tools."""

_TOOL_KEYS = ("tool", "tools")
_HEADER_WITHIN = 20
_EXAMPLE = '{"query": "Will it rain?", "tools": ["get_forecast"]}'
_BETWEEN_NAMES = re.compile(r"""[,;|\n\[\]'"]""")  # Data frames write a list into a cell as ['a', 'b'].


def read_pairs(path: Path) -> list[Pair]:
    data = read_file(path, MAX_FILE_BYTES, "the pairs")
    records = _rows if path.suffix.lower() in (".csv", ".tsv") else parse_records
    return [_pair(record, place) for place, record in records(data, str(path))]


def _pair(record: Any, place: str) -> Pair:
    if not isinstance(record, dict):
        raise SourceError(f"{place} is not a record; write it like {_EXAMPLE}")
    fields = {_key(key): value for key, value in record.items()}
    query = fields.get("query")
    if not isinstance(query, str) or not query.strip():
        raise SourceError(f"{place} has no query; give the task's text under `query`")
    names: list[Any] = []
    for value in filter(None, map(fields.get, _TOOL_KEYS)):
        names += _BETWEEN_NAMES.split(value) if isinstance(value, str) else _listed(value)
    if not all(isinstance(name, str) for name in names):
        raise SourceError(f"{place}: tools are given by name, as in {_EXAMPLE}")
    tools = frozenset(name.strip() for name in names) - {""}
    if not tools:
        raise SourceError(f"{place} names no tool; give one or several under `tools`, or remove it")
    if len(tools) > MAX_TOOLS:
        raise SourceError(f"{place} is over the limit of {MAX_TOOLS} tools for a query; split the task")
    return Pair(query.strip(), tools, place)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _key(text: str) -> str:
    return text.strip().lower()


def _rows(data: bytes, label: str) -> Iterator[tuple[str, dict[str, str]]]:
    lines = io.StringIO(decoded(data), newline=None).readlines()
    start, delimiter, header = _header(lines, label)
    refuse_fenced("".join(lines[:start]), label)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    place = f"{label}, line {start + 1}"
    try:
        for row in reader:
            if any(map(str.strip, row[len(header) :])):
                raise SourceError(
                    f"{place} has more cells than the header; put quotes around text that holds {delimiter!r}"
                )
            if any(map(str.strip, row)) and [*map(_key, row[: len(header)])] != header:
                yield place, dict(zip(header, row, strict=False))
            place = f"{label}, line {start + reader.line_num + 1}"
    except csv.Error as error:
        raise SourceError(f"{place} is not valid CSV ({error}); check its quotes") from error


def _header(lines: list[str], label: str) -> tuple[int, str, list[str]]:
    """Finds the header, below any title, and gives its line's number, the delimiter and the columns."""
    for number, line in enumerate(lines[:_HEADER_WITHIN], 1):
        for delimiter in ",;\t|":
            header = [_key(cell).strip('"') for cell in line.rstrip(f"{delimiter}\n ").split(delimiter)]
            if "query" in header and any(key in header for key in _TOOL_KEYS):
                if any(header.count(key) > 1 for key in ("query", *_TOOL_KEYS)):
                    raise SourceError(f"{label}, line {number} names a column twice; keep one of each")
                return number, delimiter, header
    raise SourceError(f"{label} has no header; begin it with the line `query,tools`")
