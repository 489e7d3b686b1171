"""Reads a table's list with the filters that a query allows, and learns which of them can be trusted."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from treecall.runtime.tables import cells, routes
from treecall.runtime.tables.cells import Row, Values, alike
from treecall.runtime.tables.filters import Filter, filters_of, unlifted
from treecall.runtime.tables.listing import Enough, Listed, Lister
from treecall.runtime.tables.requests import Notes, Reads
from treecall.runtime.tables.wants import Want
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.tables import Tables

Chosen = Callable[[Resource, Want], Awaitable[list[Row]]]
"""Gives the wanted rows of another table, whose keys a filter takes."""


class FilteredLists:
    def __init__(self, tables: Tables, reads: Reads, notes: Notes, chosen: Chosen) -> None:
        self._tables = tables
        self._lister = Lister(reads)
        self._notes = notes
        self._chosen = chosen

    async def rows(self, table: Table, want: Want, scopes: list[Values], enough: Enough | None) -> Listed:
        """Lists the wanted rows.

        A filter not known to be exact is trusted only once it has let one through.
        """
        resource, fix = table.resource, routes.narrowing(table)
        sent = routes.sendable(table, want) | await self._keys_for_names(table, want)
        listed = await self._lister.rows(table, scopes, _by_argument(sent) | want.arguments, fix, enough)
        self._tables.learn_from(resource, [row.record for row in listed.rows])
        refused = [pages for _, pages in listed.failures if pages.is_refused or pages.is_missing]
        doubted = [
            one for one, values in sent.items() if not one.is_exact and not _lets_through(one, values, listed)
        ]
        if doubted or (sent and any(pages.is_refused for pages in refused) and not table.facts.needed_filter):
            sent = {one: values for one, values in sent.items() if doubted and one not in doubted}
            listed = await self._lister.rows(table, scopes, _by_argument(sent) | want.arguments, fix, enough)
            self._tables.learn_from(resource, [row.record for row in listed.rows])
        elif refused and not (
            sent or listed.rows or table.facts.needed_filter or (resource.scope and refused[0].is_missing)
        ):
            return await self._with_parent_filter(table, want, scopes, enough) or listed
        for name, default in unlifted(table).items():
            if name not in _by_argument(sent) | want.arguments:
                self._notes.gaps.append(
                    f"The API lists only the rows of {table.name} with {name} = {default!r}, and names no "
                    f"other value. Give the values in WHERE, or under resources.{table.name}.arguments."
                )
        facts = self._tables.of(resource).facts
        self._tables.learn(
            resource, replace(facts, exact_filters=facts.exact_filters | set(_by_argument(sent)))
        )
        return listed

    async def _keys_for_names(self, table: Table, want: Want) -> dict[Filter, list[Any]]:
        found = {}
        for one, own in routes.filters_by_name(table, want).items():
            assert own.reference is not None
            names = {own.name: ITSELF}
            rows = await self._chosen(own.reference.resource, want.renamed(names, names))
            key = self._tables.of(own.reference.resource).column(own.reference.field or "")
            if key and (rows or table.facts.needed_filter == one.column.name):
                found[one] = list(dict.fromkeys(cells.plain(row, key) for row in rows))
        return found

    async def _with_parent_filter(
        self, table: Table, want: Want, scopes: list[Values], enough: Enough | None
    ) -> Listed | None:
        """Tries a refused list again with a parent filter, which its document may wrongly call optional."""
        resource, before = table.resource, table.facts
        needed = next((one for one in filters_of(table) if one.column.reference), None)
        if needed is None:
            return None
        self._tables.learn(resource, replace(before, needed_filter=needed.column.name))
        listed = None
        try:
            listed = await self.rows(self._tables.of(resource), want, scopes, enough)
        finally:
            if listed is None or (listed.failures and not listed.rows):
                self._tables.learn(resource, before)
        return listed


def _by_argument(sent: dict[Filter, list[Any]]) -> dict[str, list[Any]]:
    return {one.argument: values for one, values in sent.items()}


def _lets_through(one: Filter, values: list[Any], listed: Listed) -> bool:
    return (
        not set(map(alike, values)).isdisjoint(map(alike, cells.plain_values(listed.rows, one.column)))
        or not values
    )
