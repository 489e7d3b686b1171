"""Finds the scan and the column that a name in a query means. Each use of a table in a query is a scan."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from sqlglot import exp

from treecall.runtime.tables.cells import Row
from treecall.runtime.tables.syntax import ROW, Node, column
from treecall.tools.resources.columns import Column
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables

_ROW_NUMBER = Column(ROW, "integer")


@dataclass(eq=False)
class Scan:
    tables: Tables
    resource: Resource
    rows: list[Row] | None = None
    """The rows are None until they are read.

    They include every row that the query can use, and maybe more.
    """
    conditions: list[Node] = field(default_factory=list)
    """The rows have to meet these conditions to be of use, and have not been tested against them yet."""
    ambiguous: Mapping[str, str] = field(default_factory=dict)
    """This has the reason for each column of a file that must not be computed with."""
    arguments: dict[str, list[Any]] = field(default_factory=dict)
    """These are the values that the query gives to arguments of the list which are no columns."""
    assumed: Table | None = None
    """This replaces an empty table whose columns nobody knows, and has those that the query uses."""

    @property
    def table(self) -> Table:
        """Gives the scan's table as it is known now, which changes as replies show more columns."""
        return self.assumed or self.tables.of(self.resource)


@dataclass(frozen=True, slots=True)
class Found:
    """Holds what a name in a query means.

    Without a `column`, that is something which a subquery works out.
    """

    source: Node
    """This is the table or subquery in FROM that has the name."""
    name: str
    scan: Scan | None = None
    column: Column | None = None
    inner: exp.Column | None = None
    """This is the column that a subquery selects under this name, if it names one."""

    @property
    def is_direct(self) -> bool:
        return self.scan is not None and isinstance(self.source, exp.Table) and self.source.name[0] == "#"

    @property
    def node(self) -> exp.Column:
        return column(self.name, self.source.alias_or_name)


class NameResolver:
    """Resolves the names in a query whose tables are renamed to the keys of `scans`, with aliases."""

    def __init__(self, scans: Mapping[str, Scan]) -> None:
        self.scans = scans

    def scan_of(self, source: Node) -> Scan | None:
        return self.scans.get(source.name) if isinstance(source, exp.Table) else None

    def resolve(self, node: exp.Column) -> Found | None:
        """Finds what a name means. It gives None if no table has it or several do, and SQLite says which."""
        if node.db or isinstance(node.this, exp.Star) or _is_output_name(node):
            return None
        for select in visible_from(node):
            sources = [one for one in sources_of(select) if is_named(one, node.table)]
            found = [one for source in sources if (one := self._in(source, node.name))]
            exact = [one for one in found if one.name.lower() == node.name.lower()] or found
            if exact and (not exact[1:] or node.name.lower() in _shared(select)):
                return exact[0]
            if exact or (sources and node.table):
                return None
        return None

    def candidates(self, node: exp.Column) -> list[Scan]:
        """Gives the scans that a name could belong to."""
        sources = (one for select in visible_from(node) for one in sources_of(select))
        return [scan for one in sources if is_named(one, node.table) and (scan := self.scan_of(one))]

    def _in(self, source: Node, name: str, depth: int = 0) -> Found | None:
        if scan := self.scan_of(source):
            found = scan.table.column(name) or (_ROW_NUMBER if name.lower() in (ROW, "rowid") else None)
            return Found(source, found.name, scan, found) if found else None
        if isinstance(source, exp.Table) and isinstance(source.this, exp.Func):
            return Found(source, name) if name.lower() in ("value", "fullkey") else None
        definition = definition_of(source)
        if renamed := definition.alias_column_names:
            return Found(source, name) if name.lower() in map(str.lower, renamed) else None
        select = first_select(definition)
        for one in select.expressions if select and depth < len(self.scans) + 20 else ():
            if one.is_star:
                assert select is not None
                sources = (inner for inner in sources_of(select) if is_named(inner, one.text("table")))
                if inside := next(
                    filter(None, (self._in(inner, name, depth + 1) for inner in sources)), None
                ):
                    return replace(inside, source=source)
            elif one.alias_or_name.lower() == name.lower():
                inner = one.unalias()
                inside = self.resolve(inner) if isinstance(inner, exp.Column) else None
                if inside is None:
                    return Found(source, one.alias_or_name)
                return Found(source, one.alias_or_name, inside.scan, inside.column, inner)
        return None


def sources_of(select: Node) -> list[Node]:
    first = select.args.get("from_")
    return [one.this for one in (*([first] if first else ()), *(select.args.get("joins") or ()))]


def visible_from(node: Node) -> Iterator[exp.Select]:
    """Gives the SELECTs whose tables a name can refer to, the nearest first."""
    is_cut_off = False
    while node.parent:
        node = node.parent
        if isinstance(node, exp.Select):
            yield from [] if is_cut_off else [node]
            is_cut_off = False
        elif isinstance(node, exp.CTE) or (
            isinstance(node, exp.Subquery)
            and node.arg_key == "this"
            and isinstance(node.parent, exp.From | exp.Join)
        ):
            is_cut_off = True


def is_named(source: Node, alias: str) -> bool:
    return not alias or source.alias_or_name.lower() == alias.lower()


def definition_of(source: Node) -> Node:
    """Gives the part of a WITH that a table's name refers to, or else the source itself."""
    holder = source.parent if isinstance(source, exp.Table) and not source.db else None
    while holder:
        for one in holder.args["with_"].expressions if holder.args.get("with_") else ():
            is_inside = any(above is one for above in _ancestors(source))
            may_recurse = isinstance(one.this, exp.SetOperation)
            if one.alias.lower() == source.name.lower() and (may_recurse or not is_inside):
                found: Node = one
                return found
        holder = holder.parent
    return source


def aliases_in(query: Node) -> set[str]:
    """Gives, in lower case, the names that the query's author gave its columns with AS."""
    return {one.alias.lower() for one in query.find_all(exp.Alias) if not one.meta.get("is_ours")}


def first_select(node: Node) -> exp.Select | None:
    while isinstance(node, exp.Subquery | exp.CTE | exp.SetOperation):
        node = node.this
    return node if isinstance(node, exp.Select) else None


def _ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)


def _shared(select: exp.Select) -> set[str]:
    return {
        one.name.lower() for join in select.args.get("joins") or () for one in join.args.get("using") or ()
    }


def _is_output_name(node: exp.Column) -> bool:
    """Says whether a name in ORDER BY is that of a SELECT's output, which comes before a table's column."""
    if node.table or not isinstance(node.parent, exp.Ordered) or node.parent.parent is None:
        return False
    query = node.parent.parent.parent
    if isinstance(query, exp.Select):
        own = (one for one in query.expressions if not one.meta.get("is_ours"))
        return any(one.alias.lower() == node.name.lower() for one in own)
    return isinstance(query, exp.SetOperation)
