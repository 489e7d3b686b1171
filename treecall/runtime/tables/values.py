"""Turns the values of a statement, and those of a record, into what the fields of a write take."""

import json
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import CellEntry, Row
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.syntax import Assignment
from treecall.runtime.tables.wants import one_of
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import Input, keyword_of, kinds_of
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.words import singular, snake
from treecall.tools.schema.json_schema import Schema
from treecall.tools.schema.numerals import read_float
from treecall.tools.tool import Tool


def from_json(value: Any) -> Any:
    """Parses a list or an object, which SQLite gives as its JSON text. Any other value stays as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("[", "{"):
        with suppress(ValueError, RecursionError):
            return json.loads(value, parse_float=read_float)
    return value


def as_list(value: Any) -> list[Any]:
    value = from_json(value)
    return value if isinstance(value, list) else [] if value is None else [value]


def plain_value(value: Any, column: Column | None, field: Input, tool: Tool) -> Any:
    """Gives a value the field's type, since SQLite has no truth values, lists or objects."""
    kinds = kinds_of(field.schema, tool) - {"null"}
    if not kinds and column:
        kinds = {{"list": "array", "text": "string"}.get(column.type, column.type)} - {"any"}
    if "boolean" in kinds and "integer" not in kinds and value in (0, 1):
        return bool(value)
    if kinds == {"string"} and isinstance(value, int | float):
        return cells.alike(value)
    return from_json(value) if not kinds or kinds & {"array", "object"} else value


async def entries_for(
    values: Sequence[Any], table: Table, row: Row, column: Column, reader: Reader
) -> list[CellEntry]:
    """Finds the records that the values name. One that is not found has only what was written."""
    present = cells.entries(table, row, column, reader.find) if column.kind in ("name", "list") else []
    found = []
    for value in map(from_json, values):
        own = [one for one in present if value in one.accepted]
        if isinstance(value, dict | list):
            found.append(CellEntry((), None, value) if isinstance(value, dict) else CellEntry((), value))
        elif len(own) == 1:
            found += own
        else:
            found.append(await _looked_up(value, table, row, column, reader))
    return found


async def _looked_up(value: Any, table: Table, row: Row, column: Column, reader: Reader) -> CellEntry:
    reference = column.reference
    if not isinstance(value, str):
        return CellEntry((), value)
    if conventions.choice_field(table.inner_fields(column)):
        rows_read = reader.seen.of(table.resource)
        choices = (one for other in rows_read for one in cells.entries(table, other, column, reader.find))
        return next((one for one in choices if value in one.accepted), CellEntry((), value))
    if reference is None or not (theirs := reader.their_columns(reference)):
        return CellEntry([value], None) if table.is_nested(column) else CellEntry((), value)
    scope = tuple(cells.plain(row, table.columns[name]) for name in reference.columns[:-1])
    want = one_of((*theirs[:-1], ITSELF), [(*scope, value)])
    remarks = list(reader.notes.remarks)
    rows, other = await reader.chosen(reference.resource, want), reader.tables.of(reference.resource)
    missing, reader.notes.remarks = reader.notes.remarks[len(remarks) :], remarks
    if rows[1:]:
        keys = ", ".join(repr(cells.plain(one, other.columns[theirs[-1]])) for one in rows[:5])
        raise InvalidCall(
            f"{len(rows)} rows of {other.name} are called {value!r}. Write the key of one: {keys}."
        )
    if not rows:
        return CellEntry([value], None, doubt=" ".join(missing))
    entry = cells.itself(other, rows[0])
    return CellEntry(entry.names, cells.plain(rows[0], other.columns[theirs[-1]]), entry.record)


def as_input(entries: Sequence[CellEntry], table: Table, column: Column, field: Input, tool: Tool) -> Any:
    """Gives each record as the field wants it: by its key, by its name, or as an object."""
    kinds = kinds_of(field.schema, tool) - {"null"}
    is_list = "array" in kinds or (not kinds and column.kind == "list")
    schema = (keyword_of(field.schema, tool, "items") or {}) if is_list else field.schema
    items = [as_item(entry, table, column, field, schema, tool) for entry in entries]
    if not is_list and items[1:]:
        raise InvalidCall(f"`{column.name}` takes one value, and not a list.")
    return items if is_list else next(iter(items), None)


def as_item(entry: CellEntry, table: Table, column: Column, field: Input, schema: Schema, tool: Tool) -> Any:
    kinds = kinds_of(schema, tool) - {"null"}
    name = entry.names[0] if entry.names else None
    choice = conventions.choice_field(table.inner_fields(column))
    if choice and entry.key is not None:
        return {choice: entry.key} if kinds == {"object"} else entry.key
    if _takes_objects(table, column, field, schema, tool):
        return _as_object(entry, column, schema, tool)
    if entry.key is None and name is None:
        return entry.record
    wants_key = (
        not table.is_nested(column)
        or conventions.is_id(field.name)
        or kinds != {"string"}
        or keyword_of(schema, tool, "format") == "uuid"
        or isinstance(entry.key, str)
    )
    if entry.key is not None and (wants_key or name is None):
        return entry.key
    if (kinds and "string" not in kinds) or conventions.is_id(field.name):
        raise _no_key(entry, column)
    return name


def _takes_objects(table: Table, column: Column, field: Input, schema: Schema, tool: Tool) -> bool:
    """Says whether a field, or an item of it, is an object. If its document is silent, the record decides."""
    if kinds := kinds_of(schema, tool) - {"null"}:
        return kinds == {"object"}
    return table.is_nested(column) and not conventions.is_id(field.name) and not _has_schema(field)


def unchanged(value: Any, column: Column, field: Input, tool: Tool) -> Any:
    """Gives a record's value for sending back. Its objects stay whole, unless the field takes their keys."""
    schema = field.schema
    if isinstance(value, list):
        schema = keyword_of(schema, tool, "items") or {}
    kinds = kinds_of(schema, tool) - {"null"}
    takes_keys = "object" not in kinds if kinds else conventions.is_id(field.name)

    def as_taken(item: Any) -> Any:
        if not isinstance(item, dict) or not takes_keys:
            return item
        key = conventions.id_field(item, singular(snake(column.name))) or conventions.choice_field(item)
        return item[key] if key else item

    return list(map(as_taken, value)) if isinstance(value, list) else as_taken(value)


def with_part(whole: Any, assignment: Assignment, value: Any) -> Any:
    """Gives a copy of a field's value in which the part that an assignment names has been set."""
    whole = {} if whole is None else deepcopy(whole)
    holder, (*front, last) = whole, assignment.path
    for key in front:
        if isinstance(holder, dict) and holder.get(key) is None:
            holder[key] = {}
        holder = holder[key] if isinstance(holder, dict) else None
    if isinstance(holder, list) and (translation := conventions.translation_in(holder, last)):
        holder, last = translation
    if not isinstance(holder, dict):
        name = assignment.column
        raise InvalidCall(f"`{name}` has no place for `{'.'.join(assignment.path)}`. Set all of `{name}`.")
    before = holder.get(last)
    if value in (0, 1) and (assignment.holds == "flag" or isinstance(before, bool)):
        value = bool(value)
    elif assignment.holds == "json" or isinstance(before, dict | list):
        value = from_json(value)
    holder[last] = value
    return whole


def _as_object(entry: CellEntry, column: Column, schema: Schema, tool: Tool) -> Any:
    fields = keyword_of(schema, tool, "properties") or {}
    required = keyword_of(schema, tool, "required") or ()
    key, names = (
        conventions.id_field(fields or ["id"]),
        conventions.name_fields(fields or ["name"], column.name),
    )
    record = entry.held or entry.record
    if record is not None and (entry.held or entry.key is None or not key or set(required) - {key}):
        return {name: one for name, one in record.items() if not fields or name in fields}
    if entry.key is not None and key:
        return {key: entry.key}
    if names and (entry.names or isinstance(entry.key, str)) and (key is None or key not in required):
        return {names[0]: entry.names[0] if entry.names else entry.key}
    raise _no_key(entry, column)


def _has_schema(field: Input) -> bool:
    return bool(field.schema.keys() - {"description"})


def _no_key(entry: CellEntry, column: Column) -> InvalidCall:
    if entry.doubt:
        return InvalidCall(entry.doubt)
    return InvalidCall(f"The API wants a key for `{column.name}`, and nothing lists what {entry.shown!r} is.")
