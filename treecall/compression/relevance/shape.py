"""Arranges a reply by columns. The records at one place in it make a `Shape`, and are judged together."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from typing import Any, Self

from treecall.compression.formats.tables import as_items
from treecall.compression.relevance.value_kinds import ValueKind, kind_of, measure_all
from treecall.tools.formats.json_values import Path, Value, are_all_same

ABSENT = "…none"
_MOST_COLUMNS = 3000
_FEWEST_CELLS, _CELLS_PER_CHAR, _MOST_CELLS = 20_000, 2, 20_000_000
_MOST_LEVELS = 16
_LOOKED_AT, _SAMPLE = 64, 8
_FEW_ROWS = 3
_NO_RECORD: dict[str, Value] = {}


@dataclass(slots=True)
class Room:
    """Counts the cells and columns that the shapes of one reply may still take."""

    cells: int
    columns: int = _MOST_COLUMNS

    @classmethod
    def for_reply(cls, chars: int) -> Self:
        """Makes the room for a reply, in proportion to its size.

        Records that each have keys of their own would otherwise take the square of that size in cells.
        """
        return cls(min(_FEWEST_CELLS + _CELLS_PER_CHAR * chars, _MOST_CELLS))

    def take(self, keys: list[str], rows: int) -> list[str]:
        """Takes room for as many of the keys as fit, and returns those."""
        taken = keys[: min(self.cells // rows, self.columns)]
        self.cells -= len(taken) * rows
        self.columns -= len(taken)
        return taken


class ShapeColumn:
    """A column holds one field of every record.

    A field inside an object has a longer path, and a field that holds lists has an `inner` shape.
    """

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
        kinds = [kind for kind in map(kind_of, sample[:3]) if kind is not ValueKind.EMPTY]
        self.kind = max(kinds, key=kinds.count) if kinds else ValueKind.EMPTY
        is_plain = not any(isinstance(value, dict | list) for value in sample)
        self.variety = len(set(sample)) / len(sample) if sample and is_plain else 1.0
        self.inner: Shape | None = None
        self.starts: list[int] = []
        """Each row's list begins at this position in `inner`."""
        self.hits: dict[int, float] = {}
        """This scores each row that has the question's words in this column."""
        self.asked = self.cost = self.depth = 0.0
        """`depth` is the part of the column's cost that comes from lying inside an object."""

    @property
    def name(self) -> str:
        return ".".join(self.path) or "value"

    def members(self, row: int) -> range:
        return range(self.starts[row], self.starts[row + 1])

    def is_constant(self, rows: range) -> bool:
        return are_all_same(self.values[rows.start : rows.stop])

    def ends(self, rows: range) -> tuple[int, int] | None:
        """Finds the rows with the lowest and the highest value, if they differ."""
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
    def __init__(self, records: list[Any], room: Room, level: int = 0) -> None:
        self.size = len(records)
        self.label: ShapeColumn | None = None
        """This column best tells the records apart."""
        self.keys: list[ShapeColumn] = []
        """Another call needs these columns to address one of the records."""
        self.is_page = False
        """The records are one page of a longer list."""
        self.matches: dict[int, float] = {}
        self.unread: Counter[int] = Counter()
        """This counts, for each row, the fields that there was no room for."""
        self._room = room
        self._level = level
        self.columns = list(self._columns((), records))
        """Once they are ranked, the columns are in order of cost, cheapest first."""
        self.places = {column: place for place, column in enumerate(self.columns)}
        for column in self.columns:
            if list in map(type, column.values) and level + len(column.path) < _MOST_LEVELS:
                self._open(column)

    @property
    def essential(self) -> list[ShapeColumn]:
        """Gives the columns without which no record is shown."""
        return list(dict.fromkeys([*self.keys, self.label or self.columns[0]]))

    def everything(self) -> Iterator["Shape"]:
        """Yields all the shapes inside this one, and then this one."""
        for column in self.columns:
            yield from column.inner.everything() if column.inner else ()
        yield self

    def _columns(self, path: Path, values: list[Any]) -> Iterator[ShapeColumn]:
        if len(values) <= _FEW_ROWS:
            values = [as_items(value) or value for value in values]
        types = set(map(type, values))
        if dict not in types or self._level + len(path) >= _MOST_LEVELS:
            yield ShapeColumn(path, values)
            return
        records = values if len(types) == 1 else [one if type(one) is dict else _NO_RECORD for one in values]
        every_key = list(dict.fromkeys(chain.from_iterable(records)))
        if not (keys := self._room.take(every_key, self.size)):
            yield ShapeColumn(path, values)
            return
        if unread := set(every_key[len(keys) :]):
            self.unread.update({row: len(unread.intersection(one)) for row, one in enumerate(records)})
        others = [ABSENT if type(one) is dict and one else one for one in values] if len(types) > 1 else []
        if any(one is not ABSENT and one is not None for one in others):
            yield ShapeColumn(path, others)
        for key in keys:
            yield from self._columns((*path, key), [record.get(key, ABSENT) for record in records])

    def _open(self, column: ShapeColumn) -> None:
        lists: list[Sequence[Value]] = [one if type(one) is list else () for one in column.values]
        if members := list(chain.from_iterable(lists)):
            column.kind, column.starts = ValueKind.LIST, [0, *accumulate(map(len, lists))]
            column.inner = Shape(members, self._room, self._level + len(column.path) + 1)
