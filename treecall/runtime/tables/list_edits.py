"""Adds to, removes from or replaces a list in one record."""

from treecall.errors import InvalidCall
from treecall.runtime.log.events import RowWrite
from treecall.runtime.tables import cells, values
from treecall.runtime.tables.cells import CellEntry, Row, Values
from treecall.runtime.tables.drafts import Draft, change, identity
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.syntax import Given
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import Input
from treecall.tools.resources.records import at
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import snake


class ListEdit:
    """Works out the edit of one list in one record. Its methods raise `InvalidCall`."""

    def __init__(self, table: Table, column: Column, row: Row, address: Values, reader: Reader) -> None:
        self._table = table
        self._column = column
        self._row = row
        self._address = address
        self._reader = reader
        self._editors = table.list_editors(column)

    async def entries_after(self, given: Given) -> list[CellEntry]:
        table, column, name = self._table, self._column, self._column.name
        if column.reference:
            await self._reader.look_up(column.reference, cells.to_look_up(table, [self._row], column))
        entries = self._before
        for assignment, value in given:
            items = values.as_list(value)
            if assignment.edit == "set" and not isinstance(values.from_json(value), list | None):
                raise InvalidCall(
                    f"`{name}` is a list. Add to it with {name} = list_add({name}, {value!r}), "
                    f"or replace all of it with {name} = [{value!r}]."
                )
            if assignment.edit == "remove":
                entries = [one for one in entries if not any(item in one.accepted for item in items)]
                continue
            kept = entries if assignment.edit == "add" else []
            new = await values.entries_for(items, table, self._row, column, self._reader)
            entries = [*kept, *_not_among(new, kept)]
        return entries

    def by_own_operations(self, entries: list[CellEntry], *, is_replacement: bool) -> list[RowWrite] | None:
        """Gives writes by the list's own operations, or None if the record's update is to make the edit.

        Those operations leave alone what others do to the list meanwhile.
        """
        editors, update = self._editors, self._table.resource.update
        added, removed = _not_among(entries, self._before), _not_among(self._before, entries)
        can_edit = bool(editors) and (not added or "add" in editors) and (not removed or "remove" in editors)
        if update and self._table.input_for(self._column.name, update) and (is_replacement or not can_edit):
            return None
        if not (added or removed):
            return []
        if can_edit and not (is_replacement and "replace" in editors):
            steps = [("remove", one) for one in removed] + [("add", one) for one in added]
            return [self._write(role, [one]) for role, one in steps]
        if "replace" not in editors:
            raise InvalidCall(f"The API has no way to change `{self._column.name}` like that.")
        return [self._write("replace", entries)]

    @property
    def _before(self) -> list[CellEntry]:
        return cells.entries(self._table, self._row, self._column, self._reader.find)

    def _write(self, role: str, entries: list[CellEntry]) -> RowWrite:
        table, column, tool = self._table, self._column, self._editors[role]
        draft = Draft(table, tool, self._row, self._address, self._reader)
        if in_path := path_arguments(tool)[len(self._address) :]:
            draft.given[in_path[0],] = self._member_key(entries[0])
        else:
            field = self._field_of(draft)
            draft.given[field.place] = values.as_input(entries, table, column, field, tool)
        before, named = draft.shown(column), [one.shown for one in entries]
        after = {
            "replace": named,
            "add": before + named,
            "remove": [one for one in before if one not in named],
        }
        draft.changes.append(change(column.name, before, after[role]))
        return draft.finished()

    def _member_key(self, entry: CellEntry) -> object:
        """Gives what stands for an item in its own path, under the record's."""
        child = self._table.resource.children.get(snake(self._column.name))
        paths = self._reader.tables.of(child).key if child else ()
        key = at(entry.record, paths[0]) if paths else None
        if key is None and entry.doubt and paths and paths[0][-1] == "id":
            raise InvalidCall(entry.doubt)
        return next(one for one in (key, entry.key, entry.shown) if one is not None)

    def _field_of(self, draft: Draft) -> Input:
        in_body = [one for one in draft.inputs.known.values() if one.in_body]
        name = self._column.name
        if found := self._table.input_for(name, draft.tool) or (in_body[0] if len(in_body) == 1 else None):
            return found
        raise InvalidCall(f"It is not known which field of {draft.tool.name} takes `{name}`. Call that tool.")


def _not_among(entries: list[CellEntry], others: list[CellEntry]) -> list[CellEntry]:
    known = list(map(identity, others))
    return [one for one in entries if identity(one) not in known]
