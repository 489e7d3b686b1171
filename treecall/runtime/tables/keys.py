"""Proves which fields fill a record's path, by fetching a record and seeing the same one come back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables.cells import Row, Values, address_of, alike
from treecall.runtime.tables.requests import Pages, Reads
from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.records import Record, at, record_in
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.tool import Tool

Key = tuple[Path, ...]

_SAMPLE = 200


def arguments_at(table: Table, tool: Tool, address: Values, scope: Values = ()) -> dict[str, Any]:
    """Gives a tool's arguments for a record: its address, and what the tool requires of its scope."""
    required = tool.schema.get("required", ())
    in_scope = {name: one for name, one in zip(table.resource.scope, scope, strict=False) if name in required}
    return in_scope | dict(zip(path_arguments(tool), address, strict=False))


def is_plain(table: Table) -> bool:
    """Says whether the document leaves no doubt of the key, as far as a document can."""
    resource = table.resource
    if table.is_key_proved or not resource.key_arguments or not resource.listing:
        return True
    pairs = zip(resource.key_arguments, table.key, strict=False)
    # A wrong name finds no record, where a wrong number finds another.
    is_spelt_so = all(
        conventions.is_spelt_alike(argument, path[-1])
        or (path[-1] in table.names and not conventions.is_id(argument))
        for argument, path in pairs
    )
    return bool(table.key) and bool(table.fields) and (len(table.keys) == 1 or is_spelt_so)


class Keys:
    def __init__(self, tables: Tables, reads: Reads) -> None:
        self._tables = tables
        self._reads = reads

    async def fetch(self, table: Table, address: Values, scope: Values = ()) -> tuple[Pages, Record | None]:
        """Fetches one record, which is None if the read failed or the API only says whether there is one."""
        resource = table.resource
        assert resource.get is not None
        pages = await self._reads.read(resource.get, arguments_at(table, resource.get, address, scope))
        return pages, record_in(resource, pages.values[0]) if pages.values else None

    async def addresses(self, table: Table, rows: Sequence[Row], *, to_write: bool = False) -> list[Values]:
        """Gives the rows' addresses, or raises `InvalidCall`.

        A read may rely on a plain key, and a write only on a proved one.
        """
        resource = table.resource
        if not rows or resource.is_single or table.is_key_proved or not resource.key_arguments:
            key = table.key
        elif resource.get and self._tables.allows(resource.get) and (to_write or not is_plain(table)):
            key = await self._proved(table, rows)
        elif is_plain(table) or (table.key and not to_write) or _do_not_differ(table, rows):
            key = table.key
        else:
            raise _unproved(table, "the API has no way to fetch one record, by which that could be proved")
        return [address_of(table, row, key) for row in rows]

    def note_proof(self, table: Table, key: Key, row: Row, rivals: Sequence[Key]) -> None:
        """Notes a key as proved, unless a rival has the same value, as when `id` equals `number`."""
        if all(
            address_of(table, row, key) != address_of(table, row, other) for other in rivals if other != key
        ):
            self._tables.learn(table.resource, replace(self._tables.of(table.resource).facts, key=key))

    async def _proved(self, table: Table, rows: Sequence[Row]) -> Key:
        keys, failure = table.keys, "no field looks like it"
        sample = rows[:: max(len(rows) // _SAMPLE, 1)]
        row = max(sample, key=lambda one: len({repr(address_of(table, one, key)) for key in keys}))
        for place, key in enumerate(keys):
            if None in (address := address_of(table, row, key)):
                continue
            if row.is_whole and key == table.key:
                return key
            pages, record = await self.fetch(table, address, row.scope)
            if not pages.error and (record is None or is_same(table, row.record, record)):
                self.note_proof(table, key, row, keys[place:])
                if record is not None:
                    row.record, row.is_whole = row.record | record, True
                return key
            if pages.error and not (pages.is_missing or pages.is_refused):
                raise InvalidCall(f"A row of {table.name} could not be fetched: {pages.error}")
            fields = ", ".join(".".join(path) for path in key)
            failure = f"fetching one by `{fields}` gave {'another record' if record else 'an error'}"
        raise _unproved(table, failure)


def is_same(table: Table, listed: Record, fetched: Record) -> bool:
    """Says whether a fetched record is the listed one.

    Another record may have this one's `id` as its `number`, so every identifying field has to agree.
    """
    named = (conventions.id_field(listed, table.resource.noun), *table.names[:1])
    paths = {*((one,) for one in named if one), *(path for key in table.keys for path in key)}
    pairs = [(at(listed, path), at(fetched, path)) for path in paths]
    known = [(ours, theirs) for ours, theirs in pairs if ours is not None and theirs is not None]
    return all(alike(ours) == alike(theirs) for ours, theirs in known)


def _do_not_differ(table: Table, rows: Sequence[Row]) -> bool:
    return bool(table.keys) and all(
        len({repr(address_of(table, row, key)) for key in table.keys}) == 1 for row in rows
    )


def _unproved(table: Table, cause: str) -> InvalidCall:
    wanted = ", ".join(f"{{{one}}}" for one in table.resource.key_arguments)
    return InvalidCall(
        f"It is not known which field of {table.name} fills {wanted} in a record's path: {cause}. "
        f"The source can say, under resources.{table.name}.key."
    )
