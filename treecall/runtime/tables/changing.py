"""Works out the writes of an UPDATE, a DELETE or a CALL. It only reads."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.log.events import RowWrite
from treecall.runtime.tables import cells, values
from treecall.runtime.tables.cells import Row, Values
from treecall.runtime.tables.drafts import Draft
from treecall.runtime.tables.evaluation import no_such_column
from treecall.runtime.tables.list_edits import ListEdit
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.scans import Scan
from treecall.runtime.tables.syntax import Assignment, Given, Statement
from treecall.tools.auth.redaction import is_masked
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import kinds_of
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded
from treecall.tools.tool import Tool


@dataclass(frozen=True, slots=True)
class Target:
    row: Row
    given: Given


def tool_for(statement: Statement, table: Table, tables: Tables) -> Tool | None:
    """Gives the operation that makes a statement's writes. Raises `InvalidCall` if there is none.

    It gives None for an update that only operations on the record's lists can make.
    """
    resource, verb = table.resource, statement.verb
    if verb == "call":
        found = next(
            (tool for name, tool in resource.actions.items() if folded(name) == folded(statement.action)),
            None,
        )
        nearest = difflib.get_close_matches(statement.action, resource.actions, 12, 0)
        if found is None:
            more = f"It has: {', '.join(nearest)}." if nearest else "It has none."
            raise InvalidCall(f"The table {table.name} has no action `{statement.action}`. {more}")
        return found
    role = {"insert": "create", "update": "update", "delete": "delete"}[verb]
    tool: Tool | None = getattr(resource, role)
    columns = (table.column(one.column) for one in statement.assignments)
    if tool or (verb == "update" and all(one and table.list_editors(one) for one in columns)):
        return tool
    others = [one.name for one in tables.namesakes(table) if getattr(one.resource, role)]
    advice = f" The table {' or '.join(others[:3])} has one." if others else ""
    advice += f" Its actions are: {', '.join(resource.actions)}." if resource.actions and not others else ""
    raise InvalidCall(f"The API has no operation to {role} a row of {table.name}.{advice}")


def _with_parts(row: Row, column: Column | None, given: Given) -> Any:
    """Gives a column's new value, after assignments such as `data.source = 'import'`."""
    whole = cells.raw(row, column) if column else None
    for assignment, value in given:
        if assignment.edit != "set":
            raise InvalidCall(f"Change `{assignment.column}` either as a list or by its parts, and not both.")
        whole = values.with_part(whole, assignment, value) if assignment.path else values.from_json(value)
    return whole


class Changes:
    """Works out a statement's write for each row of one table. Its methods raise `InvalidCall`."""

    def __init__(self, table: Table, tool: Tool | None, reader: Reader) -> None:
        self._resource = table.resource
        self._tool = tool
        self._reader = reader

    @property
    def _table(self) -> Table:
        return self._reader.tables.of(self._resource)

    async def on_rows(self, statement: Statement, targets: Sequence[Target]) -> list[RowWrite]:
        rows = [one.row for one in targets]
        addresses = await self._reader.keys.addresses(self._table, rows, to_write=True)
        self._check_addresses(rows, addresses)
        if statement.verb == "update" and self._needs_whole_records(statement, rows):
            await self._reader.complete(self._table, rows)
        writes = []
        for target, address in zip(targets, addresses, strict=True):
            if statement.verb == "update":
                writes += await self._update(target, address)
            else:
                writes.append(await self._act(target, address))
        return writes

    async def _act(self, target: Target, address: Values) -> RowWrite:
        table, tool = self._table, self._tool
        assert tool is not None
        draft, in_path = (
            Draft(table, tool, target.row, address, self._reader),
            path_arguments(tool)[len(address) :],
        )
        for assignment, value in target.given:
            if argument := next((one for one in in_path if folded(one) == folded(assignment.column)), None):
                draft.given[argument,] = value
            else:
                await draft.set(assignment.column, value)
        draft.changes.clear()
        return draft.finished()

    async def _update(self, target: Target, address: Values) -> list[RowWrite]:
        table, row, writes = self._table, target.row, list[RowWrite]()
        draft = Draft(table, self._tool, row, address, self._reader) if self._tool else None
        is_changed = False
        for name, given in self._by_column(target.given).items():
            column = table.column(name)
            if column and column.field and self._sends_the_rest_back(given[0][0]):
                self._check_shown(column.field[0], f"Changing a part of `{name}`")
            if any(assignment.path for assignment, _ in given):
                if not draft:
                    raise InvalidCall(f"The API has no way to change a part of `{name}`.")
                is_changed |= await draft.set(name, _with_parts(row, column, given))
            elif column and column.kind == "list":
                edit = ListEdit(table, column, row, address, self._reader)
                entries = await edit.entries_after(given)
                edits = edit.by_own_operations(entries, is_replacement=given[0][0].edit == "set")
                if edits is None and draft:
                    is_changed |= draft.set_entries(column, entries)
                writes += edits or []
            elif given[0][0].edit != "set":
                if column is None:
                    raise no_such_column(name, [Scan(self._reader.tables, self._resource)])
                raise InvalidCall(f"`{name}` is no list. Set it with {name} = value.")
            elif column and column.slot is not None and not self._is_movable(column):
                raise InvalidCall(f"`{name}` says where the row is, and cannot be changed.")
            elif draft:
                is_changed |= await draft.set(name, given[-1][1])
        if draft and is_changed:
            self._check_unmasked(draft, target.given)
            self.keep_the_rest(draft)
            writes.append(draft.finished())  # Last, since it may change the record's address.
        return writes

    def _by_column(self, given: Given) -> dict[str, Given]:
        """Gathers the assignments to each column, however they spell it."""
        found: dict[str, Given] = {}
        for pair in given:
            own = self._table.column(pair[0].column)
            name = own.name if own else pair[0].column
            found[name] = [*found.get(name, ()), pair]
        return found

    def _is_movable(self, column: Column) -> bool:
        """Says whether an update can set a parent, as it can one that only the list's query names."""
        field = self._table.input_for(column.name, self._tool) if self._tool else None
        is_in_address = column.name in self._table.address_columns
        return bool(field and field.in_body and column.field) and not is_in_address

    def _sends_the_rest_back(self, assignment: Assignment) -> bool:
        """Says whether an assignment changes a part of a field, and the API takes only the whole of it."""
        column = self._table.column(assignment.column)
        has_own_operation = column is not None and assignment.edit in self._table.list_editors(column)
        return bool(assignment.path) or (assignment.edit != "set" and not has_own_operation)

    def _check_unmasked(self, draft: Draft, given: Given) -> None:
        for name in (one.column for one, _ in given if self._sends_the_rest_back(one)):
            field = self._table.input_for(name, draft.tool)
            if field and is_masked(draft.given.get(field.place)):
                raise InvalidCall(
                    f"Changing a part of `{name}` needs the rest sent back, and some of that is hidden. "
                    "Set all of it in the statement."
                )

    def _check_shown(self, field: str, what: str) -> None:
        for path in self._reader.reads.dropped(self._table):
            if folded(path[0]) == folded(field):
                hidden = "a part of it" if path[1:] else "that field"
                raise InvalidCall(
                    f"{what} needs `{path[0]}` sent back, and the source hides {hidden}. "
                    "Set all of it in the statement."
                )

    def keep_the_rest(self, draft: Draft) -> None:
        """Adds the fields that an update has to send back: all for a PUT, or else the required ones."""
        tool, fields = draft.tool, list(draft.inputs.known.values())
        named = [one.name for one in fields if one.place in draft.given]
        is_whole = tool.method == "PUT"
        if is_whole and draft.inputs.others is not None:
            hidden = [path[0] for path in self._reader.reads.dropped(self._table)]
            fields += filter(None, map(draft.inputs.named, [*draft.row.record, *hidden]))
        for field in fields:
            if folded(field.name) in conventions.UPDATE_MASKS:
                draft.given[field.place] = (
                    named if "array" in kinds_of(field.schema, tool) else ",".join(named)
                )
                continue
            if field.place not in draft.given and (field.is_required or (is_whole and field.in_body)):
                column = self._table.column_for(field)
                self._check_shown(column.field[0] if column and column.field else field.name, tool.name)
                draft.carry(field)

    def _needs_whole_records(self, statement: Statement, rows: Sequence[Row]) -> bool:
        """Says whether to fetch each record first, since a list may show less than has to be sent back."""
        table, tool = self._table, self._tool
        columns = [table.column(one.column) for one in statement.assignments]
        required = [table.column_for(one) for one in table.inputs(tool) if one.is_required] if tool else []
        lacks = any(
            own and own.slot is None and not cells.has(row, own)
            for own in (*columns, *required)
            for row in rows
        )
        is_partial = any(map(self._sends_the_rest_back, statement.assignments))
        return lacks or is_partial or (tool is not None and tool.method == "PUT")

    def _check_addresses(self, rows: Sequence[Row], addresses: Sequence[Values]) -> None:
        table = self._table
        if any(None in address for address in addresses) or not (table.key or self._resource.is_single):
            raise InvalidCall(f"Not every row of {table.name} has its key, {', '.join(table.key_columns)}.")
        seen = {
            repr(row.record): cells.address_of(table, row)
            for row in self._reader.seen.of(self._resource)
            if not row.is_whole
        }
        counts = Counter(map(repr, addresses)) | Counter(map(repr, seen.values()))
        if shared := next((one for one in addresses if counts[repr(one)] > 1), None):
            raise InvalidCall(
                f"Several rows of {table.name} have the address {shared}, so a write could hit the wrong one."
            )
