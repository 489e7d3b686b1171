"""Folds the writes that a run made to one record into their net effect."""

from dataclasses import dataclass, field
from typing import Any

from treecall.runtime.calls.writes.addresses import Address, Located
from treecall.runtime.calls.writes.changes import fields_set_by, merged
from treecall.runtime.tables.values import as_list
from treecall.runtime.undo.sameness import has_own_data, holds, is_empty, without
from treecall.runtime.undo.sent import SentWrite, hidden_in, record_of
from treecall.tools import Tool
from treecall.tools.auth.redaction import is_masked
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.inputs import inputs_of, keyword_of
from treecall.tools.resources.records import Record
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded


@dataclass(slots=True)
class FieldChange:
    """Holds what a run did to one field of a record."""

    before: Any
    afters: list[Any]
    """The run may have left any of these values. There are several where a reply or an outcome is unknown."""
    is_kept: bool = True
    """The old value is known."""
    is_list_edit: bool = False
    """Only single items were added or removed."""
    by_id: bool = True
    """The run named nested records, and changed nothing inside them."""


@dataclass(slots=True, eq=False)
class RecordHistory:
    table: Table
    address: Address
    """This is where the run left the record."""
    scope: tuple[Any, ...]
    writes: list[SentWrite] = field(default_factory=list)
    creation: SentWrite | None = None
    deletion: SentWrite | None = None
    changes: dict[str, FieldChange] = field(default_factory=dict)
    latest: Record = field(default_factory=dict)
    """This is the record as the run last saw it."""
    hidden: set[str] = field(default_factory=set)
    updaters: list[Tool] = field(default_factory=list)
    lacks_old_values: bool = False
    has_moved: bool = False

    @property
    def original(self) -> Record:
        """Gives the record as it was before the run, as far as that is known."""
        return self.latest | {name: one.before for name, one in self.changes.items() if one.is_kept}

    def create(self, write: SentWrite, call: Located, record: Record) -> None:
        if self.deletion and not self.creation:  # A new record in the place of an old one is an edit of it.
            for name in self._settable(call.tool, among=self.latest | dict.fromkeys(self.hidden)):
                unset = [None, self._default(name, call.tool)]
                if not is_bookkeeping(name):
                    self._note(name, self.latest, [record[name]] if name in record else unset, write)
        else:
            self.creation, self.changes = write, {}
        self.writes.append(write)
        self.deletion, self.latest = None, record

    def delete(self, write: SentWrite) -> None:
        self._begin(write)
        if self.deletion is None or not self.deletion.is_sure:
            self.deletion = write

    def update(self, write: SentWrite, call: Located) -> None:
        before, tool = self._begin(write), call.tool
        reply = record_of(write.reply, self.table.resource)
        if 2 * len(reply.keys() & before) < len(before):  # It is a receipt, and not the record.
            reply = {}
        self.updaters.append(tool)
        given = as_fields(call, self.table)
        for name, value in given.items():
            by_id = not has_own_data(value)
            if name in before and holds(before[name], value, by_id=by_id) and name not in self.hidden:
                continue
            afters = [reply[name]] if name in reply else [merged(before.get(name), value), value]
            self._note(name, before, afters, write).by_id &= by_id
        for name in self._settable(tool, among=before) - given.keys():
            self._note_unasked(name, before, reply, write, tool)
        if tool.method == "PUT":
            for name in self._settable(tool, among=dict.fromkeys(self.hidden)) - given.keys():
                self._note(name, before, [None], write)
        self.latest |= reply

    def edit_list(self, write: SentWrite, column: Column, role: str, items: list[Any]) -> None:
        assert column.field is not None
        before, name = self._begin(write), column.field[0]
        known = self.changes.get(name)
        held = as_list(known.afters[-1] if known else before.get(name))
        after = {"add": [*held, *without(items, held)], "remove": without(held, items), "replace": items}
        is_by_items = role != "replace" and (known is None or known.is_list_edit)
        self._note(name, before, [after[role]], write).is_list_edit = is_by_items

    def _begin(self, write: SentWrite) -> Record:
        before = record_of(write.before, self.table.resource)
        self.writes.append(write)
        self.lacks_old_values |= write.before is None
        self.hidden |= hidden_in(write.before, self.table.resource)
        if not self.creation:  # What others did to a new record between two writes is no part of the run.
            self.latest |= before
        return before

    def _note(self, name: str, before: Record, afters: list[Any], write: SentWrite) -> FieldChange:
        if (change := self.changes.get(name)) is None:
            # An API may leave an empty field out, and then shows it once it has a value.
            is_shown = name in before or (bool(before) and name in self.table.fields)
            is_kept = is_shown and name not in self.hidden and not is_masked(before.get(name))
            change = self.changes[name] = FieldChange(before.get(name), [before.get(name)], is_kept)
        change.afters = afters if write.is_sure else [*change.afters, *afters]
        change.is_list_edit = False
        return change

    def _note_unasked(self, name: str, before: Record, reply: Record, write: SentWrite, tool: Tool) -> None:
        """Notes a change to a field that the write did not set.

        A PUT wipes what it leaves out, and setting one `assignee` may replace a list of `assignees`.
        """
        is_whole = tool.method == "PUT"
        if reply:
            if (is_whole or isinstance(before[name], list)) and not holds(before[name], reply.get(name)):
                is_wiped = is_empty(reply.get(name)) or reply[name] == self._default(name, tool)
                if is_wiped or not is_bookkeeping(name):
                    self._note(name, before, [reply.get(name)], write)
        elif is_whole and not is_empty(before[name]) and not is_bookkeeping(name):
            self._note(name, before, [None, False, 0, self._default(name, tool)], write)

    def _default(self, name: str, tool: Tool) -> Any:
        own = self.table.input_for(name, tool)
        return keyword_of(own.schema, tool, "default") if own else None

    def _settable(self, tool: Tool, among: Record) -> set[str]:
        inputs = ((name, self.table.input_for(name, tool)) for name in among)
        return {name for name, one in inputs if one and one.in_body}


def as_fields(call: Located, table: Table) -> Record:
    """Gives the values that a write sets, by the record's own names for its fields."""
    inputs, fields = inputs_of(call.tool, table.resource.noun), {}
    selectors = dict(call.own.selectors) if call.own else {}
    for name, value in fields_set_by(call).items():
        given = inputs.named(name)
        column = table.column_for(given) if given else table.column(name)
        if name in selectors or folded(name) in conventions.UPDATE_MASKS | conventions.DRY_RUNS:
            continue
        if column and column.field:
            fields[column.field[0]] = value
        elif given is None or given.in_body:
            fields[name] = value
    return fields


def is_bookkeeping(name: str) -> bool:
    """Says whether a field is one that servers change with every write, such as `updated_at`."""
    return folded(name).startswith(("updated", "modified", "lastmodified", "lastupdate")) or folded(name) in (
        "version",
        "lockversion",
        "revision",
        "etag",
    )
