"""Works out the write for one new row of an INSERT. It only reads."""

from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.log.events import RowWrite
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values
from treecall.runtime.tables.drafts import Draft
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.syntax import Given
from treecall.runtime.tables.wants import Want, bind, one_of
from treecall.tools.resources.columns import Column
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.words import folded


async def insert(resource: Resource, given: Given, reader: Reader) -> RowWrite:
    """Gives the write that makes one new row. Raises `InvalidCall` if the values cannot make one."""
    table, tool = reader.tables.of(resource), resource.create
    assert tool is not None
    named = {assignment.column: value for assignment, value in given if value is not None}
    shown = {name: value for name, value in named.items() if name in table.names[:1]}
    columns = {name: own for name in named if (own := table.column(name))}
    about_parents = {
        own: named.pop(name) for name, own in columns.items() if own.slot is not None or own.names_ancestor
    }
    row = Row({}, await _one_scope(table, about_parents, reader))
    in_path = len(path_arguments(tool))
    key = await _own_key(table, row, named, reader) if in_path > len(resource.scope) else ()
    draft = Draft(table, tool, row, (*row.scope, *key), reader)
    for name, value in named.items():
        await draft.set(name, value)
    for slot, name in enumerate(table.scope_columns):
        field = table.input_for(name, tool)
        if field and field.place not in draft.given and (field.is_required or slot >= in_path):
            draft.carry(field)
    draft.changes.clear()
    write = draft.finished()
    kind = draft.inputs.known.get("type")
    if kind and kind.place[-2:] == ("data", "type") and kind.is_required and kind.place not in draft.given:
        raise InvalidCall(f"A new row of {table.name} needs its `type`, as the other rows have it.")
    return replace(write, record=write.record | shown)


async def _one_scope(table: Table, given: dict[Column, Any], reader: Reader) -> Values:
    """Gives a new row's scope. It reads the parent, which proves that it is there and finds its address."""
    if not table.resource.scope:
        return ()
    bindings = [bind(own, [value]) for own, value in given.items()]
    scopes = await reader.scopes(
        table, Want(bindings=bindings, mentions=frozenset(own.name for own in given))
    )
    if len(scopes) == 1:
        return scopes[0]
    noun = table.resource.parent.noun if table.resource.parent else "place"
    if scopes:
        raise InvalidCall(f"Say which {noun} the new row is for, by {' and '.join(table.scope_columns)}.")
    raise InvalidCall(" ".join([f"There is no such {noun} for the new row.", *reader.notes.remarks]))


async def _own_key(table: Table, row: Row, named: dict[str, Any], reader: Reader) -> Values:
    """Gives the key of a row made at its own path.

    Its values leave `named`, unless the body takes them too.
    """
    resource, tool = table.resource, table.resource.create
    assert tool is not None
    used = [_given_as(table, part, named) for part in range(len(resource.key_arguments))]
    key = tuple(named[name] for name in used if name)
    if len(key) < len(used):
        used = [next((name for name in named if name in table.names), None)]
        key = await _key_by_name(table, named[used[0]], reader) if used[0] else ()
    if not key:
        raise InvalidCall(
            f"A new row of {table.name} needs {' and '.join(table.key_columns or resource.key_arguments)}."
        )
    for name in (one for one in used if one and not table.input_for(one, tool)):
        del named[name]
    if resource.get and tool is resource.update:  # The same PUT would replace a record that is there.
        pages, _ = await reader.keys.fetch(table, (*row.scope, *key), row.scope)
        if not pages.is_missing:
            cause = pages.error or "There is one already, which UPDATE changes."
            raise InvalidCall(f"No row of {table.name} can be made at {key[-1]!r}. {cause}")
    return key


def _given_as(table: Table, part: int, named: dict[str, Any]) -> str | None:
    """Finds the name that a key's part was given by: its column's, field's or placeholder's."""
    path = table.key[part][:1] if table.key else ()
    names = [*table.key_columns[part : part + 1], *path, table.resource.key_arguments[part]]
    return next((given for name in names for given in named if folded(given) == folded(name)), None)


async def _key_by_name(table: Table, name: Any, reader: Reader) -> Values:
    """Finds a new member's key by its name, since a list of members takes a record that is there already."""
    home = reader.tables.home_of(table.resource.key_arguments[-1], table.resource)
    if home is None or home.resource is table.resource:
        return ()
    rows = await reader.chosen(home.resource, one_of([ITSELF], [(name,)]))
    if len(rows) != 1:
        raise InvalidCall(
            " ".join(reader.notes.remarks) or f"{len(rows)} rows of {home.name} are called {name!r}."
        )
    return cells.address_of(table, replace(rows[0], scope=()))
