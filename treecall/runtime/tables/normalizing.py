"""Rewrites what other dialects of SQL say into SQLite's way of saying it."""

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables.scans import sources_of, visible_from
from treecall.runtime.tables.syntax import Node, as_sql, called, column, function

_LIST_FUNCTIONS = ("list_add", "list_append", "list_remove", "array_append", "array_remove")


def normalize(query: Node) -> None:
    """Rewrites other dialects' ways of saying a thing, so that the rest has one way to deal with."""
    name_outputs(query)
    for node in list(query.walk(bfs=False))[::-1]:
        if (plainer := _plainer(node)) is not None:
            node.replace(plainer)


def name_outputs(query: Node) -> None:
    """Names each of a result's columns as it was written, whatever it is rewritten to."""
    for one in [one for select in query.find_all(exp.Select) for one in select.expressions]:
        if not isinstance(one, exp.Alias) and not one.is_star:
            name = one.name if isinstance(one, exp.Column) else as_sql(one)
            one.replace(alias := exp.Alias(alias=exp.to_identifier(name, quoted=True)))
            alias.set("this", one)
            alias.meta["is_ours"] = True


def _plainer(node: Node) -> Node | None:
    match node:
        case exp.Column() if node.table and not node.is_star:
            return _as_json_path(node)
        case exp.JSONExtract() | exp.JSONExtractScalar():
            return _extraction(node)
        case exp.Array():
            return function("json_array", *node.expressions)
        case exp.Bracket() if len(node.expressions) == 1 and isinstance(node.expressions[0], exp.Literal):
            return function("json_extract", node.this, _path(node.expressions[0]))
        case exp.In() if node.args.get("field"):
            return exp.EQ(this=node.args["field"], expression=node.this)
        case exp.EQ() if isinstance(node.expression, exp.Any) and not node.expression.find(exp.Select):
            return exp.EQ(this=node.expression.this.unnest(), expression=node.this)
        case exp.ArrayContains():
            return exp.EQ(this=node.this, expression=node.expression)
        case exp.ArraySize():
            return function("json_array_length", node.this)
        case exp.Anonymous() if node.name.lower() == "now":
            return exp.CurrentTimestamp()
        case exp.Interval():
            raise InvalidCall("There is no INTERVAL. Write date('now', '-7 days'), as in SQLite.")
        case exp.Func() if called(node) in _LIST_FUNCTIONS:
            raise InvalidCall(f"{called(node)} goes only in SET, as in labels = {called(node)}(labels, 'x').")
    return None


def _extraction(node: Node) -> Node:
    """Has both JSON arrows give a value and not its JSON text, so that `data -> 'kind' = 'a'` can be true."""
    return function("json_extract", node.this, _path(node.expression), *node.expressions)


def _path(step: Node) -> Node:
    if not isinstance(step, exp.Literal) or step.name.startswith("$"):
        return step
    return exp.Literal.string(f'$."{step.name}"' if step.is_string else f"$[{step.name}]")


def _as_json_path(node: exp.Column) -> Node | None:
    """Reads `assignee.email` and `i.assignee.email` as paths, and `source.table.column` as a column."""
    parts = [part.name for part in node.parts]
    aliases = {one.alias_or_name.lower() for select in visible_from(node) for one in sources_of(select)}
    start = next(
        (at for at, part in enumerate(parts[:2]) if part.lower() in aliases and parts[at + 1 :]), None
    )
    holder = column(parts[0]) if start is None else column(parts[start + 1], parts[start])
    keys = parts[1:] if start is None else parts[start + 2 :]
    if not keys:
        return holder if start else None
    return function("json_extract", holder, exp.Literal.string("$" + "".join(f'."{key}"' for key in keys)))
