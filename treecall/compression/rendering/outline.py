"""Shortens JSON to JSON. The outline grows from the root, cheapest part first, and marks what is missing.

Each view has a generator that yields the cost of its next step, and takes that step when it is resumed.
"""

import heapq
import itertools
import math
from collections.abc import Iterator
from typing import Any, TypeAlias

from treecall.compression.formats.json_values import Path, Value, bare, dump, dump_within, number
from treecall.compression.formats.tables import table
from treecall.compression.relevance.fields import is_paging
from treecall.compression.relevance.question import Question
from treecall.compression.relevance.ranking import Field, Listing, Record
from treecall.compression.rendering.passages import Passages, cut

_Steps: TypeAlias = Iterator[float]

_PROSE_CHARS = 130
_UNBROKEN_CHARS = 500  # Ids and links are useless once cut.
_MARK_CHARS = 20
_TABLE_CHARS = 30
_MOST_REFUSALS = 40
_FEWEST_ROWS = 4
_ABSENT = "…none"


class Outline:
    def __init__(self, value: Value, question: Question) -> None:
        self._root = Record(value, question)

    def render(self, size: int) -> str:
        """The document in about `size` characters."""
        growth = _Growth(size - _MARK_CHARS)
        root = _RecordView(self._root, growth)
        growth.start(root.steps(0.0))
        growth.run()
        return dump(root.value())


class _Growth:
    def __init__(self, room: int) -> None:
        self.room = room
        self._refusals = 0
        self._waiting: list[tuple[float, int, _Steps]] = []
        self._turn = itertools.count()

    def start(self, steps: _Steps) -> None:
        if (cost := next(steps, None)) is not None:
            heapq.heappush(self._waiting, (cost, next(self._turn), steps))

    def run(self) -> None:
        while self._waiting and self._refusals < _MOST_REFUSALS:
            self.start(heapq.heappop(self._waiting)[2])

    def spend(self, size: int) -> bool:
        if size > self.room:
            self._refusals += self.room < _PROSE_CHARS
            return False
        self.room -= size
        return True


class _RecordView:
    def __init__(self, record: Record, growth: _Growth) -> None:
        self._record = record
        self._growth = growth
        self.shown: dict[Field, Value | _ListView] = {}
        self._opened: set[Path] = set()

    def steps(self, base: float, first: Path | None = None, pace: float = 1.0) -> _Steps:
        """`first` is a field to begin with. A higher `pace` makes the later fields dearer."""
        fields = sorted(self._record.fields, key=lambda field: field.path != first)
        for place, field in enumerate(fields):
            yield base + (0.0 if field.path == first else pace * (field.cost + 0.015 * min(place, 60)))
            self._show(field, base)

    def _show(self, field: Field, base: float) -> None:
        inside, growth = field.inside, self._growth
        if isinstance(inside, Listing):
            value: Value = _length_of(inside.items)
        elif inside:
            value = inside.render(_PROSE_CHARS)
        else:
            value = _brief(field.value, max(growth.room, _UNBROKEN_CHARS) if is_paging(field.path) else None)
        keys = [field.path[: at + 1] for at in range(len(field.path))]
        size = len(dump(value)) + sum(len(key[-1]) + 4 for key in keys if key not in self._opened)
        if not growth.spend(size + (0 if self.shown or not keys else _MARK_CHARS)):
            return
        self._opened.update(keys)
        self.shown[field] = value
        if isinstance(inside, Listing) and inside.opens:
            self.shown[field] = _ListView(inside, growth, base + field.inside_cost)
        elif isinstance(inside, Passages):
            growth.start(self._lengthen(field, inside, base + field.cost))
        elif isinstance(field.value, str) and value != field.value:
            growth.start(self._restore(field, base + field.cost + 1))

    def _restore(self, field: Field, cost: float) -> _Steps:
        """A long link or token is shown whole, or hardly at all."""
        yield cost
        if self._growth.spend(len(bare(field.value))):
            self.shown[field] = field.value

    def _lengthen(self, field: Field, passages: Passages, cost: float) -> _Steps:
        size = _PROSE_CHARS
        while (missing := len(bare(field.value)) - size) > 0:
            cost += 0.45
            yield cost
            more = min(size, missing, self._growth.room)
            if more <= 0 or not self._growth.spend(more):
                return
            size += more
            self.shown[field] = passages.render(size)

    def value(self) -> Value:
        record: dict[str, Any] = {}
        for field in sorted(self.shown, key=lambda field: field.place):
            shown = self.shown[field]
            value = shown.value() if isinstance(shown, _ListView) else shown
            if not field.path:
                return value
            parent = record
            for key in field.path[:-1]:
                parent = parent.setdefault(key, {})
            parent[field.path[-1]] = value
        if missing := len(self._record.fields) - len(self.shown):
            mark = "…" * (1 + max((len(key) for key in record if not key.strip("…")), default=0))
            plus = "" if self._record.complete else "+"
            record[mark] = "1 more field" if missing == 1 and not plus else f"{missing}{plus} more fields"
        return record


class _ListView:
    """The true length; rows that stand out, each group under a heading; and a table of the first rows."""

    def __init__(self, listing: Listing, growth: _Growth, base: float) -> None:
        self._listing = listing
        self._growth = growth
        self._groups: dict[str, dict[int, _RecordView]] = {}
        self._tallies: list[Value] = []
        self._rows = 0
        self._columns = [listing.label or ()]
        self._same: dict[str, Value] = {}
        self._short = len(listing.items) < _FEWEST_ROWS
        if self._short:
            costs = {row: cost for cost, row in listing.matches}
            for row in range(len(listing.items)):
                cost = min(costs.get(row, math.inf), 0.3 * row + 0.6 * bool(costs))
                growth.start(self._group("", [(base + cost, row)]))
            return
        growth.start(self._count(base))
        for order in listing.orders:
            rows = [(base + order.cost + 1.1 * place, row) for place, row in enumerate(order.rows)]
            growth.start(self._group(order.heading, rows, order.path, pace=1 + order.cost / 2))
        growth.start(self._group("best matches", [(base + cost, row) for cost, row in listing.matches]))
        growth.start(self._lengthen(base + 0.5 * min(1.0, max(0.0, listing.score - 0.8))))

    def _group(
        self, heading: str, rows: list[tuple[float, int]], first: Path = (), pace: float = 1.0
    ) -> _Steps:
        for cost, row in rows:
            yield cost
            if self._growth.room < 3 * _MARK_CHARS:
                return
            self._growth.spend(1 if heading in self._groups else len(heading) + 5)
            view = _RecordView(self._listing.record(row), self._growth)
            self._groups.setdefault(heading, {})[row] = view
            self._growth.start(view.steps(cost, first, pace))

    def _count(self, base: float) -> _Steps:
        for path, tally in self._listing.tallies:
            yield base + 0.2
            counts: list[Value] = [[value, number(times)] for value, times in tally.most_common()]
            entry: list[Value] = [f"…count by {_name(path)}:", counts]
            if self._growth.spend(len(dump(entry))):
                self._tallies += entry

    def _lengthen(self, base: float) -> _Steps:
        while self._rows < len(self._listing.items):
            yield base + 0.9 + 0.17 * math.log2(1 + self._rows)
            rows = range(self._rows, max(self._rows + 1, _FEWEST_ROWS - 1))
            size = sum(len(dump(self._cell(row, path))) + 1 for row in rows for path in self._columns)
            if not self._growth.spend(size + (0 if self._rows else _TABLE_CHARS)):
                return
            if not self._rows:
                self._growth.start(self._widen(base))
            self._rows = rows.stop

    def _widen(self, base: float) -> _Steps:
        for place, (cost, path) in enumerate(self._listing.columns):
            yield base + cost + 0.1 * min(place, 10)
            name = _name(path)
            if path in self._listing.constants:
                if self._growth.spend(len(name) + len(dump(self._cell(0, path))) + 4):
                    self._same[name] = self._cell(0, path)
            elif self._growth.spend(
                len(name) + 3 + sum(len(dump(self._cell(row, path))) + 1 for row in range(self._rows))
            ):
                self._columns.append(path)

    def _cell(self, row: int, path: Path) -> Value:
        value = self._listing.items[row]
        for key in path:
            if not isinstance(value, dict) or key not in value:
                return _ABSENT
            value = value[key]
        return _brief(value)

    def value(self) -> Value:
        length = len(self._listing.items)
        parts: list[Value] = list(self._tallies)
        for heading, views in self._groups.items():
            rows = sorted(views) if self._short else views
            records = [views[row].value() for row in rows if views[row].shown]
            if self._short and records:
                shortfall: list[Value] = [f"…{length} items, {len(records)} shown:"]
                return records if len(records) == length else shortfall + records
            parts += [f"…{heading}:", *records] if records else []
        if self._rows:
            parts += self._table("all" if self._rows == length else f"first {self._rows}")
        if not parts:
            return _length_of(self._listing.items)
        return [f"…{length} items, {bare(parts[0]).removeprefix('…')}", *parts[1:]]

    def _table(self, heading: str) -> list[Value]:
        if len(self._columns) == 1 and not self._same:
            [path] = self._columns
            which = f" (only {_name(path)})" if path else ""
            return [f"…{heading}{which}:", *(self._cell(row, path) for row in range(self._rows))]
        rows: list[Value] = [[self._cell(row, path) for path in self._columns] for row in range(self._rows)]
        return [f"…{heading}:", table([_name(path) for path in self._columns], rows, self._same)]


def _length_of(items: list[Value]) -> Value:
    return ["…1 item" if len(items) == 1 else f"…{len(items)} items"]


def _name(path: Path) -> str:
    return ".".join(path) or "value"


def _brief(value: Value, size: int | None = None) -> Value:
    """The value if it is short enough, or else its beginning or its length."""
    if isinstance(value, str):
        prose = " " in value[:_PROSE_CHARS]
        whole = len(value) <= (size or (_PROSE_CHARS if prose else _UNBROKEN_CHARS))
        return value if whole else cut(value, _PROSE_CHARS if prose else 3 * _MARK_CHARS)
    if isinstance(value, dict | list) and dump_within(value, _PROSE_CHARS) is None:
        return _length_of(value) if isinstance(value, list) else {"…": f"{len(value)} fields"}
    return value
