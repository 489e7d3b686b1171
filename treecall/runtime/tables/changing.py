"""Works out the writes of an UPDATE, a DELETE or a CALL. It only reads."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from treecall.errors import InvalidCall
from treecall.runtime.log.events import RowWrite
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values
from treecall.runtime.tables.drafts import Draft
from treecall.runtime.tables.list_edits import ListEdit
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.syntax import Given, Statement
from treecall.tools.resources import conventions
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
    """None for an update that only operations on the record's lists can make. Raises `InvalidCall`."""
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


class Changes:
    """Its methods raise `InvalidCall`."""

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
        for name in dict.fromkeys(one.column for one, _ in target.given):
            given, column = [pair for pair in target.given if pair[0].column == name], table.column(name)
            if column and column.kind == "list":
                edit = ListEdit(table, column, row, address, self._reader)
                entries = await edit.entries_after(given)
                edits = edit.by_own_operations(entries, is_replacement=given[0][0].edit == "set")
                if edits is None and draft:
                    is_changed |= draft.set_entries(column, entries)
                writes += edits or []
            elif given[0][0].edit != "set":
                raise InvalidCall(f"`{name}` is no list. Set it with {name} = value.")
            elif column and column.slot is not None:
                raise InvalidCall(f"`{name}` says where the row is, and cannot be changed.")
            elif draft:
                is_changed |= await draft.set(name, given[-1][1])
        if draft and is_changed:
            self._keep_the_rest(draft)
            writes.append(draft.finished())  # Last, since it may change the record's address.
        return writes

    def _keep_the_rest(self, draft: Draft) -> None:
        """A PUT replaces the record, so it gets every field back. Any update gets those that it requires."""
        tool, fields = draft.tool, list(draft.inputs.known.values())
        named = [one.name for one in fields if one.place in draft.given]
        is_whole = tool.method == "PUT"
        if is_whole and draft.inputs.others is not None:
            fields += filter(None, map(draft.inputs.named, draft.row.record))
        for field in fields:
            if folded(field.name) in conventions.UPDATE_MASKS:
                draft.given[field.place] = (
                    named if "array" in kinds_of(field.schema, tool) else ",".join(named)
                )
                continue
            is_needed = field.place not in draft.given and (field.is_required or (is_whole and field.in_body))
            if is_needed and not draft.carry(field) and self._reader.reads.hides(self._resource, field.name):
                raise InvalidCall(
                    f"{tool.name} needs `{field.name}` sent back, and the source hides that field. "
                    "Set it in the statement too."
                )

    def _needs_whole_records(self, statement: Statement, rows: Sequence[Row]) -> bool:
        """A list may show less than a record has, and what is sent back must not be less."""
        table, tool = self._table, self._tool
        columns = [table.column(one.column) for one in statement.assignments]
        required = [table.column_for(one) for one in table.inputs(tool) if one.is_required] if tool else []
        lacks = any(
            own and own.slot is None and not cells.has(row, own)
            for own in (*columns, *required)
            for row in rows
        )
        return lacks or (tool is not None and tool.method == "PUT")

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
