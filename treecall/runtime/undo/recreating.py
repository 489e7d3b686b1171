"""Works out the write that creates a deleted record again. It only reads."""

from contextlib import suppress
from dataclasses import replace

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values
from treecall.runtime.tables.drafts import Draft, change
from treecall.runtime.tables.values import as_list
from treecall.runtime.undo.deleting import counts_of_children, is_writable, unseen_children
from treecall.runtime.undo.finding import Finder
from treecall.runtime.undo.histories import RecordHistory
from treecall.runtime.undo.opposites import Opposite, listed
from treecall.runtime.undo.restoring import IsGone
from treecall.runtime.undo.sameness import is_empty
from treecall.tools import Tool
from treecall.tools.auth.redaction import is_masked
from treecall.tools.resources import conventions
from treecall.tools.resources.records import Record
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded


def keeps_its_key(history: RecordHistory) -> bool:
    """Says whether a record that is created again has its old address, since its creator chooses that."""
    table, tool = history.table, _creator(history.table.resource)
    if tool is None:
        return False
    if len(path_arguments(tool)) > len(table.resource.scope):
        return True
    fields = (table.input_for(path[0], tool) for path in table.key[-1:])
    # Documents often list a plain `id` among the fields of a create, and the server ignores it.
    return any(one and (one.is_required or folded(one.name) != "id") for one in fields)


async def recreate(history: RecordHistory, finder: Finder, is_gone: IsGone) -> Opposite:
    """Gives the write that creates a deleted record again. Raises `InvalidCall` if there is none."""
    resource, record = history.table.resource, history.original
    if (tool := _creator(resource)) is None:
        raise InvalidCall(f"The API has no operation to create a row of {resource.name}.")
    finder.tables.learn_from(resource, [record] if record else [], are_details=True)
    table = history.table = finder.tables.of(resource)
    row = Row(record, _scope(history, table, record))
    address = history.address.values if len(path_arguments(tool)) > len(resource.scope) else row.scope
    if None in address[: len(path_arguments(tool))]:
        raise InvalidCall("The record does not show what it was under.")
    if not keeps_its_key(history):
        await _check_no_successor(table, row, finder)
    hidden = history.hidden | {name for name, value in record.items() if is_masked(value)}
    hidden |= {name for name, one in history.changes.items() if not one.is_kept}
    draft, sent = Draft(table, tool, row, address, finder.reader), set[str]()
    left_out = hidden | ({*_own_ids(table, record)} if not keeps_its_key(history) else set())
    others = filter(None, map(draft.inputs.named, record)) if draft.inputs.others is not None else ()
    for field in (*draft.inputs.known.values(), *others):
        column = table.column_for(field)
        name = column.field[0] if column and column.field else field.name
        value = record.get(name)
        if (
            column is None
            or name in left_out
            or not (field.in_body or field.is_required or column.slot is not None)
        ):
            continue
        if (is_empty(value) and column.slot is None and not field.is_required) or any(
            is_gone(column, item) for item in as_list(value)
        ):
            continue
        draft.carry(field)
        if field.place in draft.given:
            sent.add(name)
            draft.changes.append(change(column.name, None, draft.shown(column)))
    write = draft.finished()
    try:
        finder.reader.reads.check(write.call)
    except InvalidCall as error:
        raise InvalidCall(f"It cannot be created again from what was kept of it. {error}") from None
    # No record is at its address yet, so the write rests on none.
    write = replace(write, preview=write.preview._replace(names=(), basis=None))
    action = "Create it again." if keeps_its_key(history) else "Create it again, under a new key."
    opposite = Opposite(action, [write], kind="create")
    _say_what_is_lost(opposite, history, sent, hidden)
    return opposite


def _creator(resource: Resource) -> Tool | None:
    """Gives the operation that creates a record, which may be a PUT to a name of one's choice."""
    update, is_named = resource.update, not any(map(conventions.is_id, resource.key_arguments))
    return resource.create or (update if update and update.method == "PUT" and is_named else None)


def _say_what_is_lost(opposite: Opposite, history: RecordHistory, sent: set[str], hidden: set[str]) -> None:
    table, record = history.table, history.original
    own = {name for name in record if is_writable(table, name)} - hidden - {*_own_ids(table, record)}
    opposite.wanted = {name: value for name, value in record.items() if name in own}
    if not keeps_its_key(history):
        opposite.remarks.append("It gets a new key, so what referred to the old one does not refer to it.")
    opposite.unset = [name for name, value in opposite.wanted.items() if name not in sent and value]
    if opposite.unset:
        opposite.remarks.append(f"It is created without its old {listed(opposite.unset)}.")
    if hidden:
        opposite.obstacles.append(f"The old value of {listed(sorted(hidden))} is hidden, or was not kept.")
    counts = counts_of_children(table, record)
    if counted := [name for name, count in counts.items() if count]:
        opposite.obstacles.append(f"What it had in {listed(counted)} does not come back.")
    if under := unseen_children(table, record):
        opposite.obstacles.append(f"Whatever was under it, in {listed(under)}, does not come back.")


def _own_ids(table: Table, record: Record) -> list[str]:
    """Gives the fields by which the server tells a record from the others."""
    found = (conventions.id_field(record, table.resource.noun), *(path[0] for path in table.key))
    return [one for one in found if one and one not in table.names]


def _scope(history: RecordHistory, table: Table, record: Record) -> Values:
    """Gives a record's scope, taking from its fields any part that its own path lacks."""
    row = Row(record, history.scope)
    return tuple(cells.plain(row, table.columns[name]) for name in table.scope_columns)


async def _check_no_successor(table: Table, row: Row, finder: Finder) -> None:
    """Raises `InvalidCall` if somebody may have created the record again by hand.

    A namesake with a lower number was there before.
    """
    name, key = next(iter(table.names), ""), conventions.id_field(row.record, table.resource.noun) or ""
    namesakes = []
    if not is_empty(row.record.get(name)):
        with suppress(InvalidCall):
            namesakes = await finder.listed(table, row.scope, {name: row.record[name]})
    for other in (one.record for one in namesakes if name in one.record):
        ours, theirs = row.record.get(key), other.get(key)
        if not (isinstance(ours, int) and isinstance(theirs, int) and theirs < ours):
            raise InvalidCall(f"A record with the same `{name}` is there, so it is not created again.")
