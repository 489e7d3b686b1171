"""Reads what a row holds in a column: a plain value or, for a record that it names, the name and the key."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column, Reference
from treecall.tools.resources.records import Record, at, names_of
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.words import singular, snake

Values = tuple[Any, ...]


@dataclass(slots=True, eq=False)
class Row:
    record: Record
    scope: Values = ()
    """In the scope, None stands for an unknown value, as when the record was fetched by its key alone."""
    is_whole: bool = False
    """The record was fetched alone, and so has its details."""


@dataclass(frozen=True, slots=True)
class CellEntry:
    """An entry is one record that a column names, or one item of a list."""

    names: Sequence[str]
    key: Any
    record: Record | None = None
    address: str | None = None
    """These are the parts of a key that has several, joined by slashes."""
    doubt: str = ""
    """This is set for a written name that no record has. An API that takes names may know it all the same."""
    held: Record | None = None
    """This is the object as the row itself has it, which may have more in it than a reference."""

    @property
    def shown(self) -> Any:
        if self.names:
            return self.names[0]
        return self.record if self.key is None else self.address or self.key

    @property
    def accepted(self) -> list[Any]:
        """Gives every value that the entry equals."""
        return [one for one in (*self.names, self.key, self.address) if isinstance(one, str | int | float)]


Find = Callable[[Reference, Values], CellEntry | None]
"""Gives the record at an address, if it has been read."""


def alike(value: Any) -> str:
    """Gives 5 and '5' one form, for finding a record by its key."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(int(value) if isinstance(value, bool) else value)


def raw(row: Row, column: Column) -> Any:
    """Gives what the record has in a column's field, or else what the scope has."""
    value = None if column.field is None else at(row.record, column.field)
    return row.scope[column.slot] if value is None and column.slot is not None else value


def has(row: Row, column: Column) -> bool:
    """Says whether the record has a column's field, even if only as null."""
    return column.field is not None and not row.record.keys().isdisjoint(column.field[:1])


def plain(row: Row, column: Column) -> Any:
    """Gives a column's value as far as that takes no other record."""
    if column.slot is not None and row.scope[column.slot] is not None and not column.is_search:
        return row.scope[column.slot]
    value = raw(row, column)
    if isinstance(value, dict) and (column.kind == "key" or column.slot is not None):
        return _nested(value, column).key
    return value


def plain_values(rows: Sequence[Row], column: Column) -> list[Any]:
    if column.kind == "value" and column.slot is None and column.field and len(column.field) == 1:
        (field,) = column.field
        return [row.record.get(field) for row in rows]
    return [plain(row, column) for row in rows]


def address_of(table: Table, row: Row, key: Sequence[conventions.Path] | None = None) -> Values:
    """Gives the values that fill a record's path."""
    if table.resource.is_single:
        return row.scope
    parts = (at(row.record, path) for path in (table.key if key is None else key))
    return (*row.scope[: table.resource.shared_scope], *parts)


def itself(table: Table, row: Row) -> CellEntry:
    parts = [at(row.record, path) for path in table.key]
    joined = "/".join(map(str, parts)) if parts[1:] else None
    return CellEntry(names_of(row.record, table.names), parts[-1] if parts else None, row.record, joined)


def entries(table: Table, row: Row, column: Column, find: Find) -> list[CellEntry]:
    """Gives the one entry of a name, or those of a list."""
    if column.name == ITSELF:
        return [itself(table, row)]
    found = []
    for entry, address in _unresolved(table, row, column):
        other = find(column.reference, address) if column.reference and address else None
        if other:
            entry = CellEntry(other.names, entry.key, other.record, other.address, held=entry.held)
        if column.slot is not None:  # It shows the key, and equals the names as well.
            entry = CellEntry([entry.key, *entry.names], entry.key, entry.record, entry.address)
        found.append(entry)
    return found


def to_look_up(table: Table, rows: Sequence[Row], column: Column) -> list[Values]:
    """Gives the addresses of the records whose names a column shows and its rows do not have."""
    found = (address for row in rows for _, address in _unresolved(table, row, column))
    return [one for one in dict.fromkeys(found) if one]


def _unresolved(table: Table, row: Row, column: Column) -> Iterator[tuple[CellEntry, Values]]:
    """Gives a cell's entries, each with its record's address if its name is only to be had from there."""
    value, reference = raw(row, column), column.reference
    if texts := isinstance(value, list | dict) and column.kind == "name" and conventions.texts_in(value):
        yield CellEntry(texts, None), ()
        return
    is_ancestor = reference is not None and reference.field is None
    if is_ancestor and reference and (not isinstance(value, dict) or column.slot is not None):
        address = tuple(plain(row, table.columns[name]) for name in reference.columns)
        if None not in address:
            parts = len(reference.resource.key_arguments)
            joined = "/".join(map(str, address[-parts:])) if parts > 1 else None
            yield CellEntry((), address[-1], address=joined), address
        return
    for item in value if isinstance(value, list) else [] if value is None else [value]:
        entry = _nested(item, column) if isinstance(item, dict) else CellEntry((), item)
        if reference and not entry.names and isinstance(entry.key, str | int):
            yield entry, (*(plain(row, table.columns[name]) for name in reference.columns[:-1]), entry.key)
        else:
            yield entry, ()


def _nested(record: Record, column: Column) -> CellEntry:
    names, key = _fields_of(tuple(record), column.field[-1] if column.field else column.name)
    return CellEntry(names_of(record, names), record[key] if key else None, record, held=record)


@lru_cache(maxsize=4096)
def _fields_of(fields: tuple[str, ...], field: str) -> tuple[tuple[str, ...], str | None]:
    noun = singular(snake(field))
    key = conventions.id_field(fields, noun) or conventions.choice_field(fields)
    return conventions.name_fields(fields, noun), key
