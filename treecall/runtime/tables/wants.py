"""Describes what a query wants of a table's rows, in the forms that can save requests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from sqlglot import exp

from treecall.runtime.tables.cells import Values
from treecall.runtime.tables.syntax import Node, column
from treecall.tools.resources.columns import Column
from treecall.tools.resources.table import ITSELF, Table

Binding = list[dict[str, Any]]
"""A binding lists alternatives. A wanted row has the values of at least one, in the columns that it names."""

_MOST_ALTERNATIVES = 50_000


@dataclass(frozen=True, slots=True)
class Want:
    """A want may be looser than its query, and never stricter. Every row is tested again afterwards."""

    conditions: Sequence[Node] = ()
    """In these conditions the columns have no table, and are spelt as the table spells them."""
    bindings: Sequence[Binding] = ()
    mentions: frozenset[str] = field(default_factory=frozenset)
    """These are the columns that the query uses."""
    limit: int | None = None
    """So many rows that meet the conditions are enough."""
    arguments: dict[str, list[Any]] = field(default_factory=dict)
    """These are the values for arguments of the list that are no columns. Only the API applies them."""

    def choices(self, columns: Sequence[str]) -> list[Values] | None:
        """Gives the combinations of values that these columns can have, or None if one of them is free."""
        found: Binding = [{}]
        free = set(columns)
        while free:
            offers = [(free.intersection(*one), one) for one in self.bindings]
            names, binding = max(
                offers, key=lambda offer: (len(offer[0]), -len(offer[1])), default=(set(), [])
            )
            if not names:
                return None
            parts = list(
                {repr(part): part for one in binding if (part := {n: one[n] for n in names})}.values()
            )
            if len(found) * len(parts) > _MOST_ALTERNATIVES:
                return None
            found, free = [known | part for known, part in product(found, parts)], free - names
        return [tuple(one[name] for name in columns) for one in found]

    def values(self, name: str) -> list[Any] | None:
        found = self.choices([name])
        return None if found is None else [value for (value,) in found]

    def renamed(self, names: dict[str, str], in_conditions: dict[str, str]) -> "Want":
        """Gives what follows for another table, which has some of the columns under other names."""
        usable = [
            one for one in self.conditions if columns_in(one) and columns_in(one) <= in_conditions.keys()
        ]
        conditions = [
            one.transform(
                lambda node: column(in_conditions[node.name]) if isinstance(node, exp.Column) else node
            )
            for one in usable
        ]
        bindings = [
            [{names[n]: v for n, v in one.items() if n in names} for one in old] for old in self.bindings
        ]
        bindings = [one for one in bindings if all(one)]
        mentions = frozenset(name for binding in bindings for one in binding for name in one)
        return Want(conditions, bindings, mentions.union(*map(columns_in, conditions)))

    def bound(self, *bindings: Binding) -> "Want":
        return replace(self, bindings=[*self.bindings, *bindings])


def one_of(columns: Sequence[str], choices: Iterable[Values]) -> Want:
    return Want(bindings=[[dict(zip(columns, values, strict=True)) for values in choices]])


def columns_in(condition: Node) -> set[str]:
    return {one.name for one in condition.find_all(exp.Column)}


def conjuncts(condition: Node | None) -> list[Node]:
    if condition is None:
        return []
    condition = condition.this if isinstance(condition, exp.Where | exp.Paren) else condition
    if isinstance(condition, exp.And):
        return [part for one in condition.flatten(unnest=False) for part in conjuncts(one)]
    return conjuncts(condition) if isinstance(condition, exp.Paren) else [condition]


def binding_of(condition: Node, table: Table) -> Binding | None:
    """Gives the values that a condition pins its columns to, if it does."""
    match condition:
        case exp.Paren():
            return binding_of(condition.this, table)
        case exp.Or():
            parts = [binding_of(one, table) for one in condition.flatten()]
            return None if None in parts else [one for part in parts for one in part or ()]
        case exp.And():
            known = [part for one in condition.flatten() if (part := binding_of(one, table)) is not None]
            if known and len(known[0]) * len(known[-1]) <= _MOST_ALTERNATIVES and len(known) < 8:
                return [{k: v for one in parts for k, v in one.items()} for parts in product(*known)]
        case exp.EQ(this=exp.Column() as own) if not isinstance(condition.expression, exp.Column):
            return _constants(table.column(own.name), [condition.expression])
        case exp.EQ(expression=exp.Column() as own):
            return _constants(table.column(own.name), [condition.this])
        case exp.In(this=exp.Column() as own) if condition.expressions:
            return _constants(table.column(own.name), condition.expressions)
    return None


def bind(own: Column, values: Iterable[Any]) -> Binding:
    """Binds a column to any of these values. A number given for a name column binds its key."""
    is_keyed = own.kind == "name" and own.key is not None
    return [
        {own.key if is_keyed and own.key and not isinstance(one, str) else own.name: one} for one in values
    ]


def _constants(own: Column | None, nodes: Sequence[Node]) -> Binding | None:
    if own is None or not all(
        one.is_number or one.is_string or isinstance(one, exp.Boolean) for one in nodes
    ):
        return None
    values = [one.to_py() for one in nodes]
    values = [one if isinstance(one, str | int) else float(one) for one in values]
    if own.type == "boolean":
        values = [str(one).lower() in ("true", "1") for one in values]
    return bind(own, values)


def for_parent(table: Table, parent: Table, want: Want) -> Want:
    """Gives what the parents of the wanted rows have to meet."""
    resource, address = table.resource, parent.address_columns
    theirs = dict(zip(reversed(resource.parent_slots), reversed(address), strict=False))
    names: dict[str, str] = {}
    shown_alike: dict[str, str] = {}
    for own in table.columns.values():
        named = own.reference.resource if own.reference else None
        same = parent.column(own.name)
        if own.names_ancestor and named is parent.resource:
            names[own.name] = ITSELF
        elif own.slot in theirs:
            names[own.name] = theirs[own.slot or 0]
        elif named and same and same.reference and same.reference.resource is named and same.kind == own.kind:
            names[own.name] = same.name
        # A column that shows a key where the parent shows a name is no use to the parent but in an equality.
        if own.name in names and not (own.kind == "name" and own.slot is not None):
            shown_alike[own.name] = names[own.name]
    return want.renamed(names, shown_alike)
