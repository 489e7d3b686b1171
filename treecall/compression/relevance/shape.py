"""A reply turned on its side. The records at one place in it make one `Shape`, and are judged together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice
from typing import Any

from treecall.compression.formats.json_values import Path, Value
from treecall.compression.formats.tables import as_items
from treecall.compression.relevance.value_kinds import Kind, kind_of, measure_all

ABSENT = "…none"
MOST_COLUMNS = 3000
_MOST_CELLS = 20_000_000
_MOST_LEVELS = 16
_LOOKED_AT, _SAMPLE = 64, 8
_FEW_ROWS = 3
_NO_RECORD: dict[str, Value] = {}


class Column:
    """One field of every record. Through objects it has a longer path; in lists it has an `inner` shape."""

    __slots__ = (
        "asked",
        "cost",
        "depth",
        "filled",
        "hits",
        "inner",
        "kind",
        "path",
        "starts",
        "values",
        "variety",
    )

    def __init__(self, path: Path, values: list[Any]) -> None:
        self.path, self.values = path, values
        some = values[:: len(values) // _LOOKED_AT + 1]
        filled = _filled(some)
        self.filled = len(filled) / len(some)
        filled = filled or _filled(values)
        sample = filled[:: len(filled) // _SAMPLE + 1]
        kinds = [kind for kind in map(kind_of, sample[:3]) if kind is not Kind.EMPTY]
        self.kind = max(kinds, key=kinds.count) if kinds else Kind.EMPTY
        is_plain = not any(isinstance(value, dict | list) for value in sample)
        self.variety = len(set(sample)) / len(sample) if sample and is_plain else 1.0
        self.inner: Shape | None = None
        self.starts: list[int] = []
        """Where each row's list begins in `inner`."""
        self.hits: dict[int, float] = {}
        """The rows that have the question's words here."""
        self.asked = self.cost = self.depth = 0.0
        """`depth` is the part of its cost that comes from lying inside an object."""

    @property
    def name(self) -> str:
        return ".".join(self.path) or "value"

    def members(self, row: int) -> range:
        return range(self.starts[row], self.starts[row + 1])

    def is_constant(self, rows: range) -> bool:
        return self.values[rows.start : rows.stop].count(self.values[rows.start]) == len(rows)

    def ends(self, rows: range) -> tuple[int, int] | None:
        """The rows with the lowest and the highest value, if they differ."""
        sizes = measure_all(self.values[rows.start : rows.stop], self.kind)
        known = [size for size in sizes if size is not None]
        if not known or (low := min(known)) == (high := max(known)):
            return None
        return rows[sizes.index(low)], rows[sizes.index(high)]

    def tally(self, rows: range) -> Counter[Value]:
        values = self.values[rows.start : rows.stop]
        return Counter(
            value for value in values if value is not ABSENT and not isinstance(value, dict | list)
        )


def _filled(values: list[Any]) -> list[Any]:
    return [value for value in values if value is not ABSENT and value is not None and value != ""]


class Shape:
    def __init__(self, records: list[Any], room: list[int] | None = None, level: int = 0) -> None:
        """`room` holds the cells and the columns that the whole reply may still take."""
        self.size = len(records)
        self.label: Column | None = None
        """The column that best tells the records apart."""
        self.matches: dict[int, float] = {}
        self._room = room or [_MOST_CELLS, MOST_COLUMNS]
        self._level = level
        self.columns = list(self._columns((), records))
        """Cheapest first, once they are ranked."""
        self.places = {column: place for place, column in enumerate(self.columns)}
        for column in self.columns:
            if list in map(type, column.values) and level + len(column.path) < _MOST_LEVELS:
                self._open(column)

    def everything(self) -> Iterator["Shape"]:
        """Those inside it first."""
        for column in self.columns:
            yield from column.inner.everything() if column.inner else ()
        yield self

    def _columns(self, path: Path, values: list[Any]) -> Iterator[Column]:
        if len(values) <= _FEW_ROWS:
            values = [as_items(value) or value for value in values]
        types = set(map(type, values))
        if dict not in types or self._level + len(path) >= _MOST_LEVELS:
            yield Column(path, values)
            return
        records = values if len(types) == 1 else [one if type(one) is dict else _NO_RECORD for one in values]
        keys = list(islice(dict.fromkeys(chain.from_iterable(records)), self._most_keys()))
        others = [ABSENT if type(one) is dict and one else one for one in values] if len(types) > 1 else []
        if not keys or any(one is not ABSENT and one is not None for one in others):
            yield Column(path, others or values)
        self._room[0] -= len(keys) * len(values)
        self._room[1] -= len(keys)
        for key in keys:
            yield from self._columns((*path, key), [record.get(key, ABSENT) for record in records])

    def _most_keys(self) -> int:
        return max(min(self._room[0] // self.size, self._room[1]), 0)

    def _open(self, column: Column) -> None:
        lists: list[Sequence[Value]] = [one if type(one) is list else () for one in column.values]
        if members := list(chain.from_iterable(lists)):
            column.kind, column.starts = Kind.LIST, [0, *accumulate(map(len, lists))]
            column.inner = Shape(members, self._room, self._level + len(column.path) + 1)
