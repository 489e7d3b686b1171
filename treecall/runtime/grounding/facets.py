"""Reads some rows of a table as facets: the flat columns, with real values, that a model is shown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from treecall.runtime.grounding.phrases import LONGEST_KEY, Key, is_same_name, key_of, plain
from treecall.runtime.tables import cells
from treecall.runtime.tables.cells import Row
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.learned import Facts
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, singular, snake

Scalar = str | int | float | bool
Steps = tuple[str | int, ...]
Under = tuple[tuple[str, Scalar], ...]
"""These columns and values choose which rows are looked at. They are mostly a parent's name or key."""

_DEPTH, _MOST_PARTS = 4, 16
_MOST_CHARS_OF_A_NAME = 120
_FEW, _ENOUGH_TO_TELL = 8, 3
_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d|$)")
_LINK = re.compile(r"https?://|/api")
_RANDOM_ID = r"[A-Z]{2}[0-9a-f]{32}$|[a-z]{2,8}_(?=[A-Za-z]*\d)[0-9A-Za-z]{14,}$"
"""Many APIs put a few letters for a record's kind before a random text, as in `cus_Nf3rFeUfNV2Hib`."""
_OPAQUE = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f-]{22}|[0-9a-f]{24,}|" + _RANDOM_ID)


@dataclass(eq=False)
class Facet:
    """A facet is a column, or a part of one such as `data.source`, with what the rows have in it."""

    name: str
    column: Column
    path: Steps = ()
    """The path leads from the column to the part, and is empty for the column itself."""
    cells: list[tuple[Scalar, ...]] = field(default_factory=list)
    """Each row's cell has no value, one value, or the values of its list."""
    other_names: dict[str, Scalar] = field(default_factory=dict)
    """This maps each further name of a record in the facet to the value that the facet shows for it."""
    is_name: bool = False
    """People know the table's own records by this facet."""
    stands_in: bool = False
    """The table has no names, so this facet serves as one. Other tables' columns do not equal it."""
    is_key: bool = False
    holds_keys: bool = False
    """The rows have other records' keys, and only their own table has their names."""
    is_many: bool = False
    is_writable: bool = False
    via: "Facet | None" = None
    """This is set for a facet of the record that `via` names, which is in another table."""
    via_key: str = ""
    """This is the column of that other table which `via` equals."""

    def seen_from(self, via: "Facet", key: str) -> "Facet":
        return replace(
            self,
            name=f"{via.name}.{self.name}",
            is_name=False,
            is_key=False,
            is_writable=False,
            via=via,
            via_key=key,
        )

    def leads_to(self, inner: "Facet") -> bool:
        """Says whether a path leads from this facet to a field of the record that it names, with no join."""
        return (
            self.column.kind == "name"
            and (self.holds_keys or self.is_parent)
            and inner.column.kind == "value"
        )

    def repeats(self, other: "Facet") -> bool:
        """Says whether another facet has all that this one has, as `assignees` has the `assignee`."""
        if other is self or self.via or other.via or len(self.values) < _ENOUGH_TO_TELL or self.is_parent:
            return False
        is_item = other.is_list and not self.is_list and singular(snake(other.name)) == snake(self.name)
        pairs = zip(self.cells, other.cells, strict=True)
        if is_item:
            return all(set(own) <= set(theirs) for own, theirs in pairs)
        return self.is_text and not self.is_moment and self.cells == other.cells

    @property
    def identifies(self) -> bool:
        """Says whether the facet is the name or the key of the table's own records."""
        return self.is_name or self.is_key

    @property
    def is_text(self) -> bool:
        return not (self.is_number or self.is_flag)

    @property
    def is_part(self) -> bool:
        return bool(self.path) or self.via is not None

    @property
    def is_parent(self) -> bool:
        """Says whether the facet chooses which list the rows are in."""
        return not self.is_part and (self.column.slot is not None or self.column.names_ancestor)

    @property
    def target(self) -> Resource | None:
        """Gives the collection whose records the facet names, if there is one."""
        return self.column.reference.resource if self.column.reference and not self.path else None

    @property
    def is_list(self) -> bool:
        return self.is_many or (self.column.kind == "list" and not self.path)

    @cached_property
    def values(self) -> Counter[Scalar]:
        """Says how many rows have each value."""
        return Counter(value for cell in self.cells for value in cell if value != "")

    @cached_property
    def choices(self) -> list[Scalar]:
        """Gives all of the facet's values if it has few, as a state has, with the commonest first."""
        seen = [value for value, _ in self.values.most_common(_FEW + 1)]
        declared = self.column.choices if not self.path and self.column.kind == "value" else ()
        is_repeated = self.values.total() >= 2 * len(seen) and not self.identifies
        if not declared and (len(seen) > _FEW or not is_repeated or self.holds_keys or self.is_moment):
            return []
        return list(dict.fromkeys([*seen, *declared]))

    @cached_property
    def by_key(self) -> dict[Key, dict[str, Scalar]]:
        """Indexes the facet's short texts by their words, each with its value, the commonest first."""
        found: dict[Key, dict[str, Scalar]] = {}
        own = [*self.choices, *(value for value, _ in self.values.most_common())]
        for text, value in (*((one, one) for one in own), *self.other_names.items()):
            key = key_of(text) if isinstance(text, str) and len(text) <= _MOST_CHARS_OF_A_NAME else ()
            if 0 < len(key) <= LONGEST_KEY and not (self.holds_keys or self.is_moment or self.is_opaque):
                found.setdefault(key, {}).setdefault(str(text), value)
        return found

    def spelling_of(self, text: str) -> Scalar | None:
        """Gives the value that has a text's words. Of `report` and `Reports`, it is the nearer one."""
        if text in self.values:
            return text
        alike = self.by_key.get(key_of(text), {})
        best = min(
            alike,
            key=lambda one: (one != text, plain(one) != plain(text), not is_same_name(one, text)),
            default=None,
        )
        return None if best is None else alike[best]

    @property
    def is_state(self) -> bool:
        return folded(self.name) in conventions.ROW_STATES

    @cached_property
    def is_flag(self) -> bool:
        if self.values:
            return all(isinstance(one, bool) for one in self.values)
        return self.column.type == "boolean" and not self.path

    @cached_property
    def is_number(self) -> bool:
        if self.values and self.target is None:
            return all(type(one) in (int, float) for one in self.values)
        return self.column.type in ("integer", "number") and not self.path and self.column.kind != "name"

    @cached_property
    def is_moment(self) -> bool:
        return self._all_match(_MOMENT)

    @cached_property
    def is_opaque(self) -> bool:
        """Says whether the values are UUIDs or digests, which mean nothing to a person."""
        return self._all_match(_OPAQUE)

    @cached_property
    def is_link(self) -> bool:
        """Says whether the values are the API's own links. An address that people can set does not count."""
        return not self.is_writable and self._all_match(_LINK)

    def _all_match(self, pattern: re.Pattern[str]) -> bool:
        return bool(self.values) and all(isinstance(one, str) and pattern.match(one) for one in self.values)


@dataclass(eq=False)
class Sample:
    """A sample holds some rows of a table, as facets."""

    resource: Resource
    facets: dict[str, Facet]
    size: int = 0
    is_whole: bool = False
    """The sample has every row that there is with the values in `under`."""
    under: Under = ()
    search: str = ""
    """The API's own search found the rows for this text."""
    has_failed: bool = False
    was_read: bool = True
    facts: Facts | None = None
    """This is what was known of the table, if that is all there is to go by."""

    @classmethod
    def unread(cls, table: Table, *, has_failed: bool = False) -> "Sample":
        return cls(table.resource, facets_of(table, ()), has_failed=has_failed, was_read=False)

    @cached_property
    def name(self) -> Facet | None:
        """Gives the facet that says best which record a row is: its name, or else its key."""
        facets = self.facets.values()
        names = sorted(
            (one for one in facets if one.is_name), key=lambda one: (-len(one.values), not one.is_key)
        )
        return next(iter(names), None) or self.key

    @cached_property
    def key(self) -> Facet | None:
        return next((one for one in self.facets.values() if one.is_key), None)

    def key_of(self, facet: Facet, value: Scalar) -> Scalar | None:
        """Gives the key of the record that has this name, if just one has it."""
        if not (facet.is_name and self.key and facet.values[value] == 1):
            return None
        keys = next(key for key, cell in zip(self.key.cells, facet.cells, strict=True) if value in cell)
        return next(iter(keys), None)


def facets_of(table: Table, rows: Sequence[Row]) -> dict[str, Facet]:
    """Gives a table's facets by name. Without rows, they are what the API's document says."""
    found: dict[str, Facet] = {}
    for column in _worth_showing(table, rows):
        for facet in _of_column(table, column, rows):
            facet.is_writable = table.is_writable(column) and (not facet.path or column.kind != "name")
            found.setdefault(facet.name, facet)
    names = [found[name] for name in table.names if name in found and (found[name].values or not rows)]
    keys = [found[name] for name in table.key_columns[-1:] if name in found]
    for facet in keys:
        facet.is_key = True
    for facet in (*names, *(one for one in keys if not (one.is_number or one.is_opaque))):
        facet.is_name = True
    if not any(one.is_name for one in found.values()):
        for facet in [one for one in found.values() if _tells_apart(one)][:1]:
            facet.is_name = facet.stands_in = True
    return found


def _tells_apart(facet: Facet) -> bool:
    """Says whether every row has a short text of its own in this facet."""
    is_plain = facet.column.kind == "value" and not (facet.target or facet.is_many or facet.is_link)
    return (
        is_plain and len(facet.by_key) == len(facet.cells) > 1 and all(len(one) < 7 for one in facet.by_key)
    )


def _worth_showing(table: Table, rows: Sequence[Row]) -> Iterator[Column]:
    """Gives the columns that are worth showing.

    Of a name and the key beside it, one is enough: the key if it is a word, and otherwise the name.
    """
    columns = table.columns
    hidden = {name for name in columns if not _NAME.fullmatch(name)}
    for column in columns.values():
        key = columns.get(column.key or "")
        if column.kind == "name" and key and key is not column and key.name not in table.key_columns:
            hidden.add(column.name if column.is_derived and _is_wordy(key, column, rows) else key.name)
    for column in columns.values():
        if column.name not in hidden:
            named = next((one for one in columns.values() if one.key == column.name and one.reference), None)
            if named and column.reference is None and column.name not in table.key_columns:
                column = replace(column, reference=named.reference)
            yield column


def _is_wordy(key: Column, name: Column, rows: Sequence[Row]) -> bool:
    values = [one for one in cells.plain_values(rows[:20], key) if one is not None]
    if not values:
        target = name.reference.resource if name.reference else None
        return key.type == "text" and bool(target) and not (target and "id" in target.record)
    return all(isinstance(one, str) and not one.isdecimal() and not _OPAQUE.match(one) for one in values)


def _of_column(table: Table, column: Column, rows: Sequence[Row]) -> Iterator[Facet]:
    facet = Facet(column.name, column)
    held: list[Any] = []
    for row in rows:
        if column.kind in ("name", "list"):
            entries = cells.entries(table, row, column, lambda *_: None)
            facet.cells.append(tuple(one.shown for one in entries if isinstance(one.shown, Scalar)))
            for entry in entries:
                others = (*entry.names[1:], entry.address)
                facet.other_names |= dict.fromkeys(filter(None, others), entry.shown)
            facet.holds_keys |= bool(column.reference) and column.slot is None and _lack_names(entries)
            records = [one.held for one in entries if one.held]
            held.append(records if column.kind == "list" else next(iter(records), None))
        else:
            value = cells.plain(row, column)
            facet.cells.append((value,) if isinstance(value, Scalar) else ())
            held.append(value)
    is_data = any(isinstance(one, dict | list) and one for one in held) and not facet.values
    parts = list(_parts(column, held)) if is_data or column.kind == "name" else []
    # Where the rows have little in common, as with keys that are data, the whole says more than a part.
    if not (is_data and parts) or 2 * sum(map(bool, parts[0].cells)) < sum(map(bool, held)):
        yield facet
    shown = conventions.name_fields([str(one.path[-1]) for one in parts], column.name)[:1]
    yield from (one for one in parts if is_data or one.path not in (shown, ("id",)))


def _lack_names(entries: list[cells.CellEntry]) -> bool:
    return any(not one.names and not one.address for one in entries)


def _parts(column: Column, held: list[Any]) -> Iterator[Facet]:
    """Gives a facet for each of the commonest plain values inside a column, or inside its first item."""
    leaves = [dict(_leaves(value, ())) if isinstance(value, dict | list) else {} for value in held]
    counts = Counter(path for row in leaves for path, values in row.items() if values)
    for path, _ in counts.most_common(_MOST_PARTS):
        last = next((step for step in reversed(path) if isinstance(step, str)), None)
        if last and _NAME.fullmatch(last):
            values = [row.get(path, ()) for row in leaves]
            is_many = path[-1] == -1
            yield Facet(
                f"{column.name}.{last}", column, path[:-1] if is_many else path, values, is_many=is_many
            )


def _leaves(value: Any, path: Steps) -> Iterator[tuple[Steps, tuple[Scalar, ...]]]:
    """Gives the plain values inside a value, with their paths. The path of a list of them ends in -1."""
    if isinstance(value, Scalar):
        yield path, (value,)
    elif isinstance(value, list) and all(isinstance(one, Scalar) for one in value):
        yield (*path, -1), tuple(value)
    elif isinstance(value, list) and len(path) < _DEPTH:
        yield from _leaves(value[0], (*path, 0))
    elif isinstance(value, dict) and len(path) < _DEPTH:
        for key, inner in value.items():
            yield from _leaves(inner, (*path, key)) if _NAME.fullmatch(key) else ()
