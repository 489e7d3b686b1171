"""Answers a query from rows that have been read, fetching the names and details that it turns out to need."""

import asyncio
import difflib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells, engine
from treecall.runtime.tables.cells import CellEntry, Row, Values
from treecall.runtime.tables.engine import Relation, Rows, UnknownColumn
from treecall.runtime.tables.normalizing import normalize
from treecall.runtime.tables.rewriting import SETS, Facet, Rewriter
from treecall.runtime.tables.scans import NameResolver, Scan, aliases_in
from treecall.runtime.tables.slips import Spellings, guard_divisions, mend_comparisons
from treecall.runtime.tables.syntax import ROW, Node, as_sql, column
from treecall.runtime.tables.wants import columns_in
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column, Reference
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded

_NEAREST = 4
_MOST_LISTED = 30


class Fetcher(Protocol):
    async def complete(self, table: Table, rows: Sequence[Row]) -> None:
        """Fetches each row's record alone, for the fields that a list leaves out."""

    async def look_up(self, reference: Reference, addresses: Sequence[Values]) -> None:
        """Reads the records that rows refer to, so that `find` has them."""

    def find(self, reference: Reference, address: Values) -> CellEntry | None: ...

    def is_dropped(self, table: Table, column: Column) -> bool:
        """Says whether the source has taken a column's field out of the records."""


class Evaluator:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self.spellings = Spellings()

    async def run(self, query: Node, scans: Mapping[str, Scan], *, most_rows: int | None = None) -> Rows:
        """Answers a query from the scans' rows, and leaves the query as it is. Raises `InvalidCall`."""
        names, query = NameResolver(scans), query.copy()
        normalize(query)
        used = {one.name: scans[one.name] for one in query.find_all(exp.Table) if one.name in scans}
        await self._fetch_details(query, names, list(used.values()))
        mend_comparisons(query, names)
        rewriter, written = Rewriter(names), query.copy()
        rewriter.rewrite(query)
        guard_divisions(query)
        for scan, needs in rewriter.needs.items():
            for label in [one for one, (own, _) in needs.items() if self._is_dropped(scan, own)]:
                del needs[label]  # Only `*` can have asked for it.
            for own, facet in needs.values():
                is_shown = own.slot is None and facet in ("", "#set")
                if own.reference and own.kind in ("name", "list") and (is_shown or facet == "#json"):
                    await self._fetch_records(scan, own, own.reference, for_names=is_shown)

        def answer() -> Rows:
            self.spellings.watch(written, names, self._fetcher.find)
            sets = _Sets()
            relations = [
                self._relation(name, scan, rewriter.needs.get(scan, {}), sets) for name, scan in used.items()
            ]
            return engine.query(as_sql(query, quoted=True), [*relations, sets.relation], most_rows=most_rows)

        try:
            return await asyncio.to_thread(answer)
        except UnknownColumn as error:
            raise no_such_column(error.name, list(used.values())) from None

    async def keep(self, scan: Scan, rows: Sequence[Row], conditions: Sequence[Node]) -> list[Row]:
        """Gives the rows that meet the conditions. The cheap ones go first, which spares requests."""
        kept = list(rows)
        known = [one for one in conditions if all(map(scan.table.column, columns_in(one)))]
        for cost in sorted({_cost(one, scan.table) for one in known}):
            if kept:
                tested = replace(scan, rows=kept, conditions=[])
                where = exp.and_(*(one for one in known if _cost(one, scan.table) == cost))
                source = exp.table_("#kept", quoted=True, alias=scan.resource.name)
                query = exp.Select(expressions=[column(ROW)]).from_(source).where(where)
                kept = [kept[number] for (number,) in (await self.run(query, {"#kept": tested})).rows]
        return kept

    async def narrow(self, scan: Scan, *, unless_costly: bool = True) -> list[Row]:
        """Drops the rows of a scan that its own conditions rule out."""
        now = [one for one in scan.conditions if not unless_costly or _cost(one, scan.table) < 2]
        scan.conditions = [one for one in scan.conditions if not any(one is other for other in now)]
        scan.rows = await self.keep(scan, scan.rows or [], now)
        return scan.rows

    async def _fetch_details(self, query: Node, names: NameResolver, scans: list[Scan]) -> None:
        """Fetches records one by one for the columns that no listed record has, which may be details."""
        wanted: dict[Scan, set[str]] = {scan: set() for scan in scans}
        for node in query.find_all(exp.Column):
            if found := names.resolve(node):
                for scan in [found.scan] if found.scan and found.column else ():
                    wanted[scan].add(found.column.name if found.column else "")
            elif not node.is_star and node.name.lower() not in aliases_in(query):
                for scan in names.candidates(node):
                    wanted[scan].add(node.name)
        for scan, columns in wanted.items():
            if scan.resource.get and (lacking := [name for name in columns if _is_lacking(scan, name)]):
                if not scan.table.facts.details:
                    await self._fetcher.complete(scan.table, (await self.narrow(scan))[:1])
                if any(own.is_detail for own in map(scan.table.column, lacking) if own):
                    await self._fetcher.complete(scan.table, await self.narrow(scan))
            for name in columns:
                if self._is_dropped(scan, scan.table.column(name) or Column(name, "any", field=(name,))):
                    raise InvalidCall(f"The source hides `{name}` of {scan.table.name}, under fields.drop.")

    def _is_dropped(self, scan: Scan, own: Column) -> bool:
        """Says whether the source hides a column, which would read as NULL and let the wrong rows through."""
        is_dropped = own.slot is None and self._fetcher.is_dropped(scan.table, own)
        return is_dropped and not any(cells.has(row, own) for row in scan.rows or ())

    async def _fetch_records(self, scan: Scan, own: Column, reference: Reference, *, for_names: bool) -> None:
        other = scan.tables.of(reference.resource)
        if for_names and other.fields and not other.names:
            return
        addresses = cells.to_look_up(scan.table, scan.rows or [], own)
        if scan.conditions and len(addresses) > 1:
            addresses = cells.to_look_up(scan.table, await self.narrow(scan), own)
        await self._fetcher.look_up(reference, addresses)

    def _relation(
        self, name: str, scan: Scan, needs: Mapping[str, tuple[Column, Facet]], sets: "_Sets"
    ) -> Relation:
        rows, table = scan.rows or [], scan.table
        columns: dict[str, Sequence[Any]] = {}
        for label, (own, facet) in needs.items():
            if label == ROW:
                continue
            if own.kind not in ("name", "list") or (own.slot is not None and facet == ""):
                columns[label] = cells.plain_values(rows, own)
            elif facet == "#json" and conventions.is_by_language(table.fields.get(own.name, "str")):
                columns[label] = [conventions.by_language(cells.raw(row, own)) for row in rows]
            elif facet == "#raw" or (
                facet == "#json" and (own.reference is None or _is_as_held(table, rows, own))
            ):
                columns[label] = [cells.raw(row, own) for row in rows]
            else:
                found = (cells.entries(table, row, own, self._fetcher.find) for row in rows)
                columns[label] = [
                    sets.number(one, own) if facet == "#set" else _shown(one, own, facet) for one in found
                ]
        columns[ROW] = range(len(rows))
        named = [
            label
            for label, (own, facet) in needs.items()
            if own.kind == "name" and facet == "" and own.slot is None
        ]
        return Relation(name, columns, [label for label in columns if label.endswith("#set")], named)


class _Sets:
    """Numbers the sets of values that names and lists equal."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[Any, ...], int] = {}

    def number(self, entries: list[CellEntry], own: Column) -> int | None:
        if not entries and own.kind == "name":
            return None
        values = tuple(value for entry in entries for value in entry.accepted)
        return self._numbers.setdefault(values, len(self._numbers))

    @property
    def relation(self) -> Relation:
        pairs = [(number, value) for values, number in self._numbers.items() for value in values]
        columns: dict[str, Sequence[Any]] = {
            "#number": [n for n, _ in pairs],
            "#value": [v for _, v in pairs],
        }
        return Relation(SETS, columns, indexed=["#value"], untyped=["#value"])


def _is_as_held(table: Table, rows: Sequence[Row], own: Column) -> bool:
    """Says whether a column's nested objects are the records. One such as `{"id": 7}` only points at one."""
    return table.is_nested(own) and not cells.to_look_up(table, rows, own)


def _shown(entries: list[CellEntry], own: Column, facet: Facet) -> Any:
    if facet == "#json":
        values = [
            entry.key if entry.record is None else entry.record | (entry.held or {}) for entry in entries
        ]
    else:
        values = [entry.key if facet == "#key" else entry.shown for entry in entries]
    return values if own.kind == "list" else next(iter(values), None)


def _cost(condition: Node, table: Table) -> int:
    """Rates what a condition costs: 0 takes no request, 1 a few for names, and 2 one for each row."""
    columns = [own for own in map(table.column, columns_in(condition)) if own]
    if any(own.is_detail for own in columns):
        return 2
    return int(
        any(own.kind in ("name", "list") and own.reference and not table.is_nested(own) for own in columns)
    )


def _is_lacking(scan: Scan, name: str) -> bool:
    own, rows = scan.table.column(name), [row for row in scan.rows or () if not row.is_whole]
    if name == ROW or not rows or (own and (not own.field or own.slot is not None)):
        return False
    return own is None or own.is_detail or not any(own.field and own.field[0] in row.record for row in rows)


def no_such_column(name: str, scans: Sequence[Scan]) -> InvalidCall:
    name, tables = name.rpartition(".")[2], list({scan.resource: scan.table for scan in scans}.values())
    known = list(dict.fromkeys(one for table in tables for one in table.columns))
    alike = [one for one in known if folded(name) and folded(name) in folded(one)]
    nearest = list(dict.fromkeys([*alike, *difflib.get_close_matches(name, known, _NEAREST, 0.6)]))[:_NEAREST]
    said = f"There is no column `{name}` in {' or '.join(table.name for table in tables) or 'this query'}."
    if nearest:
        said += f" The nearest are: {', '.join(nearest)}."
    elif known:
        said += (
            f" The columns are: {', '.join(known[:_MOST_LISTED])}{', ...' if known[_MOST_LISTED:] else ''}."
        )
    others = [one.name for scan in scans for one in scan.tables.namesakes(scan.table) if one.column(name)]
    if others:
        said += f" The table {' and '.join(dict.fromkeys(others[:2]))} has it."
    return InvalidCall(said if nearest or others else f"{said} A text goes in single quotes.")
