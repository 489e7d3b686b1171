"""Gets the rows that a query wants of a table, with as few requests as it can."""

import difflib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import ceil
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells, routes
from treecall.runtime.tables.cells import CellEntry, Row, Values, address_of, alike
from treecall.runtime.tables.evaluation import Evaluator
from treecall.runtime.tables.filtered_lists import FilteredLists
from treecall.runtime.tables.keys import Keys, is_plain, is_same
from treecall.runtime.tables.listing import MAX_ROWS, Enough, Listed, all_of
from treecall.runtime.tables.requests import Notes, OverBudget, Pages, Reads
from treecall.runtime.tables.routes import KeyRoute
from treecall.runtime.tables.scans import Scan
from treecall.runtime.tables.seen import SeenRows
from treecall.runtime.tables.wants import Want, for_parent, one_of
from treecall.tools.resources.columns import Column, Reference
from treecall.tools.resources.records import as_records, at
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.tables import Tables

_FEW_KEYS = 5
"""So many records are fetched one by one, without a look at how long the list is."""
_FEW_MISSING = 10
_MANY_KEYS = 50


class Reader:
    """Reads the tables of one statement, by key or by list. Its methods raise `InvalidCall`."""

    def __init__(self, tables: Tables, reads: Reads, notes: Notes) -> None:
        self.tables = tables
        self.reads = reads
        self.notes = notes
        self.keys = Keys(tables, reads)
        self.evaluator = Evaluator(self)
        self.seen = SeenRows()
        self._filtered = FilteredLists(tables, reads, notes, self.chosen)
        self._stops = 0
        """This counts the lists that have been left before their end."""

    async def rows(self, resource: Resource, want: Want) -> list[Row]:
        """Gives every row that is wanted, and maybe others."""
        table = self.tables.of(resource)
        if any(not binding for binding in want.bindings):
            return []
        if resource.nested_in:
            return await self._nested(table, want)
        route = routes.by_key(table, want) if resource.get and self.tables.allows(resource.get) else None
        if route and (rows := await self._by_key(table, want, route)) is not None:
            return rows
        if resource.listing is None:
            needed = " and ".join(f"{name} = ..." for name in table.key_columns or resource.key_arguments)
            raise InvalidCall(f"The API has no list of {table.name}, so reading it needs {needed} in WHERE.")
        return (await self._listed(self.tables.of(resource), want, self._up_to_limit(resource, want))).rows

    async def chosen(self, resource: Resource, want: Want) -> list[Row]:
        """Gives the rows that are wanted, as far as the table's own columns can tell."""
        rows, table = await self.rows(resource, want), self.tables.of(resource)
        for binding in want.bindings:
            rows = self._among(table, rows, binding)
        if not rows:
            self._remark_on_names(table, want.values(ITSELF) or [])
        return await self.evaluator.keep(Scan(self.tables, resource), rows, want.conditions)

    async def parents(self, table: Table, want: Want, most: int | None = None) -> list[tuple[Row, Values]]:
        """Gives the records under which the wanted rows can be, each with its address.

        With `most`, it may stop once it has that many.
        """
        parent = table.resource.parent
        assert parent is not None
        rows = await self.chosen(parent, replace(for_parent(table, self.tables.of(parent), want), limit=most))
        if table.resource.nested_in and not self.tables.of(parent).key:
            return [(row, row.scope) for row in rows]
        return list(zip(rows, await self.keys.addresses(self.tables.of(parent), rows), strict=True))

    async def scopes(self, table: Table, want: Want, most: int | None = None) -> list[Values]:
        has_parent = table.resource.parent is not None
        addresses = [address for _, address in await self.parents(table, want, most)] if has_parent else [()]
        return routes.with_rest_of_scope(table, want, addresses)

    async def complete(self, table: Table, rows: Sequence[Row]) -> None:
        resource, rows = table.resource, [row for row in rows if not row.is_whole]
        if not resource.get or not self.tables.allows(resource.get):
            return
        self._check_budget(f"Fetching the details of {len(rows):,} rows of {table.name}", len(rows), table)

        async def fill(row: Row, address: Values) -> None:
            pages, record = await self.keys.fetch(table, address, row.scope)
            if pages.error or (record and not is_same(table, row.record, record)):
                cause = pages.error or "another record came back."
                self.notes.gaps.append(
                    f"The details of {_labelled(table, address)} could not be read: {cause}"
                )
            else:
                row.record, row.is_whole = row.record | (record or {}), True
                self.tables.learn_from(resource, [record] if record else [], are_details=True)

        addresses = await self.keys.addresses(table, rows)
        await all_of([fill(row, address) for row, address in zip(rows, addresses, strict=True)])

    async def look_up(self, reference: Reference, addresses: Sequence[Values]) -> None:
        """Reads the records that rows refer to. If that fails, their keys stand in for their names."""
        table = self.tables.of(reference.resource)
        missing = [one for one in addresses if self.find(reference, one) is None]
        if not missing or not (columns := self.their_columns(reference)):
            return
        try:
            await self.rows(reference.resource, one_of(columns, missing))
        except OverBudget:
            raise
        except InvalidCall as error:
            self.notes.gaps.append(f"Keys stand in for the names of {table.name}. {error}")

    def find(self, reference: Reference, address: Values) -> CellEntry | None:
        table = self.tables.of(reference.resource)
        row = self.seen.find(table, self.their_columns(reference), address)
        return cells.itself(table, row) if row else None

    def is_dropped(self, table: Table, column: Column) -> bool:
        return column.field in self.reads.dropped(table)

    def their_columns(self, reference: Reference) -> tuple[str, ...]:
        """Gives the other table's columns that a reference's own columns hold, or none if it lacks them."""
        table, count = self.tables.of(reference.resource), len(reference.columns)
        if reference.field is None:
            return table.address_columns[-count:] if len(table.address_columns) >= count else ()
        return (*table.scope_columns[: count - 1], reference.field) if table.column(reference.field) else ()

    async def _nested(self, table: Table, want: Want) -> list[Row]:
        resource, field = table.resource, table.resource.nested_in or ""
        parents = await self.parents(table, want)
        if resource.parent and not any(field in row.record for row, _ in parents):
            await self.complete(self.tables.of(resource.parent), [row for row, _ in parents])
        rows = [
            Row(one, address, True) for row, address in parents for one in as_records(row.record.get(field))
        ]
        self.tables.learn_from(resource, [row.record for row in rows])
        return rows

    async def _by_key(
        self, table: Table, want: Want, route: KeyRoute, *, asks_parent: bool = False
    ) -> list[Row] | None:
        """Fetches the wanted rows by their keys, or gives None if the list has to be read after all."""
        resource, addresses = table.resource, route.keys
        shared = table.scope_columns[: resource.shared_scope]
        if not route.is_addressed:
            given = None if asks_parent else routes.given_scopes(table, want)
            if route.is_guess and resource.listing and given is None:
                return None
            scopes = given or await self.scopes(table, want)
            addresses = [(*scope[: len(shared)], *key) for scope in scopes for key in route.keys]
        missing = self.seen.lacking(table, addresses)
        if len(missing) > _FEW_KEYS and resource.listing and not self._would_fan_out(table, want):
            listed = await self._listed(table, want, self._until_found(table, missing))
            missing = self.seen.lacking(table, missing)
            if not listed.was_stopped and len(missing) > _FEW_MISSING:
                return listed.rows
        self._check_budget(f"Fetching {len(missing):,} rows of {table.name}", len(missing), table)
        if not all(await all_of([self._fetch(table, address) for address in missing])) and resource.listing:
            return None
        if len(rows := self.seen.at(table, addresses)) >= len(set(addresses)):
            return rows
        if route.is_addressed and any(table.columns[name].kind == "name" for name in shared):
            # What was taken for the parent's key may be its name.
            keys = [address[len(shared) :] for address in route.keys]
            return await self._by_key(table, want, KeyRoute(keys, is_addressed=False), asks_parent=True)
        is_settled = not resource.listing or (not route.is_guess and await self._is_key_right(table, want))
        return rows if is_settled else None

    async def _fetch(self, table: Table, address: Values) -> bool:
        """Fetches one record, and says whether the reply settles it, with the record or with its absence."""
        resource, shared = table.resource, table.resource.shared_scope
        pages, record = await self.keys.fetch(table, address)
        if pages.is_unsent:  # No path can spell a key such as `..`, and a record may have it all the same.
            return all(str(part).strip("./") and "/" not in str(part) for part in address)
        if pages.is_missing or pages.is_refused:
            return True
        if pages.error:
            raise InvalidCall(f"{_labelled(table, address)} could not be read: {pages.error}")
        if record is None:
            return False
        for path, value in zip(table.key, address[shared:], strict=True):
            if (own := at(record, path)) is None and not path[1:]:
                record = record | {path[0]: value}
            elif resource.listing and alike(own).casefold() != alike(value).casefold():
                return False
        row = Row(record, (*address[:shared], *[None] * (len(resource.scope) - shared)), is_whole=True)
        self.tables.learn_from(resource, [record], are_details=True)
        self.seen.add(resource, [row])
        if (now := self.tables.of(resource)).key == table.key and resource.listing and not now.is_key_proved:
            self.keys.note_proof(now, now.key, row, now.keys)
        return True

    async def _is_key_right(self, table: Table, want: Want) -> bool:
        """Says whether a guessed key is right, since a wrong one would miss a record that is there."""
        table = self.tables.of(table.resource)
        if is_plain(table) and (len(table.keys) == 1 or table.is_key_proved or table.key[-1] != ("id",)):
            return True

        async def has_any(rows: list[Row], _: int | None) -> bool:
            return bool(rows)

        guess, sample = table.key, (await self._listed(table, replace(want, conditions=()), has_any)).rows
        with suppress(InvalidCall):
            proved = await self.keys.addresses(self.tables.of(table.resource), sample, to_write=True)
            return proved == [address_of(table, row, guess) for row in sample]
        return False

    async def _listed(self, table: Table, want: Want, enough: Enough | None) -> Listed:
        scopes = routes.given_scopes(table, want)
        if scopes is not None:
            listed = await self._filtered.rows(table, want, scopes, enough)
            gone = [scope for scope, pages in listed.failures if pages.is_missing or pages.is_refused]
            has_names = any(table.columns[name].kind == "name" for name in table.scope_columns)
            if not (gone and has_names):
                return self._settled(table, listed, len(scopes), are_given=True)
        return await self._under_parents(table, want, enough)

    async def _under_parents(self, table: Table, want: Want, enough: Enough | None) -> Listed:
        """Reads a list under each parent.

        For a LIMIT it begins with one, and goes on while rows are too few.
        """
        done: dict[Values, None] = {}
        listed, most = Listed([], []), None if want.limit is None else 1
        while True:
            stops = self._stops
            scopes = [one for one in await self.scopes(table, want, most) if one not in done]
            has_more_parents = most is not None and self._stops > stops and most < MAX_ROWS
            done |= dict.fromkeys(scopes)
            more = await self._filtered.rows(table, want, scopes, enough)
            listed = Listed(listed.rows + more.rows, listed.failures + more.failures, more.was_stopped)
            if more.was_stopped or not has_more_parents:
                return self._settled(table, listed, len(done))
            most = 8 * max(most or 1, len(done))

    def _settled(self, table: Table, listed: Listed, scopes: int, *, are_given: bool = False) -> Listed:
        """Notes each list that failed as a gap in the result, or raises an error if there is nothing else."""
        failed = [(scope, pages) for scope, pages in listed.failures if pages.error]
        for scope, pages in listed.failures:
            where = _labelled(table, scope, table.scope_columns)
            if pages.is_missing and are_given and scope:
                self.notes.remarks.append(f"The API knows no {where}.")
            elif pages.error and len(failed) >= scopes and not listed.rows:
                raise InvalidCall(f"{where} could not be read: {pages.error}")
            else:
                self.notes.gaps.append(f"Not every row of {where} could be read: {_cause(pages)}")
        self.seen.add(table.resource, listed.rows)
        self._stops += listed.was_stopped
        return listed

    def _up_to_limit(self, resource: Resource, want: Want) -> Enough | None:
        count = 0

        async def has_enough(rows: list[Row], _: int | None) -> bool:
            nonlocal count
            self.tables.learn_from(resource, [row.record for row in rows])
            scan = Scan(self.tables, resource)
            if all(scan.table.column(name) for name in want.mentions):
                count += len(await self.evaluator.keep(scan, rows, want.conditions))
            return count >= (want.limit or 0)

        return None if want.limit is None else has_enough

    def _until_found(self, table: Table, addresses: list[Values]) -> Enough:
        """Gives the test that stops a list once it looks no cheaper than fetching the rest."""
        missing, pages = {tuple(map(alike, one)) for one in addresses}, 0

        async def has_enough(rows: list[Row], total: int | None) -> bool:
            nonlocal pages
            pages += 1
            missing.difference_update(tuple(map(alike, address_of(table, row))) for row in rows)
            if total is None:
                return len(missing) < _MANY_KEYS or pages >= len(missing)
            return not missing or ceil(total / max(len(rows), 1)) - pages > len(missing)

        return has_enough

    def _would_fan_out(self, table: Table, want: Want) -> bool:
        return bool(table.facts.needed_filter) or routes.given_scopes(table, want) is None

    def _among(self, table: Table, rows: list[Row], binding: list[dict[str, Any]]) -> list[Row]:
        """Keeps the rows that fit a binding. A name that lies in another table is left to the conditions."""
        for name in set(binding[0]).intersection(*binding) if binding else ():
            own, wanted = table.column(name), {alike(one[name]) for one in binding}
            if own and (own.kind in ("value", "key") or name == ITSELF):
                rows = [row for row in rows if not wanted.isdisjoint(map(alike, _equals(table, row, own)))]
        return rows

    def _remark_on_names(self, table: Table, names: list[Any]) -> None:
        known = [str(cells.itself(table, row).shown) for row in self.seen.of(table.resource)[:5000]]
        for name in names[:3]:
            nearest = difflib.get_close_matches(str(name), known, 3, 0.5 if known[10:] else 0)
            more = f" The nearest are: {', '.join(map(repr, nearest))}." if nearest else ""
            self.notes.remarks.append(f"No row of {table.name} is called {name!r}.{more}")

    def _check_budget(self, what: str, needed: int, table: Table) -> None:
        if needed > self.reads.left:
            raise OverBudget(what, needed, self.reads.left, routes.narrowing(table))


def _equals(table: Table, row: Row, own: Column) -> list[Any]:
    return cells.itself(table, row).accepted if own.name == ITSELF else [cells.plain(row, own)]


def _labelled(table: Table, values: Values, columns: Sequence[str] = ()) -> str:
    pairs = zip(columns or table.address_columns, values, strict=False)
    said = " and ".join(f"{name} = {value!r}" for name, value in pairs)
    return f"{table.name} with {said}" if said else table.name


def _cause(pages: Pages) -> str:
    return pages.error or f"{pages.shortfall}."
