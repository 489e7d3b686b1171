"""Builds one write: its arguments, and what a person is to be shown of it."""

import json
from collections.abc import Sequence
from typing import Any

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.writes.basis import basis_of
from treecall.runtime.calls.writes.changes import shortened
from treecall.runtime.log.events import Change, Named, Preview, RowWrite
from treecall.runtime.tables import cells, values
from treecall.runtime.tables.cells import CellEntry, Row, Values
from treecall.runtime.tables.keys import arguments_at
from treecall.runtime.tables.reading import Reader
from treecall.tools.auth.redaction import is_masked
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.inputs import Input, inputs_of, keyword_of, kinds_of, placed
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded
from treecall.tools.schema.nulls import sends_null
from treecall.tools.tool import Tool


class Draft:
    """A draft is the write for one row, while it is being built. Its methods raise `InvalidCall`."""

    def __init__(self, table: Table, tool: Tool, row: Row, address: Values, reader: Reader) -> None:
        check_allowed(tool, reader.tables)
        self.table = table
        self.tool = tool
        self.row = row
        self.changes: list[Change] = []
        self.given: dict[Path, Any] = {}
        self.inputs = inputs_of(tool, table.resource.noun)
        self._address = address
        self._reader = reader

    def field_for(self, name: str) -> Input:
        if field := self.table.input_for(name, self.tool):
            return field
        known = [
            one.name for one in self.inputs.known.values() if folded(one.name) not in conventions.UPDATE_MASKS
        ]
        takes = f"It takes: {', '.join(known)}." if known else "It takes no fields."
        raise InvalidCall(f"`{name}` cannot be set by {self.tool.name}. {takes}")

    async def set(self, name: str, value: Any) -> bool:
        """Sets a field, and says whether that is a change to the row."""
        field, column = self.field_for(name), self.table.column(name)
        if column and column.kind in ("value", "key") and column.reference and isinstance(value, str):
            column = self._name_beside(column) or column
        if column and column.kind in ("name", "list") and value is not None and not self._is_text(column):
            items = values.as_list(value) if column.kind == "list" else [value]
            return self.set_entries(
                column, await values.entries_for(items, self.table, self.row, column, self._reader)
            )
        kinds = kinds_of(field.schema, self.tool)
        if value is None and "array" in kinds and "null" not in kinds:
            value = []
        elif value is None and kinds and "null" not in kinds and not sends_null(self.tool, field.place[0]):
            raise InvalidCall(
                f"The API's document does not let `{name}` be NULL. Set it to an empty value instead."
            )
        before = cells.raw(self.row, column) if column else None
        value = values.plain_value(value, column, field, self.tool)
        if column and self._is_text(column) and isinstance(value, str) and "string" not in kinds:
            raise InvalidCall(f"`{name}` is given by language. Set one of them, as in {name}.en = '...'.")
        self.given[field.place] = value
        shown = self.shown(column) if column else None
        self.changes.append(change(column.name if column else name, shown, value))
        return column is None or not _is_equal(shown if column.kind == "key" else before, value)

    def set_entries(self, column: Column, entries: Sequence[CellEntry]) -> bool:
        field, before = self.field_for(column.name), self.entries(column)
        self.given[field.place] = values.as_input(entries, self.table, column, field, self.tool)
        shown = [one.shown for one in entries]
        after = shown if column.kind == "list" else next(iter(shown), None)
        self.changes.append(change(column.name, self.shown(column), after))
        return list(map(identity, before)) != list(map(identity, entries))

    def carry(self, field: Input) -> None:
        """Sends a field as the record has it, if the record shows it."""
        column = self.table.column_for(field)
        if column is None or (column.slot is None and not cells.has(self.row, column)):
            return
        value = cells.plain(self.row, column)
        if column.kind in ("name", "list") and not self._is_text(column) and value is not None:
            is_open = not kinds_of(field.schema, self.tool) and not conventions.is_id(field.name)
            is_as_it_came = is_open or (isinstance(value, dict) and self._takes_objects(field))
            if not is_as_it_came:
                value = values.as_input(self.entries(column), self.table, column, field, self.tool)
        else:
            value = values.unchanged(value, column, field, self.tool)
        if is_masked(value):
            raise InvalidCall(
                f"{self.tool.name} needs `{field.name}` sent back, and its value is hidden. Set it too."
            )
        kinds = kinds_of(field.schema, self.tool)
        takes_null = field.in_body and ("null" in kinds or not kinds)
        if value is not None or field.is_required or takes_null:
            self.given[field.place] = value

    def entries(self, column: Column) -> list[CellEntry]:
        return cells.entries(self.table, self.row, column, self._reader.find)

    def shown(self, column: Column) -> Any:
        if column.kind not in ("name", "list"):
            return cells.plain(self.row, column)
        shown = [one.shown for one in self.entries(column)]
        return shown if column.kind == "list" else next(iter(shown), None)

    def finished(self) -> RowWrite:
        """Gives the finished write, in which a required field has its default, its only choice or null.

        A dry run is never what is meant, so it is turned off.
        """
        arguments = arguments_at(self.table, self.tool, self._address, self.row.scope)
        for field in self.inputs.known.values():
            default = keyword_of(field.schema, self.tool, "default")
            choices = keyword_of(field.schema, self.tool, "enum") or []
            if default is None and field.is_required and len(choices) == 1:
                default = choices[0]
            if field.place in self.given or field.place[0] in arguments:
                continue
            if folded(field.name) in conventions.DRY_RUNS and default is True:
                self.given[field.place] = False
            elif field.is_required and (default is not None or "null" in kinds_of(field.schema, self.tool)):
                self.given[field.place] = default
        call = Call(self.tool.name, arguments | placed(self.given))
        label = dict(zip(self.table.address_columns, self._address, strict=False))
        label = dict(zip(self.table.scope_columns, self.row.scope, strict=True)) | label
        label = {name: value for name, value in label.items() if value is not None}
        own = cells.itself(self.table, self.row)
        names = (
            [Named(self.table.resource.noun, shortened(str(own.address or own.key)), shortened(own.names[0]))]
            if own.names and own.key is not None
            else []
        )
        if own.names and own.names[0] not in label.values():
            label[self.table.names[0]] = own.names[0]
        sent = [place[-1] for place in self.given]
        basis = basis_of(self.row.record, self.table, self.tool, sent, is_whole=self.row.is_whole)
        return RowWrite(
            call, Preview(tuple(names), tuple(self.changes), basis if self.row.record else None), label
        )

    def _takes_objects(self, field: Input) -> bool:
        return kinds_of(field.schema, self.tool) - {"null"} == {"object"}

    def _name_beside(self, key: Column) -> Column | None:
        """Gives the name column beside a key, since a name may be written where the API wants a key."""
        return next(
            (one for one in self.table.columns.values() if one.key == key.name and one.reference), None
        )

    def _is_text(self, column: Column) -> bool:
        """Says whether a column is a name in several languages, and so a text and no other record."""
        return column.reference is None and conventions.is_by_language(
            self.table.fields.get(column.name, "str")
        )


def check_allowed(tool: Tool, tables: Tables) -> None:
    if not tables.allows(tool):
        raise InvalidCall(f"That takes the operation {tool.name}, which is not on offer to you.")


def identity(entry: CellEntry) -> Any:
    return entry.shown if entry.key is None else cells.alike(entry.key)


def change(field: str, before: Any, after: Any) -> Change:
    return Change(field, *(shortened(json.dumps(one, ensure_ascii=False)) for one in (before, after)))


def _is_equal(before: Any, after: Any) -> bool:
    if isinstance(before, str | int | float) and isinstance(after, str | int | float):
        return cells.alike(before) == cells.alike(after)
    return bool(before == after)
