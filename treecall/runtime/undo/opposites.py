"""Defines what it takes to reverse a run's writes to one record, with the helpers that all kinds share."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.log.events import RowWrite
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row
from treecall.runtime.undo.histories import RecordHistory
from treecall.tools.resources.columns import Column
from treecall.tools.resources.records import Record
from treecall.tools.resources.table import Table

_MOST_NAMES = 8


@dataclass(slots=True)
class Opposite:
    action: str = ""
    """This says what is done, or why nothing has to be."""
    rows: list[RowWrite] = field(default_factory=list)
    obstacles: list[str] = field(default_factory=list)
    """Each obstacle says what is not taken back, and why."""
    remarks: list[str] = field(default_factory=list)
    kind: Literal["restore", "delete", "create"] = "restore"
    wanted: Record = field(default_factory=dict)
    """The reply to the last of the rows has to show these values."""
    unset: list[str] = field(default_factory=list)
    """These are the wanted fields that no row sets."""


class ChangedSince(InvalidCall):
    """Deleting a new record would destroy what somebody else has done to it."""


def column_of(table: Table, name: str) -> Column | None:
    """Finds the column that has the whole of a record's field."""
    own = (one for one in table.columns.values() if one.field == (name,) and one.kind != "key")
    found = table.columns.get(name)
    return found if found and found.field == (name,) else next(own, None)


def with_selectors(row: RowWrite, history: RecordHistory) -> RowWrite:
    """Adds the arguments outside the path that chose the record, such as a tenant."""
    resource = history.table.resource
    tools = (tool for one in (resource, *resource.children.values()) for _, tool in one.operations)
    taken = [name for one in tools if one.name == row.call.name for name in one.schema.get("properties", ())]
    more = {name: value for name, value in history.address.selectors if name in taken}
    return replace(row, call=Call(row.call.name, row.call.as_written | more)) if more else row


def label_of(history: RecordHistory) -> str:
    """Gives the words by which a person knows the record, as in `issue acme/billing/7 "Refund fails"`."""
    names = cells.itself(history.table, Row(history.original, history.scope)).names
    place = "/".join(history.address.values)
    name = f'"{names[0][:80]}"' if names and names[0] not in history.address.values else ""
    text = " ".join(filter(None, [history.table.resource.noun, place, name]))
    return text.encode(errors="replace").decode()


def listed(names: Iterable[str]) -> str:
    quoted = [f"`{one}`" for one in names]
    more = f" and {len(quoted) - _MOST_NAMES:,} more" if quoted[_MOST_NAMES:] else ""
    return ", ".join(quoted[:_MOST_NAMES]) + more
