"""Chooses how the rows of a table are best come by, given what is wanted of them. It makes no request."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.tables.cells import Values
from treecall.runtime.tables.filters import Filter, filters_of
from treecall.runtime.tables.wants import Want
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.table import ITSELF, Table

_MOST_FILTER_VALUES = 8


@dataclass(frozen=True, slots=True)
class KeyRoute:
    keys: list[Values]
    """These are whole addresses or, where the scope is still to be found, just their keys."""
    is_addressed: bool
    is_guess: bool = False
    """The values may be names, which only the list can find."""


def by_key(table: Table, want: Want) -> KeyRoute | None:
    """Gives the records to fetch one by one, if the wanted rows are known by their keys."""
    resource, shared = table.resource, table.resource.shared_scope
    if (
        not resource.get
        or not resource.key_arguments
        or len(table.key_columns) != len(resource.key_arguments)
    ):
        return None
    if want.arguments:
        return None
    if resource.listing and shared < len(resource.scope):
        # The record's own path does not say which list it is in.
        unknown = (table.columns[name] for name in _about_scope(table)[shared:] if name in want.mentions)
        holders = (table.columns.get(own.key or "", own) for own in unknown)
        if not resource.owns_records or any(own.field is None for own in holders):
            return None
    elif resource.listing and not resource.owns_records:
        return None
    want = _spelt_out(table, want)
    key = [_spelling(table, name, want) for name in table.key_columns]
    scope = table.scope_columns[:shared]
    if (addresses := want.choices([*scope, *key])) is not None and not _may_be_names(table, scope, addresses):
        return KeyRoute(addresses, is_addressed=True)
    if (keys := want.choices(key)) is not None:
        return KeyRoute(keys, is_addressed=not shared)
    names = want.values(ITSELF)
    if names and all(_may_be_key(table, name) for name in names):
        keys = [tuple(str(name).split("/")) if key[1:] else (name,) for name in names]
        return KeyRoute(keys, is_addressed=not shared, is_guess=True)
    return None


def given_scopes(table: Table, want: Want) -> list[Values] | None:
    """Gives the scopes that the query spells out, which takes no request to the parent."""
    bound = _spelt_out(table, want).bound(*_choices(table, want))
    scopes = bound.choices(table.scope_columns)
    return None if scopes is None or _may_be_names(table, table.scope_columns, scopes) else scopes


def with_rest_of_scope(table: Table, want: Want, addresses: list[Values]) -> list[Values]:
    """Gives the scopes under these parents. Raises `InvalidCall` if the query leaves a part of them open."""
    slots = table.resource.parent_slots
    rest = [at for at in range(len(table.scope_columns)) if at not in slots]
    bound = want.bound(*_choices(table, want))
    if (others := bound.choices([table.scope_columns[at] for at in rest])) is None:
        free = [name for at in rest if bound.values(name := table.scope_columns[at]) is None]
        raise InvalidCall(
            f"Reading {table.name} needs {' and '.join(f'{name} = ...' for name in free)} in WHERE."
        )
    scopes = []
    for address, values in product(dict.fromkeys(addresses), others):
        by_slot = dict(zip(reversed(slots), reversed(address), strict=False)) | dict(
            zip(rest, values, strict=True)
        )
        scopes.append(tuple(by_slot.get(at) for at in range(len(table.scope_columns))))
    return list(dict.fromkeys(scope for scope in scopes if None not in scope))


def sendable(table: Table, want: Want) -> dict[Filter, list[Any]]:
    """Gives the filters that the wanted values can be sent to. Only one of them may have several values."""
    found: dict[Filter, list[Any]] = {}
    for one in filters_of(table):
        values = want.values(one.column.name)
        if not values or not all(map(one.takes, values)) or one.column in (other.column for other in found):
            continue
        most = 1 if any(others[1:] for others in found.values()) else _MOST_FILTER_VALUES
        if len(values) <= most or one.column.name == table.facts.needed_filter:
            found[one] = values
    return found


def filters_by_name(table: Table, want: Want) -> dict[Filter, Column]:
    """Gives the filters that take another record's key, where the query has its name or the list needs it."""
    found = {}
    for one in filters_of(table):
        names = (own for own in table.columns.values() if own.kind == "name" and own.key == one.column.name)
        own = next(names, None) if one.column.reference and want.values(one.column.name) is None else None
        if own and (want.values(own.name) or one.column.name == table.facts.needed_filter):
            found[one] = own
    return found


def narrowing(table: Table) -> str:
    """Says which condition would make reading a table cheaper."""
    resource = table.resource
    parents = [one.name for one in table.columns.values() if one.names_ancestor] or table.scope_columns
    filters = [one.column.name for one in filters_of(table)]
    columns = dict.fromkeys([*parents, *filters[:5], *(table.key_columns if resource.get else ())])
    if not columns:
        return "Add a LIMIT"
    return (
        f"Narrow it with a condition such as {next(iter(columns))} = ... (it can use: {', '.join(columns)})"
    )


def _about_scope(table: Table) -> list[str]:
    """Gives the scope's columns, and then the names of the parents that they hold."""
    named = (one.name for one in table.columns.values() if one.names_ancestor)
    return [*table.scope_columns, *named]


def _spelt_out(table: Table, want: Want) -> Want:
    """Reads `repo = 'acme/billing'` as the parts of the parent's key, which saves asking for the parent."""
    bindings = list(want.bindings)
    for own in (one for one in table.columns.values() if one.names_ancestor and one.slot is not None):
        assert own.reference is not None
        parts = own.reference.columns[-len(own.reference.resource.key_arguments) :]
        for at, binding in enumerate(bindings):
            split = [str(one.get(own.name, "")).split("/") for one in binding]
            if parts[1:] and all(len(values) == len(parts) for values in split):
                pairs = zip(binding, split, strict=True)
                bindings[at] = [one | dict(zip(parts, values, strict=True)) for one, values in pairs]
    return replace(want, bindings=bindings)


def _spelling(table: Table, name: str, want: Want) -> str:
    """Gives the name by which a query has a key's part. One such as `owner.login` may be given as `owner`."""
    path = table.columns[name].field or ()
    holder = table.column(path[0]) if path[1:] else None
    return holder.name if holder and holder.kind == "name" and want.values(name) is None else name


def _may_be_names(table: Table, columns: tuple[str, ...], choices: list[Values]) -> bool:
    named = [at for at, name in enumerate(columns) if table.columns[name].kind == "name"]
    texts = [
        (table.columns[columns[at]], one[at]) for one in choices for at in named if isinstance(one[at], str)
    ]
    return any(own.type == "integer" or "/" in text or " " in text for own, text in texts)


def _may_be_key(table: Table, name: Any) -> bool:
    if not isinstance(name, str) or len(table.key) > 1:
        return not isinstance(name, str) or name.count("/") == len(table.key) - 1
    own = table.columns[table.key_columns[0]]
    is_wordy = own.name in (*table.names, *table.facts.words) or not conventions.is_id(own.name)
    return own.type in ("text", "any") and (is_wordy or " " not in name)


def _choices(table: Table, want: Want) -> list[list[dict[str, Any]]]:
    """Binds each required argument that has few values, and that the query leaves open, to each in turn."""
    columns = (table.columns[name] for name in table.scope_columns)
    free = (own for own in columns if own.choices and want.values(own.name) is None)
    return [[{own.name: choice} for choice in own.choices] for own in free]
