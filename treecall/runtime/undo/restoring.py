"""Works out the writes that put the old values of a record's fields back. It only reads."""

from collections.abc import Callable
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row
from treecall.runtime.tables.changing import Changes
from treecall.runtime.tables.drafts import Draft, change
from treecall.runtime.tables.list_edits import ListEdit
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.values import as_list
from treecall.runtime.undo.histories import FieldChange, RecordHistory
from treecall.runtime.undo.opposites import Opposite, column_of, listed
from treecall.runtime.undo.sameness import holds, holds_loosely, is_empty, without
from treecall.tools import Tool
from treecall.tools.auth.redaction import is_masked
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import Input, kinds_of
from treecall.tools.resources.records import Record
from treecall.tools.resources.table import Table
from treecall.tools.schema.nulls import sends_null

IsGone = Callable[[Column, Any], bool]
"""Says whether an item in a column names a record that the run deleted, and whose key does not come back."""


async def restore(history: RecordHistory, now: Row, reader: Reader, is_gone: IsGone) -> Opposite:
    """Gives the writes that put a record's old values back. Raises `InvalidCall` if there are none."""
    table, address = reader.tables.of(history.table.resource), history.address.values
    opposite, values = Opposite(), dict[str, Any]()
    _choose(history, now.record, values, opposite)
    old, restored = Row(now.record | values, now.scope), []
    tool = _updater(history, table, values)
    draft = Draft(table, tool, now, address, reader) if tool else None
    for name, value in values.items():
        column = column_of(table, name)
        try:
            if column is None:
                raise InvalidCall("No operation is known to set it.")
            if any(is_gone(column, item) for item in as_list(value)):
                raise InvalidCall("It named a record that the run deleted, whose key does not come back.")
            edits = None
            if column.kind == "list" and table.list_editors(column):
                entries = cells.entries(table, old, column, reader.find)
                edits = ListEdit(table, column, now, address, reader).by_own_operations(
                    entries, is_replacement=not history.changes[name].is_list_edit
                )
            if edits is not None:
                opposite.rows += edits
            elif draft is None:
                raise InvalidCall("No operation is known to set it.")
            else:
                _set_back(draft, Draft(table, draft.tool, old, address, reader), column)
                opposite.wanted[name] = value
            restored.append(name)
        except InvalidCall as error:
            opposite.obstacles.append(f"`{name}` cannot be put back. {error}")
    if draft and opposite.wanted:
        Changes(table, draft.tool, reader).keep_the_rest(draft)
        opposite.rows.append(draft.finished())  # Last, since it may change the record's address.
    if opposite.rows:
        opposite.action = f"Restore {listed(restored)}."
    elif not opposite.obstacles:
        opposite.action = "The record has its old values."
    return opposite


def _choose(history: RecordHistory, now: Record, values: Record, opposite: Opposite) -> None:
    """Fills `values` with what each field is to hold again, and says which fields are left alone."""
    unkept, changed_since = [], []
    for name, one in history.changes.items():
        held = now.get(name)
        is_write_only = name not in now and name not in history.latest and not is_empty(one.afters[-1])
        if not one.is_kept or is_write_only or is_masked(held):
            unkept.append(name)
        elif holds(held, one.before, by_id=one.by_id):
            continue
        elif one.is_list_edit:
            if not holds(as_list(held), items := _without_the_edits(one, as_list(held))):
                values[name] = items
        elif all(holds(one.before, after, by_id=one.by_id) for after in one.afters):
            continue  # The run left it as it was.
        elif any(holds_loosely(held, after, by_id=one.by_id) for after in one.afters):
            values[name] = one.before
        elif not holds_loosely(held, one.before):
            changed_since.append(name)
    if unkept:
        opposite.obstacles.append(f"The old value of {listed(unkept)} is hidden, or was not kept.")
    if changed_since:
        opposite.obstacles.append(
            f"Somebody has changed {listed(changed_since)} since, so that is left alone."
        )


def _without_the_edits(edits: FieldChange, held: list[Any]) -> list[Any]:
    """Takes a run's edits back from a list, and keeps what others have added to it or removed from it."""
    before = as_list(edits.before)
    added = [item for after in edits.afters for item in without(as_list(after), before)]
    removed = [item for item in before if any(without([item], as_list(after)) for after in edits.afters)]
    items = [*without(held, added), *without(removed, held)]
    return before if not without(items, before) and not without(before, items) else items


def _updater(history: RecordHistory, table: Table, values: Record) -> Tool | None:
    """Picks the operation that takes the most of the fields: the table's own, or one that the run used."""
    tools = filter(None, (table.resource.update, *history.updaters))
    return max(tools, key=lambda one: sum(bool(table.input_for(name, one)) for name in values), default=None)


def _set_back(draft: Draft, old: Draft, column: Column) -> None:
    field = draft.field_for(column.name)
    old.carry(field)
    if field.place in old.given:
        draft.given[field.place] = old.given[field.place]
    elif cells.raw(old.row, column) is None:
        draft.given[field.place] = _nothing(field, draft.tool, column)
    else:
        raise InvalidCall(f"It is not known how {draft.tool.name} takes it.")
    draft.changes.append(change(column.name, draft.shown(column), old.shown(column)))


def _nothing(field: Input, tool: Tool, column: Column) -> Any:
    """Gives what stands for no value, in a field that the document does not let be null."""
    kinds = kinds_of(field.schema, tool)
    if "array" in kinds:
        return []
    if "integer" in kinds and (column.reference or column.kind == "name"):
        return 0  # It is no record's key. The reply shows whether the API took it so.
    if "string" in kinds and (column.kind == "name" or not sends_null(tool, field.place[0])):
        return ""
    if sends_null(tool, field.place[0]):
        return None
    raise InvalidCall("It had no value, and the API's document does not let it be null.")
