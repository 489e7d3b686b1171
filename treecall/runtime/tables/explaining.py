"""Says which requests a statement would make, without making any."""

from collections.abc import Iterator
from typing import Any

from treecall.runtime.tables import routes
from treecall.runtime.tables.cells import Values
from treecall.runtime.tables.evaluation import no_such_column
from treecall.runtime.tables.keys import arguments_at, is_plain
from treecall.runtime.tables.listing import argument_sets
from treecall.runtime.tables.planning import Plan, with_links
from treecall.runtime.tables.syntax import Statement
from treecall.runtime.tables.wants import Want, for_parent
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.resources.paths import PLACEHOLDER
from treecall.tools.resources.table import ITSELF, Table
from treecall.tools.resources.tables import Tables
from treecall.tools.tool import Tool

COLUMNS = ["table", "request", "when"]
Line = list[Any]

_MOST_SHOWN = 10


def reads_of(plan: Plan, tables: Tables) -> list[Line]:
    """Gives a line for each read that a plan would make. Raises `InvalidCall` if it cannot run."""
    lines: list[Line] = []
    while step := plan.next_step():
        table = step.scan.table
        for name in step.unknown if table.resource.record or table.facts.record else ():
            raise no_such_column(name, [step.scan])
        want = with_links(step, lambda link: [{name: f"{{{name}}}" for name in link.columns}])
        lines += _reads(table, want, tables)
        lines += _further_reads(table, want, tables)
        step.scan.rows = []
    return lines


def writes_of(statement: Statement, table: Table, tool: Tool | None) -> Iterator[Line]:
    get, is_insert = table.resource.get, statement.verb == "insert"
    edits = [
        (one.edit, table.column(one.column)) for one in statement.assignments if statement.verb == "update"
    ]
    editors = [
        table.list_editors(own).get(edit.replace("set", "replace")) if own else None for edit, own in edits
    ]
    for editor in dict.fromkeys(filter(None, editors)):
        yield [table.name, _request(editor, {}), "for each change to the list"]
    if editors and all(editors):
        return
    if get and not is_insert and tool and tool.method == "PUT":
        yield [table.name, _request(get, {}), "for each row, to keep its other fields"]
    elif get and not is_insert and not table.is_key_proved:
        yield [table.name, _request(get, {}), "once, to prove the key"]
    if tool:
        yield [
            table.name,
            _request(tool, {}),
            "for each new row" if is_insert else "for each row that changes",
        ]


def _reads(table: Table, want: Want, tables: Tables) -> Iterator[Line]:
    resource = table.resource
    route, scopes = routes.by_key(table, want), routes.given_scopes(table, want)
    each = ""
    if resource.parent and not (route and route.is_addressed) and (scopes is None or resource.nested_in):
        parent = tables.of(resource.parent)
        yield from _reads(parent, for_parent(table, parent, want), tables)
        if not is_plain(parent) and parent.resource.get:
            yield [parent.name, _request(parent.resource.get, {}), "once, to prove the key"]
        each = f" for each {parent.resource.noun}"
        blanks = tuple(f"{{{resource.scope[slot]}}}" for slot in resource.parent_slots)
        scopes = routes.with_rest_of_scope(table, want, [blanks])
    elif scopes is None and not route:
        scopes = routes.with_rest_of_scope(table, want, [()])
    if route and resource.get:
        fronts: list[Values] = (
            [()] if route.is_addressed else [one[: resource.shared_scope] for one in scopes or ()]
        )
        requests = [
            arguments_at(table, resource.get, (*front, *key)) for front in fronts for key in route.keys
        ]
        is_linked = any(str(part).startswith("{") for key in route.keys for part in key)
        when = ("for each value" if is_linked else "once") + each
        when += ", and the list if that is a name" if route.is_guess else ""
        yield from _lines(table, resource.get, requests, when)
    elif resource.listing:
        sent = {one.argument: values for one, values in routes.sendable(table, want).items()}
        for one, own in routes.filters_by_name(table, want).items():
            assert own.reference is not None
            names = {own.name: ITSELF}
            yield from _reads(tables.of(own.reference.resource), want.renamed(names, names), tables)
            sent[one.argument] = [f"{{{one.column.name}}}"]
        paging = paging_of(resource.listing)
        when = "every page" if paging and paging.positions else "once"
        when += each + ("" if want.limit is None else f", until there are {want.limit:,} rows")
        requests = [
            arguments
            for scope in scopes or ()
            for arguments in argument_sets(table, scope, sent | want.arguments)
        ]
        yield from _lines(table, resource.listing, requests, when)


def _further_reads(table: Table, want: Want, tables: Tables) -> Iterator[Line]:
    columns = [own for own in map(table.column, sorted(want.mentions)) if own]
    details = [own.name for own in columns if own.is_detail]
    if details and table.resource.get and not routes.by_key(table, want):
        yield [table.name, _request(table.resource.get, {}), f"for each row, to read {', '.join(details)}"]
    for own in columns:
        is_foreign = own.kind in ("name", "list") and own.slot is None and not table.is_nested(own)
        other = tables.of(own.reference.resource) if own.reference and is_foreign else None
        if other and other.names and (tool := other.resource.get or other.resource.listing):
            yield [other.name, _request(tool, {}), f"for the names in {own.name}, unless they have been read"]


def _lines(table: Table, tool: Tool, requests: list[dict[str, Any]], when: str) -> Iterator[Line]:
    yield from ([table.name, _request(tool, arguments), when] for arguments in requests[:_MOST_SHOWN])
    if more := len(requests[_MOST_SHOWN:]):
        yield [table.name, _request(tool, {}), f"{more:,} more like these"]


def _request(tool: Tool, arguments: dict[str, Any]) -> str:
    by_name = {one.name: one.argument for one in tool.endpoint.parameters if one.location == "path"}
    path = PLACEHOLDER.sub(lambda found: str(arguments.get(by_name.get(found[1], ""), found[0])), tool.path)
    rest = {name: value for name, value in arguments.items() if name not in by_name.values()}
    query = "&".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in rest.items()
    )
    return f"{tool.method} {path}{'?' if query else ''}{query}"
