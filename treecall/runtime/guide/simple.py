"""Reads the simple statement that a small model writes: one table, flat columns, conditions joined by AND."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, cast

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.grounding.facets import Facet, Scalar
from treecall.runtime.tables.syntax import Edit, Node, Statement, as_sql, parse
from treecall.runtime.tables.wants import conjuncts
from treecall.tools.resources.words import folded

Verb = Literal["select", "insert", "update", "delete", "call"]
Operator = Literal["=", "LIKE", ">", ">=", "<", "<=", "IS NULL"]
Value = Scalar | list[Scalar] | None

_OPERATORS: dict[type[Node], Operator] = {
    exp.EQ: "=",
    exp.NEQ: "=",
    exp.Like: "LIKE",
    exp.ILike: "LIKE",
    exp.GT: ">",
    exp.GTE: ">=",
    exp.LT: "<",
    exp.LTE: "<=",
}
_FUNCTIONS = (exp.Count, exp.Sum, exp.Avg, exp.Min, exp.Max)
_OPENING = re.compile(
    r"(?:SELECT .*? FROM|INSERT INTO|UPDATE|DELETE FROM|CALL (?P<action>\w+)\(.*\) ON) (?P<table>[\w.-]+)"
)
_FENCE = re.compile(r"\A`+(?:sql)?|`+\Z", re.IGNORECASE)
# A column may be called `index` or `order`, and a model does not quote it.
_BARE_NAME = re.compile(r"'(?:[^']|'')*'|\"[^\"]*\"|(?<![\w.])([A-Za-z_][\w.]*)(?![\w(])")


@dataclass(frozen=True, slots=True)
class Test:
    """A test compares a facet with a value or, by `=`, with any of several."""

    facet: Facet
    operator: Operator
    values: tuple[Scalar, ...] = ()
    is_negated: bool = False


@dataclass(frozen=True, slots=True)
class Term:
    facet: Facet | None
    """The facet is None for `*`."""
    function: str = ""
    is_distinct: bool = False


@dataclass(frozen=True, slots=True)
class Setting:
    name: str
    value: Value
    edit: Edit = "set"


@dataclass(slots=True)
class Simple:
    verb: Verb
    table: str
    conditions: list[list[Test]] = field(default_factory=list)
    """A row has to pass one test of each list."""
    terms: list[Term] = field(default_factory=list)
    is_distinct: bool = False
    group: Facet | None = None
    order: Term | None = None
    is_descending: bool = False
    limit: int | None = None
    action: str = ""
    settings: list[Setting] = field(default_factory=list)

    @property
    def tests(self) -> list[Test]:
        return [test for some in self.conditions for test in some]

    @property
    def equalities(self) -> list[Test]:
        """Gives the tests that hold a facet of every row to one value."""
        alone = (some[0] for some in self.conditions if not some[1:])
        return [one for one in alone if one.operator == "=" and not (one.values[1:] or one.is_negated)]

    @property
    def pinned(self) -> list[Facet]:
        """Gives the names and keys by which the statement chooses one of the table's own records."""
        return [one.facet for one in self.equalities if one.facet.identifies]

    @property
    def is_summary(self) -> bool:
        """Says whether the statement's rows are counts or sums, and not records."""
        return self.group is not None or any(one.function for one in self.terms)


def opening_in(text: str) -> tuple[Verb, str, str]:
    """Gives a statement's verb, table and action. Raises `InvalidCall`."""
    if not (found := _OPENING.match(re.sub("'[^']*'", "", text.strip()))):
        raise InvalidCall(f"`{text[:80]}` is no SELECT, INSERT, UPDATE, DELETE or CALL on one table.")
    return cast(Verb, found[0].split()[0].lower()), found["table"], found["action"] or ""


def read(text: str, table: str, facets: Mapping[str, Facet]) -> Simple:
    """Parses a simple statement.

    Raises `InvalidCall` for anything else, which a server that takes no grammar may let through.
    """
    by_name = {folded(name): facet for name, facet in facets.items()} | dict(facets)
    names = {*facets, table.rpartition(".")[2]}
    text = _FENCE.sub("", text.strip()).strip()
    text = _BARE_NAME.sub(lambda one: f'"{one[1]}"' if one[1] in names else one[0], text)
    bare = re.sub("'[^']*'", "", text).upper()
    if bare.startswith(("UPDATE", "DELETE", "CALL")) and not re.search(r"\bWHERE\b", bare):
        text = re.sub(r"(?= ORDER BY [^']*\Z)|;?\Z", " WHERE true", text, count=1)
    return _Reading(by_name).statement(parse(text), table)


class _Reading:
    def __init__(self, facets: Mapping[str, Facet]) -> None:
        self._facets = facets

    def statement(self, statement: Statement, table: str) -> Simple:
        query = statement.query
        is_plain = isinstance(query, exp.Select) and len(list(query.find_all(exp.Select))) == 1
        if statement.verb in ("describe", "show") or not is_plain or query.find(exp.Join, exp.Having):
            raise InvalidCall(f"Write one plain statement on {table}, with no join, subquery or HAVING.")
        named = {folded(one.name) for one in query.find_all(exp.Table)}
        if named - {folded(table.rpartition(".")[2])}:
            raise InvalidCall(f"The statement has to be on {table}.")
        simple = Simple(statement.verb, table, action=statement.action)
        if simple.verb == "insert":
            rows = [one.expressions for one in query.find_all(exp.Tuple)]
            if len(rows) != 1:
                raise InvalidCall("Write one row of VALUES.")
            values = rows[0]
        else:
            values = query.expressions[1:]
            simple.conditions = self._conditions(query.args.get("where"))
            self._read_order(query, simple)
        if simple.verb == "select":
            simple.terms = [self._term(one.unalias()) for one in query.expressions]
            simple.is_distinct = bool(query.args.get("distinct"))
        pairs = zip(statement.assignments, values, strict=False)
        simple.settings = [
            Setting(".".join((one.column, *one.path)), _value(it), one.edit) for one, it in pairs
        ]
        return simple

    def _read_order(self, query: Node, simple: Simple) -> None:
        aliases = {one.alias: one.this for one in query.expressions if isinstance(one, exp.Alias)}
        group = query.args.get("group")
        if query.args.get("offset") or (group and len(group.expressions) != 1):
            raise InvalidCall("Write no OFFSET, and group by one column at most.")
        if group:
            simple.group = self._facet(group.expressions[0])
        if order := query.args.get("order"):
            first = order.expressions[0]
            simple.order = self._term(aliases.get(first.this.name, first.this))
            simple.is_descending = bool(first.args.get("desc"))
        if limit := query.args.get("limit"):
            count = _value(limit.expression)
            simple.limit = count if isinstance(count, int) and count > 0 else None

    def _conditions(self, where: Node | None) -> list[list[Test]]:
        """Reads a WHERE clause as lists of tests.

        Someone who writes `a AND b OR c` seldom means what SQL takes it for, so it is read as `a AND (b OR
        c)`.
        """
        found: list[list[Test]] = []
        for part in (one for one in conjuncts(where) if one != exp.true()):
            if isinstance(part, exp.Between):
                facet, low, high = self._facet(part.this), part.args["low"], part.args["high"]
                found += [[Test(facet, ">=", _scalars([low]))], [Test(facet, "<=", _scalars([high]))]]
            elif isinstance(part, exp.Or):
                left, right = self._conditions(part.this), self._conditions(part.expression)
                if not (left and right):
                    raise InvalidCall(f"`{as_sql(part)}` is no condition on a column.")
                found += [*left[:-1], left[-1] + right[0], *right[1:]]
            else:
                found.append([self._test(part)])
        return found

    def _test(self, node: Node, *, is_negated: bool = False) -> Test:
        if isinstance(node, exp.Not):
            return self._test(node.this.unnest(), is_negated=not is_negated)
        if isinstance(node, exp.Column):
            return Test(self._facet(node), "=", (not is_negated,))
        is_negated ^= isinstance(node, exp.NEQ) or bool(node.args.get("negate"))
        if isinstance(node, exp.In):
            return Test(self._facet(node.this), "=", _scalars(node.expressions), is_negated)
        if isinstance(node, exp.Is | exp.EQ | exp.NEQ) and isinstance(node.expression, exp.Null):
            return Test(self._facet(node.this), "IS NULL", (), is_negated)
        if (operator := "=" if isinstance(node, exp.Is) else _OPERATORS.get(type(node))) is None:
            raise InvalidCall(f"`{as_sql(node)}` is no plain comparison of a column with a value.")
        return Test(self._facet(node.this), operator, _scalars([node.expression]), is_negated)

    def _term(self, node: Node) -> Term:
        if not isinstance(node, _FUNCTIONS):
            return Term(None if node.is_star else self._facet(node))
        is_distinct = isinstance(inner := node.this, exp.Distinct)
        inner = inner.expressions[0] if is_distinct else inner
        return Term(
            None if inner is None or inner.is_star else self._facet(inner), node.sql_name(), is_distinct
        )

    def _facet(self, node: Node) -> Facet:
        node = node.this if isinstance(node, exp.Date | exp.Lower) else node
        name = ".".join(part.name for part in node.parts) if isinstance(node, exp.Column) else as_sql(node)
        if facet := self._facets.get(name) or self._facets.get(folded(name)):
            return facet
        raise InvalidCall(f"There is no column `{name}`.")


def _value(node: Node) -> Value:
    if isinstance(node, exp.Array):
        return list(_scalars(node.expressions))
    if isinstance(node, exp.Null):
        return None
    if not (node.is_string or node.is_number or isinstance(node, exp.Boolean)):
        raise InvalidCall(f"`{as_sql(node)}` is no plain value.")
    value = node.to_py()
    return value if isinstance(value, str | int) else float(value)


def _scalars(nodes: list[Node]) -> tuple[Scalar, ...]:
    def each() -> Iterator[Scalar]:
        for value in map(_value, nodes):
            yield from value if isinstance(value, list) else [] if value is None else [value]

    if not (found := tuple(each())):
        raise InvalidCall("A comparison needs a value.")
    return found
