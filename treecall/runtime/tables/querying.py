"""Answers one query: reads each of its tables in turn, and then evaluates it."""

from collections.abc import Sequence
from dataclasses import replace

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables import routes
from treecall.runtime.tables.engine import Rows
from treecall.runtime.tables.evaluation import no_such_column
from treecall.runtime.tables.planning import Plan, ScanLink, ScanStep, with_links
from treecall.runtime.tables.reading import Reader
from treecall.runtime.tables.scans import Scan
from treecall.runtime.tables.wants import Binding, Want, bind
from treecall.tools.resources.learned import Facts
from treecall.tools.resources.records import Fields
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.schema.shapes import ANY


def table_named(node: exp.Table, tables: Tables, others: Sequence[str]) -> Table:
    """Finds the API's table that a statement names. `others` are offered too if it has none."""
    source = ".".join(part.name for part in node.parts[:-1])
    found = tables.named(node.name, source)
    if len(found) == 1:
        return found[0]
    written = ".".join(part.name for part in node.parts)
    if found:
        raise InvalidCall(
            f"`{written}` may be {' or '.join(one.resource.full_name for one in found[:8])}. Say which."
        )
    nearest = [*others, *tables.nearest(node.name)]
    if not nearest:
        raise InvalidCall(f"There is no table `{written}`, nor any other: no source has lists of records.")
    raise InvalidCall(f"There is no table `{written}`. The nearest are: {', '.join(nearest[:8])}.")


async def answer(plan: Plan, reader: Reader, *, most_rows: int | None) -> Rows:
    """Reads a plan's tables, and gives the query's rows. Raises `InvalidCall` if that fails."""
    while step := plan.next_step():
        await _read(step, plan, reader)
    for scan in plan.scans.values():
        _allow_any_column(scan, plan)
    return await reader.evaluator.run(plan.query, plan.scans, most_rows=most_rows)


async def _read(step: ScanStep, plan: Plan, reader: Reader) -> None:
    scan, want = step.scan, step.want
    if step.links:
        values = {id(link): await _values(link, scan, plan, reader) for link in step.links if _is_ready(link)}
        want = with_links(step, lambda link: values[id(link)])
    if step.unknown:
        await _check_names(step, want, reader)
    scan.rows, scan.conditions = await reader.rows(scan.resource, want), list(want.conditions)
    if want.limit is not None and all(map(scan.table.column, want.mentions)):
        scan.rows = (await reader.evaluator.narrow(scan, unless_costly=False))[: want.limit]


def _is_ready(link: ScanLink) -> bool:
    return all(scan.rows is not None for scan in link.needs)


async def _values(link: ScanLink, scan: Scan, plan: Plan, reader: Reader) -> Binding:
    for other in link.needs:
        await reader.evaluator.narrow(other, unless_costly=False)
    columns, binding = [scan.table.columns[name] for name in link.columns], []
    for row in (await reader.evaluator.run(link.values, plan.scans)).rows:
        if all(isinstance(value, str | int | float) for value in row[: len(columns)]):
            parts = (bind(own, [value])[0] for own, value in zip(columns, row, strict=False))
            binding.append({name: value for part in parts for name, value in part.items()})
    return binding


async def _check_names(step: ScanStep, want: Want, reader: Reader) -> None:
    """Raises `InvalidCall` for an unknown column, so that a slip in a name does not cost a long read.

    Only a table that no document describes is read on.
    """
    resource = step.scan.resource
    if not (resource.record or resource.details) or routes.by_key(step.scan.table, want):
        return
    if not step.scan.table.facts.record:
        sample = await reader.rows(resource, replace(want, conditions=(), mentions=frozenset(), limit=1))
        if not resource.details:
            await reader.complete(step.scan.table, sample[:1])
    elif resource.get and not resource.details and not step.scan.table.facts.details:
        return
    for name in step.unknown:
        if not step.scan.table.column(name):
            raise no_such_column(name, [step.scan])


def _allow_any_column(scan: Scan, plan: Plan) -> None:
    """Lets any name be a column of an empty table that no document describes, since nobody knows its own."""
    resource, facts = scan.resource, scan.table.facts
    if not (scan.rows or resource.record or resource.details or facts.record or facts.details):
        fields: Fields = dict.fromkeys(plan.unknown_to(scan), ANY)
        scan.assumed = Table(resource, Facts(fields), lambda *_: None)
