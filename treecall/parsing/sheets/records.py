"""Finds the lists of records in JSON or JSON Lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

from treecall.errors import RequestError
from treecall.parsing.sheets.columns import read_columns, remarks, trimmed
from treecall.parsing.sheets.readings import Cell, Reading
from treecall.parsing.sheets.sheet import Sheet, check_size, quoted, unique_names
from treecall.parsing.slips import cause_in_json

_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SPACE = re.compile(r"\s*")
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_ENVELOPE_DEPTH = 4
_LARGEST_INTEGER = 2**63 - 1


def json_sheets(text: str, name: str) -> list[Sheet]:
    values = _values(text, name)
    if len(values) > 1 or name.lower().endswith((".jsonl", ".ndjson")):
        records = chain.from_iterable(value if isinstance(value, list) else [value] for value in values)
        return [_sheet(list(records), "", name)]
    [document] = values
    if isinstance(document, list):
        return [_sheet(document, "", name)]
    members = dict(_members(document, "", _ENVELOPE_DEPTH)) if isinstance(document, dict) else {}
    lists = {path: member for path, member in members.items() if _is_records(member)}
    if not lists:
        raise RequestError(f'{name} has no list of records; write it as [{{"id": 1}}, {{"id": 2}}]')
    notes = []
    if others := [path for path in members if path not in lists]:
        notes.append(f"What is outside the lists of records was passed over: {quoted(', '.join(others))}.")
    return [_sheet(records, path, f"{name}, {quoted(path)}", *notes) for path, records in lists.items()]


def _values(text: str, name: str) -> list[Any]:
    """Parses a file's JSON values: either one, or several in a row as in JSON Lines."""
    values, position = [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = _DECODER.raw_decode(text, space.end())
            values.append(value)
        if _SURROGATE.search(text):
            # Half a surrogate pair could never be written as UTF-8.
            values = json.loads(json.dumps(values, ensure_ascii=False).encode(errors="replace"))
    except json.JSONDecodeError as error:
        cause = cause_in_json(error)
        if text.startswith(("//", "/*", "#"), error.pos):
            cause = "it has a comment; remove the comment"
        raise RequestError(f"{name}, line {error.lineno} is not valid JSON: {cause}") from None
    except (RecursionError, ValueError):
        raise RequestError(f"{name} is nested too deeply, or holds too long a number; simplify it") from None
    return values


def _members(envelope: dict[str, Any], prefix: str, depth: int) -> Iterator[tuple[str, Any]]:
    for key, member in envelope.items():
        if isinstance(member, dict) and depth > 1:
            yield from _members(member, f"{prefix}{key}.", depth - 1)
        else:
            yield prefix + key, member


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _sheet(records: list[Any], name: str, label: str, *notes: str) -> Sheet:
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise RequestError(f'{label}, item {number} is not a record; write each item as {{"id": 1}}')
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if not keys:
        raise RequestError(f"{label} has no records; export it again")
    check_size(label, rows=len(records), columns=len(keys))
    names = unique_names(keys)
    columns = [list(map(dict.get, records, repeat(key))) for key in keys]
    cells = [_cells(column) for column in columns]
    readings = [_kept(column, one) for column, one in zip(columns, read_columns(cells), strict=True)]
    said, ambiguous = remarks(names, readings, lambda index: f"record {index + 1}")
    rows = list(zip(*(reading.values for reading in readings), strict=True))
    return Sheet(name, names, rows, (*notes, *said), ambiguous)


def _cells(column: list[Any]) -> Sequence[Cell]:
    """Gives a column's cells, to be read as a CSV file's are, or none unless the column has text in it."""
    types = set(map(type, column))
    if str not in types or types & {bool, list, dict}:
        return []
    if types != {str}:
        column = ["" if value is None else value if type(value) is float else str(value) for value in column]
    return trimmed(column)


def _kept(column: list[Any], reading: Reading) -> Reading:
    """Gives the values of a column that needed no reading, and keeps empty text apart from null."""
    if reading.values:
        if reading.kind != "text" or "" not in column:
            return reading
        values = ["" if old == "" else new for old, new in zip(column, reading.values, strict=True)]
        return replace(reading, values=values)
    numbers = [value for value in column if type(value) in (int, float)]
    if any(type(value) is int and abs(value) > _LARGEST_INTEGER for value in numbers):
        column = [str(value) if type(value) is int else value for value in column]
    elif all(value % 1 == 0 and abs(value) < _LARGEST_INTEGER for value in numbers):
        column = [int(value) if type(value) is float else value for value in column]
    return Reading("text", column)
