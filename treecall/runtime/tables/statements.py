"""Takes one statement as far as reading can: to its result, or to the writes that it comes to."""

from dataclasses import dataclass
from typing import Any

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.parsing.sheets.sheet import unique_names
from treecall.runtime.log.events import ResultTable, RowWrite
from treecall.runtime.tables import engine, explaining
from treecall.runtime.tables.changing import Changes, Target, tool_for
from treecall.runtime.tables.drafts import check_allowed
from treecall.runtime.tables.file_tables import SOURCE, FileTables
from treecall.runtime.tables.inserting import insert
from treecall.runtime.tables.planning import Plan
from treecall.runtime.tables.querying import answer, table_named
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.requests import Notes, OverBudget, Reads
from treecall.runtime.tables.scans import Scan
from treecall.runtime.tables.syntax import Statement, exact_decimals, parse
from treecall.tools.resources import descriptions
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.schema.numerals import with_floats


@dataclass(frozen=True, slots=True)
class Writes:
    rows: tuple[RowWrite, ...]
    notes: tuple[str, ...]
    matched: int
    """So many rows met the conditions, including those that have the values already."""


async def work_out(text: str, tables: Tables, files: FileTables, reads: Reads) -> ResultTable | Writes:
    """Gives a query's table, or the writes that a change comes to. Raises `InvalidCall` if it cannot."""
    statement, reader = parse(text), Reader(tables, reads, notes := Notes())
    if statement.verb == "show":
        rows = [
            [one.name, one.resource.source, descriptions.abilities(one)]
            for one in tables
            if not one.resource.nested_in
        ]
        return ResultTable(
            ["table", "source", "allows"], [*rows, *([name, SOURCE, "select"] for name in await files.open())]
        )
    named = [*statement.query.find_all(exp.Table), *filter(None, [statement.target])]
    opened = [name for node in named if node.name for name in await files.open(node.name)]

    def scan_of(node: exp.Table) -> Scan:
        is_target = node is statement.target and statement.verb != "describe"
        if scan := None if is_target else files.scan(node, tables, notes):
            if not node.db and (rivals := tables.named(node.name)):
                raise InvalidCall(
                    f"`{node.name}` may be {SOURCE}.{node.name} or {rivals[0].resource.full_name}. Say which."
                )
            return scan
        return Scan(tables, table_named(node, tables, [*opened, *files.names]).resource)

    table = scan_of(statement.target).table if statement.target else None
    if table and statement.verb == "describe":
        return ResultTable(
            descriptions.COLUMNS, descriptions.column_rows(table), notes=descriptions.summary(table, tables)
        )
    tool = tool_for(statement, table, tables) if table else None
    if tool:
        check_allowed(tool, tables)
    plan = Plan(statement.query, scan_of)
    if not table:  # A write's rows are all tested here, whatever the API makes of its arguments.
        notes.remarks += (
            f"`{name}` is no column, so only the API has applied it." for name in plan.take_arguments()
        )
    if statement.is_explained:
        writes = explaining.writes_of(statement, table, tool) if table else ()
        return ResultTable(explaining.COLUMNS, [*explaining.reads_of(plan, tables), *writes])
    found = await answer(plan, reader, most_rows=engine.MAX_RESULT_ROWS)
    notes.remarks += reader.evaluator.spellings.remarks
    if found.is_cut:
        limits = f"{engine.MAX_RESULT_ROWS:,} rows or {engine.MAX_RESULT_BYTES >> 20} MB"
        notes.gaps.append(f"A result can have {limits}, and this one has more. Narrow it, or count in SQL.")
    if table is None:
        columns = list(unique_names(found.columns))
        return ResultTable(columns, found.rows, complete=not notes.gaps, notes=notes.said)
    exact = exact_decimals(plan.query)
    given = [with_floats(row, lambda number: exact.get(number, number)) for row in found.rows]
    return await _writes(statement, table, Changes(table, tool, reader), plan, given, reader)


async def _writes(
    statement: Statement, table: Table, changes: Changes, plan: Plan, rows: list[list[Any]], reader: Reader
) -> Writes:
    notes, assignments = reader.notes, statement.assignments
    _check_whole(notes)
    if statement.verb == "insert":
        if rows and len(rows[0]) != len(assignments):
            raise InvalidCall(
                f"The statement names {len(assignments)} columns, and gives {len(rows[0])} values."
            )
        _check_budget(len(rows), reader)
        writes = [
            await insert(table.resource, list(zip(assignments, row, strict=True)), reader) for row in rows
        ]
    else:
        assert statement.target is not None
        scanned, by_number = plan.scans[statement.target.name].rows or [], dict[int, list[Any]]()
        for number, *given in rows:
            if by_number.setdefault(number, given) != given:
                raise InvalidCall(
                    f"The join gives one row of {table.name} several different values. Make it give one."
                )
        _check_budget(len(by_number), reader)
        targets = [
            Target(scanned[n], list(zip(assignments, given, strict=True))) for n, given in by_number.items()
        ]
        writes = await changes.on_rows(statement, targets)
        if not rows:
            notes.remarks.append(f"No row of {table.name} meets the condition, so nothing was changed.")
        elif same := len(targets) - len({repr(one.record) for one in writes}):
            notes.remarks.append(f"{same:,} of the {len(targets):,} rows had those values already.")
    _check_whole(notes)
    _check_budget(len(writes), reader)
    for write in writes:
        reader.reads.check(write.call)
    return Writes(tuple(writes), notes.said, len(rows))


def _check_whole(notes: Notes) -> None:
    if notes.gaps:
        raise InvalidCall(f"Nothing was changed, since the rows are not all known. {notes.gaps[0]}")


def _check_budget(writes: int, reader: Reader) -> None:
    if writes > reader.reads.left:
        raise OverBudget(f"Changing {writes:,} rows", writes, reader.reads.left, "Narrow the WHERE")
