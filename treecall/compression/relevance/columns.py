"""A list of records, turned on its side."""

import heapq
import math
from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, pairwise
from typing import cast

from treecall.compression.formats.json_values import Path, Value, dump_start
from treecall.compression.relevance.value_kinds import MEASURES, Kind, kind_of, measure_all

_MOST_COLUMNS = 1500
_MOST_LEVELS = 8
_SAMPLE = 16
_BATCH = 10_000


@dataclass(frozen=True, eq=False)
class Column:
    path: Path
    rows: Sequence[int]
    values: Sequence[Value]
    nested: bool
    """It lies within a list, so that a row may have many of its values."""

    @cached_property
    def filled(self) -> Sequence[Value]:
        return [value for value in self.values if value or value is False]

    @cached_property
    def sample(self) -> Sequence[Value]:
        return self.filled[:: math.ceil(len(self.filled) / _SAMPLE)] if self.filled else [None]

    @cached_property
    def kind(self) -> Kind:
        kinds = [kind_of(value) for value in self.sample]
        return max(kinds, key=kinds.count)

    @cached_property
    def variety(self) -> float:
        """The share of its values that differ, from 0 to 1."""
        return len({dump_start(value, 100) for value in self.sample if value}) / len(self.sample)

    @cached_property
    def constant(self) -> bool:
        first = self.values[0]
        return all(value == first for value in self.values)

    def size_at(self, row: int) -> float | None:
        at = bisect_left(self.rows, row)
        return MEASURES[self.kind](self.values[at]) if row in self.rows[at : at + 1] else None

    def ends(self, most: int) -> tuple[list[int], list[int]]:
        """The rows with the lowest values and those with the highest, for a kind that has an order."""
        sizes = measure_all(self.values, self.kind)
        known = [size for size in sizes if size is not None]

        def rows_with(chosen: Sequence[float]) -> list[int]:
            places: list[int] = []
            for before, size in pairwise([math.nan, *chosen]):
                places.append(sizes.index(size, places[-1] + 1 if size == before else 0))
            return [self.rows[at] for at in places]

        return rows_with(heapq.nsmallest(most, known)), rows_with(heapq.nlargest(most, known))

    def tally(self, most: int) -> Counter[Value] | None:
        """None if there are more than `most` different values, or any that is a list or an object."""
        tally: Counter[Value] = Counter()
        for first in range(0, len(self.values), _BATCH):
            try:
                tally.update(self.values[first : first + _BATCH])
            except TypeError:
                return None
            if len(tally) > most:
                return None
        return tally


def columns_of(items: Sequence[Value]) -> list[Column]:
    """Shallowest first. An item that is not an object is in the column with the empty path."""
    columns: list[Column] = []
    waiting = deque([(Column((), range(len(items)), items, nested=False), 0)])
    while waiting and len(columns) < _MOST_COLUMNS:
        column, level = waiting.popleft()
        types = {type(value) for value in column.values}
        if dict not in types or level == _MOST_LEVELS:
            columns.append(column)
        else:
            fields = (_uniform_fields(column) if types == {dict} else None) or _fields(column)
            waiting.extend((field, level + 1) for field in fields)
            if types - {dict, type(None)}:
                columns.append(_others(column))
        if list in types and level < _MOST_LEVELS and (members := _members(column)).values:
            waiting.append((members, level + 1))
    return columns


def _uniform_fields(column: Column) -> list[Column] | None:
    """The usual case, several times faster. None unless all the records have the same keys."""
    records = cast("Sequence[dict[str, Value]]", column.values)
    if len({len(record) for record in records}) > 1:
        return None
    try:
        return [
            Column((*column.path, key), column.rows, [record[key] for record in records], column.nested)
            for key in islice(records[0], _MOST_COLUMNS)
        ]
    except KeyError:
        return None


def _fields(column: Column) -> list[Column]:
    fields: dict[str, tuple[list[int], list[Value]]] = {}
    for row, record in zip(column.rows, column.values, strict=True):
        if isinstance(record, dict):
            for key, value in record.items():
                if field := fields.get(key):
                    field[0].append(row)
                    field[1].append(value)
                elif len(fields) < _MOST_COLUMNS:
                    fields[key] = [row], [value]
    return [Column((*column.path, key), *field, column.nested) for key, field in fields.items()]


def _others(column: Column) -> Column:
    places = [at for at, value in enumerate(column.values) if not isinstance(value, dict)]
    rows, values = [column.rows[at] for at in places], [column.values[at] for at in places]
    return Column(column.path, rows, values, column.nested)


def _members(column: Column) -> Column:
    rows: list[int] = []
    values: list[Value] = []
    for row, members in zip(column.rows, column.values, strict=True):
        if isinstance(members, list):
            rows += [row] * len(members)
            values += members
    return Column(column.path, rows, values, nested=True)
