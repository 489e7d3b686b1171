"""Prints the tables of a configuration: a line for each, or all that is known of some."""

import json
from collections.abc import Sequence
from fnmatch import fnmatchcase

import typer

from treecall.cli.drawing import printable
from treecall.cli.rows import aligned
from treecall.config import Budget, Config
from treecall.errors import RequestError
from treecall.models.engines.engine import Message
from treecall.opening import open_runtime
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.tools.resources import descriptions
from treecall.tools.resources.reports import TableReport
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables

_SAMPLE_ROWS = 20
_SAMPLE_BUDGET = Budget(tool_calls=40, seconds=60)


async def show_tables(config: Config, names: Sequence[str], *, read: bool, as_json: bool) -> None:
    async with open_runtime(config) as runtime:
        for table in _chosen(runtime.catalog.tables(), names) if read else ():
            if problem := await _sample(runtime, table.resource, is_named=bool(names)):
                typer.echo(printable(f"{table.name} could not be sampled. {problem}"), err=True)
        tables = runtime.catalog.tables()
        chosen = _chosen(tables, names)
        if as_json:
            typer.echo(
                json.dumps({"data": [TableReport.of(one, tables).model_dump() for one in chosen]}, indent=2)
            )
        elif names:
            typer.echo("\n\n".join(_in_full(one, tables) for one in chosen))
        elif chosen:
            typer.echo(aligned(["table", "parent", "key", "allows", "from"], list(map(_in_brief, chosen))))
            typer.echo("\n`treecall resources TABLE` shows a table's columns and actions, and why.", err=True)
        else:
            typer.echo("No source has tables. They come from OpenAPI, Postman and `http` sources.", err=True)


def _chosen(tables: Tables, names: Sequence[str]) -> list[Table]:
    chosen: list[Table] = [] if names else list(tables)
    for name in names:
        source, _, table = name.rpartition(".")
        matching = (
            one for one in tables if fnmatchcase(one.resource.full_name if source else one.name, name)
        )
        if not (found := list(matching) if "*" in name else tables.named(table, source)):
            raise RequestError(
                f"there is no table `{name}`; the nearest are {', '.join(tables.nearest(table))}"
            )
        chosen += found
    return chosen


async def _sample(runtime: Runtime, resource: Resource, *, is_named: bool) -> str:
    """Reads a few rows, and fetches one again by its key. It gives the error, if there is one.

    A GET that neither lists nor describes a record may be an action, so it is read only if it was named.
    """
    table = runtime.catalog.tables().of(resource)
    if descriptions.needed_columns(table) or (resource.is_single and not resource.record and not is_named):
        return ""
    name = f'"{resource.source}"."{resource.name}"'
    run = await _ask(runtime, f"SELECT * FROM {name} LIMIT {_SAMPLE_ROWS}")
    table = runtime.catalog.tables().of(resource)
    if run.result and run.result.rows and resource.get and table.key_columns and not table.is_key_proved:
        row = dict(zip(run.result.columns, run.result.rows[-1], strict=True))
        known = [one for one in (*table.scope_columns, *table.key_columns) if row.get(one) is not None]
        tests = (_quoted(one, '"') + f" = {_literal(row[one])}" for one in known)
        run = await _ask(runtime, f"SELECT * FROM {name} WHERE {' AND '.join(tests) or 'false'}")
    return run.error or ""


async def _ask(runtime: Runtime, statement: str) -> Run:
    run = await runtime.wait(
        await runtime.start([Message("user", statement)], sql=statement, budget=_SAMPLE_BUDGET)
    )
    await runtime.cancel(run.id)  # It may be waiting for a sign-in.
    await runtime.delete(run.id)
    return run


def _literal(value: object) -> str:
    return _quoted(value, "'") if isinstance(value, str) else str(value)


def _quoted(text: str, mark: str) -> str:
    return mark + text.replace(mark, mark * 2) + mark


def _in_brief(table: Table) -> list[str]:
    resource, reader = table.resource, table.resource.reader
    origin = (
        f"the field {resource.nested_in}"
        if resource.nested_in or not reader
        else f"{reader.method} {reader.path}"
    )
    parent = resource.parent.name if resource.parent else ""
    return [resource.full_name, parent, ", ".join(table.key_columns), descriptions.abilities(table), origin]


def _in_full(table: Table, tables: Tables) -> str:
    resource = table.resource
    operations = [
        f"{role}: {tool.method} {tool.path}" for role, tool in resource.operations if role != "action"
    ]
    parent = [f"parent: {resource.parent.name}"] if resource.parent else []
    why = " ".join(TableReport.of(table, tables).why)
    columns = aligned(descriptions.COLUMNS, descriptions.column_rows(table))
    lines = [*parent, *operations, f"why: {why}", *columns.splitlines(), *descriptions.summary(table, tables)]
    return printable("\n  ".join([resource.full_name, *lines]))
