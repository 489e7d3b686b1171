"""Works out, from a query's text, what it wants of each of its tables, and in which order to read them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables import routes
from treecall.runtime.tables.normalizing import name_outputs, normalize
from treecall.runtime.tables.rewriting import compared
from treecall.runtime.tables.scans import Found, NameResolver, Scan, aliases_in, definition_of, sources_of
from treecall.runtime.tables.syntax import ROW, Node, column
from treecall.runtime.tables.wants import Want, binding_of, conjuncts
from treecall.tools.resources import conventions
from treecall.tools.resources.descriptions import other_arguments
from treecall.tools.resources.words import folded

_TABLE_FUNCTIONS = ("json_each", "json_tree")
_UNSTEADY = ("random", "randomblob", "rand")
_MOST_SCANS = 64


@dataclass(frozen=True, slots=True)
class ScanLink:
    """A link limits a scan's columns to the values that another scan's, or a subquery's, columns have."""

    columns: tuple[str, ...]
    values: exp.Query
    needs: tuple[Scan, ...]
    """These scans have to be read for those values."""


@dataclass(eq=False)
class ScanStep:
    name: str
    scan: Scan
    want: Want = field(default_factory=Want)
    links: list[ScanLink] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """These names can only be the scan's columns, and it is not known to have them."""


class Plan:
    def __init__(self, query: exp.Query, scan_of: Callable[[exp.Table], Scan]) -> None:
        """Renames the query's tables to the keys of `scans`. Raises `InvalidCall` if it cannot be planned."""
        self.query = query
        self.scans: dict[str, Scan] = {}
        self._sources: dict[str, exp.Table] = {}
        name_outputs(query)
        for node in [one for one in query.find_all(exp.Table) if definition_of(one) is one]:
            self._take(node, scan_of)
        self._names = NameResolver(self.scans)
        normalize(query)
        for join in query.find_all(exp.Join):
            if join.method.upper() == "NATURAL":
                raise InvalidCall("There is no NATURAL JOIN, since most tables have an `id`. Join with ON.")
        for name, scan in self.scans.items():
            if scan.rows is not None:  # A file's rows are there from the start.
                scan.conditions = self._conditions(self._sources[name])[0]

    def next_step(self) -> ScanStep | None:
        """Gives the cheapest of the scans that are still to be read, given those that have been."""
        steps = [self._step(name) for name, scan in self.scans.items() if scan.rows is None]
        return min(steps, key=_cost, default=None)

    def take_arguments(self) -> list[str]:
        """Takes out each `name = value` about an argument of a list that is no column. Gives the names."""
        for name, source in self._sources.items():
            scan = self.scans[name]
            known = (
                {folded(one.name): one for one in other_arguments(scan.table)} if scan.table.fields else {}
            )
            for condition, is_safe in list(_restrictions(source)) if known else ():
                match condition:
                    case exp.EQ(this=exp.Column() as node, expression=exp.Literal() | exp.Boolean() as value):
                        is_its = not self._names.resolve(node) and self._is_only_candidate(scan, node)
                        if is_safe and is_its and (argument := known.get(folded(node.name))):
                            given = value.name if isinstance(value, exp.Literal) else value.this
                            scan.arguments[argument.place[0]] = [given]
                            condition.replace(exp.true())
        return [name for scan in self.scans.values() for name in scan.arguments]

    def unknown_to(self, scan: Scan) -> list[str]:
        """Gives the names that nothing in the query has, and that could be the scan's."""
        aliases = aliases_in(self.query)
        nodes = (
            one for one in self.query.find_all(exp.Column) if not one.is_star and not self._names.resolve(one)
        )
        return [
            one.name
            for one in nodes
            if scan in self._names.candidates(one) and one.name.lower() not in aliases
        ]

    def _take(self, node: exp.Table, scan_of: Callable[[exp.Table], Scan]) -> None:
        if isinstance(node.this, exp.Func):
            called = node.this.name.lower() if isinstance(node.this, exp.Anonymous) else node.this.sql_name()
            if called not in _TABLE_FUNCTIONS:
                raise InvalidCall(f"There is no table function `{called}`, only json_each and json_tree.")
            if not node.alias:
                node.set("alias", exp.TableAlias(this=exp.to_identifier(called)))
            return
        if len(self.scans) == _MOST_SCANS:
            raise InvalidCall(f"A statement can use {_MOST_SCANS} tables.")
        name = f"#{len(self.scans)}"
        self.scans[name], self._sources[name] = scan_of(node), node
        node.set("alias", exp.TableAlias(this=exp.to_identifier(node.alias_or_name)))
        node.set("this", exp.to_identifier(name, quoted=True))
        node.set("db", None)
        node.set("catalog", None)

    def _step(self, name: str) -> ScanStep:
        step, source = ScanStep(name, self.scans[name]), self._sources[name]
        mentions = set()
        aliases = aliases_in(self.query)
        for node in (one for one in self.query.find_all(exp.Column) if not one.is_star):
            if (found := self._names.resolve(node)) and found.scan is step.scan and found.column:
                mentions.add(found.column.name)
            elif not found and self._is_only_candidate(step.scan, node) and node.name.lower() not in aliases:
                step.unknown.append(node.name)
        conditions, is_everything = self._conditions(source)
        bindings = [one for c in conditions if (one := binding_of(c, step.scan.table)) is not None]
        limit = self._limit(source) if is_everything else None
        step.want = Want(
            conditions, bindings, frozenset({*mentions, *step.unknown} - {ROW}), limit, step.scan.arguments
        )
        step.links = list(self._links(source))
        return step

    def _is_only_candidate(self, scan: Scan, node: exp.Column) -> bool:
        select = node.parent_select
        is_alone = node.table or (select and len(sources_of(select)) == 1)
        return bool(is_alone) and self._names.candidates(node) == [scan] and not scan.table.column(node.name)

    def _conditions(self, source: exp.Table) -> tuple[list[Node], bool]:
        """Gives the conditions on the source alone, and says whether the query has no others."""
        scan, found, is_everything = self.scans[source.name], [], True
        for condition, is_safe in _restrictions(source):
            own = self._own(condition, source)
            if own is not None and (is_safe or binding_of(own, scan.table) is not None):
                found.append(own)
            else:
                is_everything = False
        return found, is_everything

    def _own(self, condition: Node, source: exp.Table) -> Node | None:
        """Gives the condition with bare columns, if it is about this source and no other."""
        is_unsteady = any(one.name.lower() in _UNSTEADY for one in condition.find_all(exp.Anonymous))
        if is_unsteady or condition.find(exp.Query, exp.Rand):
            return None
        names = []
        for node in condition.find_all(exp.Column):
            found = self._names.resolve(node)
            if not (
                found.source is source if found else self._is_only_candidate(self.scans[source.name], node)
            ):
                return None
            names.append(found.name if found else node.name)
        own = exp.Paren(this=condition.copy())
        for node, name in zip(list(own.find_all(exp.Column)), names, strict=True):
            node.replace(column(name))
        return own

    def _links(self, source: exp.Table) -> Iterator[ScanLink]:
        joined: dict[str, list[tuple[str, str]]] = {}
        for own, other in self._equalities(source):
            if isinstance(other, exp.Query):
                if link := self._to_subquery(own, other):
                    yield link
            elif own.column and other.column and other.is_direct and other.source is not source:
                pair = _bound_column(own, other), _bound_column(other, own)
                if "list" not in (own.column.kind, other.column.kind) and _shows_what_it_equals(other, own):
                    joined.setdefault(other.source.name, []).append(pair)
        for name, pairs in joined.items():
            values = exp.Select(expressions=[column(theirs) for _, theirs in pairs], distinct=exp.Distinct())
            values = values.from_(exp.table_(name, quoted=True))
            yield ScanLink(tuple(own for own, _ in pairs), values, (self.scans[name],))

    def _equalities(self, source: exp.Table) -> Iterator[tuple[Found, Found | exp.Query]]:
        for condition, _ in _restrictions(source):
            pairs: list[tuple[Node, Node | None]] = []
            if isinstance(condition, exp.EQ):
                pairs = [(condition.this, condition.expression), (condition.expression, condition.this)]
            elif isinstance(condition, exp.In):
                pairs = [(condition.this, condition.args.get("query"))]
            for left, right in pairs:
                own = self._names.resolve(left) if isinstance(left, exp.Column) else None
                other = self._names.resolve(right) if isinstance(right, exp.Column) else right
                if own and own.source is source and isinstance(other, Found | exp.Query):
                    yield own, other

    def _to_subquery(self, own: Found, subquery: exp.Query) -> ScanLink | None:
        """Links a column to a subquery that can be asked beforehand, which is one that ignores the row."""
        inside = {id(one) for one in subquery.walk()}
        for node in subquery.find_all(exp.Column):
            found = self._names.resolve(node)
            if (found and id(found.source) not in inside) or (not found and node.table):
                return None
        tables = list(subquery.find_all(exp.Table))
        if any(id(definition_of(one)) not in inside for one in tables) or subquery.find(exp.Rand):
            return None
        query = subquery.unnest()
        selected = query.selects[0].unalias() if isinstance(query, exp.Select) and query.selects else None
        other = self._names.resolve(selected) if isinstance(selected, exp.Column) else None
        if (
            not own.column
            or own.column.kind == "list"
            or (other and other.column and other.column.kind in ("name", "list"))
        ):
            return None
        needs = tuple(self.scans[one.name] for one in tables if one.name in self.scans)
        return ScanLink((_bound_column(own, other),), query, needs) if isinstance(query, exp.Query) else None

    def _limit(self, source: exp.Table) -> int | None:
        select = source.parent_select
        if select is None or len(sources_of(select)) > 1 or select.args.get("limit") is None:
            return None
        takes_all = any(select.args.get(one) for one in ("order", "group", "distinct", "having"))
        if takes_all or any(
            one.find(exp.AggFunc, exp.Window, exp.Anonymous) and _may_gather(one)
            for one in select.expressions
        ):
            return None
        numbers = [one.expression for one in (select.args["limit"], select.args.get("offset")) if one]
        return (
            sum(int(one.name) for one in numbers)
            if all(isinstance(n, exp.Literal) and n.is_int for n in numbers)
            else None
        )


def _may_gather(output: Node) -> bool:
    """Says whether an output may be an aggregate. A function unknown to the parser may be, as `total` is."""
    unknown = (one.name.lower() for one in output.find_all(exp.Anonymous))
    return bool(output.find(exp.AggFunc, exp.Window)) or any(
        name == "total" or "group" in name for name in unknown
    )


def _shows_what_it_equals(named: Found, own: Found) -> bool:
    """Says whether a name column can bind `own`.

    It equals all of its record's names but shows one, so it binds only that one's column.
    """
    if compared(named, own) != "#set":
        return True
    assert named.scan and named.column and own.scan and own.column
    theirs, reference = own.scan.table, named.column.reference
    if reference is None or reference.resource is not theirs.resource:
        return False
    if named.column.slot is not None:
        return own.column.name in theirs.key_columns[-1:]
    inner = named.scan.table.inner_fields(named.column)
    return (
        own.column.name in (conventions.name_fields(inner, named.column.name) if inner else theirs.names)[:1]
    )


def _bound_column(own: Found, other: Found | None) -> str:
    """Gives the column that an equality binds, which is the key's if the equality is about a name's key."""
    assert own.column is not None
    is_keyed = compared(own, other) == "#key" and own.column.slot is None
    has_key = is_keyed and own.scan is not None and own.column.key in own.scan.table.columns
    return own.column.key if has_key and own.column.key else own.column.name


def _restrictions(source: exp.Table) -> Iterator[tuple[Node, bool]]:
    """Gives the conditions that bear on the source's rows, each with whether it can rule them out.

    Where an outer join may put NULLs in a row's place, only a condition that NULLs fail can.
    """
    select = source.parent_select
    if select is None or not any(one is source for one in sources_of(select)):
        return
    joins = select.args.get("joins") or []
    sides = {join.side.upper() for join in joins}
    is_optional = isinstance(source.parent, exp.Join) and source.parent.side.upper() == "LEFT"
    is_loose = bool(sides & {"RIGHT", "FULL"})
    for condition in conjuncts(select.args.get("where")):
        yield condition, not is_optional and not is_loose
    for join in () if is_loose else joins:
        if not join.side or join is source.parent:
            for condition in conjuncts(join.args.get("on")):
                yield condition, join is source.parent or not is_optional


def with_links(step: ScanStep, values: Callable[[ScanLink], list[dict[str, object]]]) -> Want:
    """Gives the step's want, with the values of those links whose scans have been read."""
    ready = [link for link in step.links if all(scan.rows is not None for scan in link.needs)]
    mentions = step.want.mentions.union(*(link.columns for link in ready))
    return replace(step.want.bound(*map(values, ready)), mentions=mentions)


def _cost(step: ScanStep) -> tuple[int, bool, bool]:
    """Ranks a step: by key is cheapest, then one list, then a list for each parent.

    Waiting ones come later.
    """
    table, want = step.scan.table, with_links(step, lambda link: [dict.fromkeys(link.columns, 0)])
    route = routes.by_key(table, want)
    is_one_list = routes.given_scopes(table, want) is not None and table.resource.listing is not None
    waits = any(scan.rows is None for link in step.links for scan in link.needs)
    is_narrow = bool(want.conditions or want.bindings)
    rank = 0 if route and route.is_addressed else 1 if is_one_list and is_narrow else 2 if is_narrow else 3
    return rank, not is_one_list, waits
