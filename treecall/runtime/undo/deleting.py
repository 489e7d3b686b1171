"""Works out the write that deletes a record which a run created. It only reads."""

from treecall.errors import InvalidCall
from treecall.runtime.tables.cells import Row
from treecall.runtime.tables.drafts import Draft
from treecall.runtime.tables.reading import Reader
from treecall.runtime.undo.histories import RecordHistory, is_bookkeeping
from treecall.runtime.undo.opposites import ChangedSince, Opposite, column_of, listed
from treecall.runtime.undo.sameness import holds_loosely
from treecall.tools.resources.records import Record
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import singular, snake


def delete(history: RecordHistory, now: Row, reader: Reader, *, has_own_children: bool) -> Opposite:
    """Gives the write that deletes a new record, or raises `InvalidCall` if it cannot or must not go.

    With `has_own_children`, the run has written under the record too.
    """
    table = reader.tables.of(history.table.resource)
    if table.resource.delete is None:
        raise InvalidCall(f"The API has no operation to delete a row of {table.name}.")
    changed = [name for name in now.record if _is_changed(history, table, name, now.record)]
    if not has_own_children:
        counts = counts_of_children(table, now.record)
        changed += (name for name in counts if counts[name] > (history.latest.get(name, counts[name]) or 0))
    if changed:
        raise ChangedSince(f"Somebody has changed {listed(changed)} since, so the record is not deleted.")
    draft = Draft(table, table.resource.delete, now, history.address.values, reader)
    for field in draft.inputs.known.values():
        if field.is_required:
            draft.carry(field)
    opposite = Opposite("Delete it.", [draft.finished()], kind="delete")
    if under := unseen_children(table, now.record):
        opposite.remarks.append(f"Whatever has been put under it, in {listed(under)}, may go with it.")
    return opposite


def unseen_children(table: Table, record: Record) -> list[str]:
    """Gives the collections under a record of which the record itself shows nothing."""
    return [name for name, one in table.resource.children.items() if one.create and name not in record]


def counts_of_children(table: Table, record: Record) -> dict[str, int]:
    """Gives the fields that say how many records are under this one, as an issue's `comments` does."""
    children = {singular(name) for name, one in table.resource.children.items() if one.create}
    return {
        name: value
        for name, value in record.items()
        if type(value) is int and not children.isdisjoint(map(singular, snake(name).split("_")))
        if not snake(name).endswith("_id") and table.resource.noun != singular(snake(name))
    }


def is_writable(table: Table, name: str) -> bool:
    column = column_of(table, name)
    return column is not None and table.is_writable(column) and not is_bookkeeping(name)


def _is_changed(history: RecordHistory, table: Table, name: str, now: Record) -> bool:
    own = history.changes.get(name)
    if not is_writable(table, name) or (own is None and name not in history.latest):
        return False
    return not any(holds_loosely(now[name], one) for one in (own.afters if own else [history.latest[name]]))
