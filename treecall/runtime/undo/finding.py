"""Reads records as they are now, and works out where the ones that a run created are."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.calls.writes.addresses import Address, getter_of
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values
from treecall.runtime.tables.drafts import check_allowed
from treecall.runtime.tables.keys import arguments_at, is_plain
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.requests import Notes, Reads
from treecall.runtime.tables.wants import one_of
from treecall.runtime.undo.sameness import holds, is_another
from treecall.tools.resources.paths import values_in
from treecall.tools.resources.records import Record, record_in
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables


class Finder:
    """Finds records as they are now. Its methods raise `InvalidCall` where a read fails or is impossible."""

    def __init__(self, tables: Tables, reads: Reads) -> None:
        self.tables = tables
        self.reader = Reader(tables, reads, Notes())
        self._reads = reads

    async def record_at(self, address: Address, scope: Values) -> Row | None:
        """Reads the record at an address, and gives None if there is none."""
        resource, getter = address.resource, getter_of(address.resource)
        table = self.tables.of(resource)
        if getter is None:
            rows = await self.listed(table, scope, {})
            found = [row for row in rows if _as_texts(cells.address_of(table, row)) == address.values]
            if found[1:] or not is_plain(table):
                raise InvalidCall("The API has no way to fetch this one record.")
            return next(iter(found), None)
        check_allowed(getter, self.tables)
        arguments = arguments_at(table, getter, address.values, scope) | dict(address.selectors)
        pages = await self._reads.read(getter, arguments)
        if pages.is_missing:
            return None
        if pages.error:
            raise InvalidCall(f"The record could not be read: {pages.error}")
        record = (record_in(resource, pages.values[0]) if pages.values else None) or {}
        self.tables.learn_from(resource, [record] if record else [], are_details=True)
        return Row(record, scope, is_whole=True)

    async def listed(self, table: Table, scope: Values, fields: Record) -> list[Row]:
        """Gives the rows of a collection that have these values, as far as they show them."""
        if table.resource.listing is None or None in scope:
            raise InvalidCall(f"There is no list of {table.name} in which to look for the record.")
        check_allowed(table.resource.listing, self.tables)
        reader = Reader(self.tables, self._reads, Notes())
        rows = await reader.chosen(table.resource, one_of(table.scope_columns, [scope]))
        if reader.notes.gaps:
            raise InvalidCall(reader.notes.gaps[0])
        return [
            row
            for row in rows
            if all(holds(row.record[name], value) for name, value in fields.items() if name in row.record)
        ]

    async def proved(self, places: Sequence[Address], record: Record, scope: Values) -> Address | None:
        """Picks the address at which a new record is. The first stands if it is gone and beyond doubt."""
        resource = places[0].resource
        for place in places if places[1:] else ():
            with suppress(InvalidCall):
                found = await self.record_at(place, scope)
                if found and not is_another(record, found.record, resource.noun):
                    return place
        return places[0] if not places[1:] or is_plain(self.tables.of(resource)) else None


def places_of(collection: Address, table: Table, record: Record, location: str) -> list[Address]:
    """Gives the addresses that a new record may have, by its reply's `Location` and then by its fields."""
    resource = table.resource
    tool = getter_of(resource) or resource.delete
    linked = values_in(tool.path, location) if tool and location else None
    length = len(collection.values) + len(resource.key_arguments)
    found = [tuple(linked.values())[-length:]] if linked else []
    found += (cells.address_of(table, Row(record, collection.values), key) for key in table.keys)
    whole = (_as_texts(values) for values in found if None not in values and len(values) == length)
    return [replace(collection, values=values) for values in dict.fromkeys(whole)]


def _as_texts(values: Sequence[Any]) -> tuple[str, ...]:
    return tuple(map(cells.alike, values))
