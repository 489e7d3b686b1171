"""Reads a table's list for each of its scopes, with the filters that help, and no further than is needed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from itertools import product
from math import ceil
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row, Values, alike
from treecall.runtime.tables.filters import lifts
from treecall.runtime.tables.requests import OverBudget, Pages, Reads
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.records import records_in
from treecall.tools.resources.resource import path_arguments
from treecall.tools.resources.table import Table

MAX_ROWS = 2_000_000
"""One statement may read this many rows."""

Sent = dict[str, list[Any]]
"""These are the values that each filter takes, one request after another."""
Enough = Callable[[list[Row], int | None], Awaitable[bool]]
"""This is given each batch of rows once, with the total that their list claims, and says whether to stop."""


@dataclass(frozen=True, slots=True)
class Listed:
    rows: list[Row]
    failures: list[tuple[Values, Pages]]
    """These are the scopes whose lists could not be read, or not to their end."""
    was_stopped: bool = False


def argument_sets(table: Table, scope: Values, sent: Sent) -> list[dict[str, Any]]:
    """Gives the arguments of each request that a scope takes, pages aside."""
    varied = lifts(table) | sent
    fixed = dict(zip(table.resource.scope, scope, strict=True))
    sets = (zip(varied, values, strict=True) for values in product(*varied.values()))
    return [fixed | {name: value for name, value in one if value is not None} for one in sets]


class Lister:
    def __init__(self, reads: Reads) -> None:
        self._reads = reads
        self._rows_left = MAX_ROWS

    async def rows(
        self, table: Table, scopes: Sequence[Values], sent: Sent, fix: str, enough: Enough | None = None
    ) -> Listed:
        """Reads a list in each scope. Raises `InvalidCall`, in which `fix` says how to make it cheaper."""
        each = len(argument_sets(table, scopes[0], sent)) if scopes else 0
        if enough is None and each * len(scopes) > self._reads.left:
            raise OverBudget(f"Reading {table.name}", each * len(scopes), self._reads.left, fix)
        rows: list[Row] = []
        failures: list[tuple[Values, Pages]] = []
        start, size = 0, 1 if enough else len(scopes)
        while wave := scopes[start : start + size]:
            if each * len(wave) > self._reads.left:
                raise OverBudget(f"Reading {table.name}", each * (len(scopes) - start), self._reads.left, fix)
            found = await all_of([self._scope(table, scope, sent, fix, enough) for scope in wave])
            rows += (row for one in found for row in one.rows)
            failures += (failure for one in found for failure in one.failures)
            start, size = start + size, size if start < 2 else 2 * size
            if any(one.was_stopped for one in found):
                return Listed(rows, failures, was_stopped=True)
        return Listed(rows, failures)

    async def _scope(
        self, table: Table, scope: Values, sent: Sent, fix: str, enough: Enough | None
    ) -> Listed:
        rows: list[Row] = []
        failures: list[tuple[Values, Pages]] = []
        for arguments in argument_sets(table, scope, sent):
            # An API that does not know a filter sends the same rows for each of its values.
            known = {repr(row.record) for row in rows}
            found, pages, was_stopped = await self._list(table, scope, arguments, known, fix, enough)
            rows += found
            if pages.error or pages.shortfall:
                failures.append((scope, pages))
            if was_stopped or pages.error:
                return Listed(rows, failures, was_stopped)
        return Listed(rows, failures)

    async def _list(
        self,
        table: Table,
        scope: Values,
        arguments: dict[str, Any],
        known: set[str],
        fix: str,
        enough: Enough | None,
    ) -> tuple[list[Row], Pages, bool]:
        resource, told, was_stopped = table.resource, 0, False
        assert resource.listing is not None

        def rows_in(pages: Pages) -> list[Row]:
            found = records_in(resource, pages.values, pages.path) if pages.values else []
            new = (one for one in found if not known or repr(one) not in known)
            return _under_parent(table, [Row(one, scope, resource.is_single) for one in new])

        async def wants_more(page: Pages) -> bool:
            nonlocal told, was_stopped
            if enough or not told:
                told += len(batch := rows_in(page))
                if enough:
                    was_stopped = await enough(batch, page.total)
                elif batch:
                    self._check_size(table, page.total or 0, len(batch), fix)
            return not was_stopped

        pages = await self._reads.read(resource.listing, arguments, wants_more)
        self._rows_left -= len(rows := rows_in(pages))
        self._check_size(table, 0, 1, fix)
        if enough and not was_stopped and not pages.error:
            was_stopped = await enough(rows[told:], 0)
        return rows, pages, was_stopped

    def _check_size(self, table: Table, total: int, page_size: int, fix: str) -> None:
        if total > self._rows_left:
            raise InvalidCall(
                f"A statement can read {MAX_ROWS:,} rows, and {table.name} takes it past that. {fix}."
            )
        if (needed := ceil(total / page_size) - 1) > self._reads.left:
            raise OverBudget(f"Reading the {total:,} rows of {table.name}", needed, self._reads.left, fix)


def _under_parent(table: Table, rows: list[Row]) -> list[Row]:
    """Leaves out the rows that name another parent, since an API may ignore a parent in the query."""
    resource = table.resource
    assert resource.listing is not None
    in_path = len(path_arguments(resource.listing))
    for slot in (one for one in resource.parent_slots if one >= in_path):
        own = table.columns[table.scope_columns[slot]]
        rows = [row for row in rows if not _is_another(cells.raw(row, own), row.scope[slot], own)]
    return rows


def _is_another(held: Any, asked: Any, own: Column) -> bool:
    """Says whether a row holds another key than was asked for. A name against a number says nothing."""
    is_comparable = isinstance(held, int | str) and alike(held).isdigit() == alike(asked).isdigit()
    is_key = conventions.is_id(own.name) or isinstance(held, int)
    return is_comparable and is_key and alike(held).casefold() != alike(asked).casefold()


async def all_of(work: Sequence[Awaitable[Any]]) -> list[Any]:
    """Does the work side by side. The first failure stops the rest, and is raised as it is."""
    tasks = [asyncio.ensure_future(one) for one in work]
    try:
        return await asyncio.gather(*tasks)
    except BaseException:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        raise
