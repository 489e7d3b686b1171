"""Shortens JSON to an outline that is JSON too, and marks what is missing.

The outline grows from the root, cheapest part first. Each view has generators that yield the cost of their
next step, and take that step when they are resumed.

A cost only orders the steps. It is that of the step before, plus about 0 for a record's name, 0.5 for what
the question is probably about, 1.5 for an ordinary field and 3 or more for noise. A column's `asked` goes
from 0 to 1, and a row's match from 0 to about 1.5. The weights within a formula for a cost have no meaning
beyond that order, and `benchmarks/compression.py` measures a change to them. What is spent is room, in
tokens.
"""

import heapq
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from treecall.compression.formats.tables import ON_THIS_PAGE, table
from treecall.compression.relevance.fields import is_id, is_paging
from treecall.compression.relevance.search import SearchTerm
from treecall.compression.relevance.shape import ABSENT, Shape, ShapeColumn
from treecall.compression.relevance.value_kinds import ValueKind
from treecall.compression.rendering.passages import Passages, cut
from treecall.compression.rendering.sizes import Ruler
from treecall.tools.formats.json_values import Value, encoded

_Steps: TypeAlias = Iterator[float]

_PROSE_CHARS, _PROSE_TOKENS = 130, 36
_UNBROKEN_CHARS = 500  # Ids and links are useless once cut.
_MARK_TOKENS = 8
_KEY_TOKENS = 0.7
"""The punctuation around a key or a row takes about this many tokens."""
_MOST_CHARS_PER_TOKEN = 12
_MOST_REFUSALS = 25
"""Once the room is nearly gone, so many parts are still tried."""
_FEWEST_ROWS = 4
_NAMES_IN_A_CELL = 12
_COUNTED_CHARS = 40
_MOST_MEASURES, _MOST_TALLIES, _MOST_GROUPS = 5, 3, 12
_SURE, _FAIR = 0.7, 0.15
"""A match of `_SURE` singles a record out, and one of `_FAIR` is more than chance."""
_ASKED, _CLEARLY_ASKED = 0.5, 0.7
_ONE_VALUE, _ALL_DIFFERENT = 0.13, 0.9
"""These are bounds on a column's `variety`, which is measured on a sample of eight."""
_SHORTEST_REPEAT = 9
"""A value of fewer characters may be in two fields by chance."""
_COST_OF_A_REPEAT, _COST_OF_MORE_TEXT, _COST_OF_A_TABLE, _COST_OF_AN_EXAMPLE = 1.5, 0.45, 0.55, 1.3
_COST_OF_THE_UNASKED = 1.4
"""This is the cost of a nested list's other fields, or of a table's further column."""
_MOST_OF_THE_ROOM = 0.85
"""A table may take this share of the room to show its list to the end."""
_ENDS = {
    ValueKind.NUMBER: ("lowest", "highest"),
    ValueKind.DATE: ("earliest", "latest"),
    ValueKind.LIST: ("fewest", "most"),
}


def outline(root: Shape, terms: Sequence[SearchTerm], ruler: Ruler, dearest: float, room: float) -> str:
    growth = _Growth(room, ruler, terms)
    view = _RecordView(root, 0, growth, is_row=False)
    growth.start(view.steps(0.0))
    growth.run(dearest)
    return encoded(view.value()).decode()


class _Growth:
    def __init__(self, room: float, ruler: Ruler, terms: Sequence[SearchTerm]) -> None:
        self.room, self.ruler, self.terms = room, ruler, terms
        self._refusals = 0
        self._waiting: list[tuple[float, int, _Steps]] = []
        self._turn = itertools.count()

    def start(self, steps: _Steps) -> None:
        if (cost := next(steps, None)) is not None:
            heapq.heappush(self._waiting, (cost, next(self._turn), steps))

    def run(self, dearest: float) -> None:
        while self._waiting and self._waiting[0][0] <= dearest and self._refusals < _MOST_REFUSALS:
            self.start(heapq.heappop(self._waiting)[2])

    def spend(self, value: Value, more: float = 0) -> bool:
        data = encoded(value)
        size = more + (self.ruler(data) if len(data) < _MOST_CHARS_PER_TOKEN * self.room else math.inf)
        if size > self.room:
            self._refusals += self.room < _PROSE_TOKENS
            return False
        self.room -= size
        return True

    def brief(self, value: Value) -> Value:
        """Gives the value if it is short enough, or else its beginning or its length."""
        if isinstance(value, str) and len(value) > _PROSE_CHARS:
            is_whole = len(value) <= _UNBROKEN_CHARS and " " not in value[:_PROSE_CHARS] and value.isascii()
            return value if is_whole else cut(value, self.ruler, _PROSE_TOKENS)
        if isinstance(value, dict | list) and len(encoded(value)) > _PROSE_CHARS:
            return [_length(len(value))] if isinstance(value, list) else {"…": f"{len(value)} fields"}
        return value

    def cell(self, row: int, column: ShapeColumn) -> Value:
        """Gives a table's cell. A list is shown by its members' names and the field asked about."""
        if not (inner := column.inner) or not (members := column.members(row)):
            return self.brief(column.values[row])
        label, asked = inner.label or inner.columns[0], max(inner.columns, key=lambda one: one.asked)
        has_both = asked is not label and asked.asked > max(_CLEARLY_ASKED, label.asked, column.asked)
        names: list[Value] = [
            {one.name: self.brief(one.values[at]) for one in (label, asked)}
            if has_both
            else self.brief(label.values[at])
            for at in members[:_NAMES_IN_A_CELL]
        ]
        return names if len(names) == len(members) else [*names, f"…{len(members)} in all"]


class _RecordView:
    def __init__(
        self, shape: Shape, row: int, growth: _Growth, *, is_marked: bool = True, is_row: bool = True
    ) -> None:
        self._is_row = is_row
        self._shape, self._row, self._growth, self._is_marked = shape, row, growth, is_marked
        self.shown: dict[ShapeColumn, Value | _ListView] = {}
        self._texts: set[str] = set()

    def steps(self, base: float, first: ShapeColumn | None = None, pace: float = 1.0) -> _Steps:
        """Shows the fields one by one, starting at `first`. A higher `pace` makes the later fields dearer."""
        costs = self._costs(first)
        for place, column in enumerate(sorted(costs, key=costs.__getitem__)):
            # Each field is a little dearer than the last, so that records grow side by side.
            cost = base + pace * (max(costs[column], 0) + 0.015 * min(max(place - 1, 0), 60))
            yield cost
            if not place and not self._begin(first, cost):
                return
            if column in self.shown:
                continue
            if self._says_little(column):
                self._growth.start(self._later(column, cost + _COST_OF_A_REPEAT))
            else:
                self._show(column, cost)

    def _begin(self, first: ShapeColumn | None, cost: float) -> bool:
        """Shows `first` with a row's key and name, or else none of them, since each is no use alone."""
        shape, room = self._shape, self._growth.room
        columns = [*filter(None, [first]), *(shape.essential if shape.label and self._is_row else ())]
        for column in dict.fromkeys(one for one in columns if one.values[self._row] is not ABSENT):
            if not self.add(column, cost):
                self.shown.clear()
                self._growth.room = room
                return False
        return True

    def add(self, column: ShapeColumn, cost: float) -> bool:
        """Shows a field ahead of its turn, and says whether there was room."""
        if column not in self.shown:
            self._show(column, cost)
        return column in self.shown

    def _costs(self, first: ShapeColumn | None) -> dict[ShapeColumn, float]:
        row = self._row
        present = [column for column in self._shape.columns if column.values[row] is not ABSENT]
        # What lies beside a match is as good as on top.
        near = {column.path[:-1] for column in present if column.hits.get(row, 0) > _SURE / 2}
        costs = {one: one.cost - one.depth * (one.path[:-1] in near) for one in present}
        # Why it matches and what is asked of it come first, so that many matches can show as much.
        hit = max(present, key=lambda one: one.hits.get(row, 0), default=None)
        for one in present if not first else ():
            is_the_reason = one is hit and row in one.hits and one.kind is not ValueKind.PROSE
            costs[one] *= 0.1 if is_the_reason else 1 - min(one.hits.get(row, 0), 0.5)
        if present and (asked := max(present, key=lambda one: one.asked)).asked > _ASKED:
            costs[asked] *= 0.4
        return costs | ({first: -1.0} if first else {})

    def _says_little(self, column: ShapeColumn) -> bool:
        """Says whether a value is empty or repeated, and was not asked for."""
        value = column.values[self._row]
        is_repeat = isinstance(value, str) and len(value) >= _SHORTEST_REPEAT and value in self._texts
        if (label := self._shape.label) and label in self.shown and isinstance(value, str):
            is_repeat = is_repeat or value == label.values[self._row]
        is_wanted = column is label or column.asked >= _ASKED
        return not is_wanted and (is_repeat or value in (None, "", []))

    def _later(self, column: ShapeColumn, cost: float) -> _Steps:
        yield cost
        self.add(column, cost)

    def _show(self, column: ShapeColumn, cost: float) -> None:
        growth, whole = self._growth, column.values[self._row]
        members = column.members(self._row) if column.inner else None
        is_prose = (
            isinstance(whole, str) and len(whole) > _PROSE_CHARS and (" " in whole or not whole.isascii())
        )
        passages = Passages(whole, growth.terms, growth.ruler) if is_prose else None
        is_named = members and len(members) <= _NAMES_IN_A_CELL and self._shape.size > 1
        if members and column.inner:
            value: Value = (
                growth.cell(self._row, column) if is_named else [_length(len(members), column.inner)]
            )
        elif passages:
            value = passages.render(_PROSE_TOKENS)
        else:
            value = whole if is_paging(column.path) else growth.brief(whole)
        keys = [
            key
            for at, key in enumerate(column.path, 1)
            if not any(one.path[:at] == column.path[:at] for one in self.shown)
        ]
        mark = _MARK_TOKENS if keys and self._is_marked and not self.shown else 0
        if not growth.spend([*keys, value], (len(keys) - 2) * _KEY_TOKENS + mark):
            return
        self.shown[column] = value
        if members and column.inner:
            others = [one for one in column.inner.columns if one is not column.inner.label]
            if not is_named:
                growth.start(self._open(column, column.inner, cost))
            elif others:
                wanted = max(max(one.asked, *(one.hits.get(at, 0) for at in members)) for one in others)
                cost += _COST_OF_THE_UNASKED * (1 - min(wanted, 1))
                growth.start(self._open(column, column.inner, cost))
        elif value != whole and isinstance(whole, str):
            growth.start(self._lengthen(column, whole, passages, cost + column.cost / 2))
        elif isinstance(value, str):
            self._texts.add(value)

    def _open(self, column: ShapeColumn, inner: Shape, cost: float) -> _Steps:
        yield cost
        if column not in self.shown:  # Its record did not fit after all.
            return
        members, growth, so_far = column.members(self._row), self._growth, self.shown[column]
        if growth.room > _PROSE_TOKENS and not isinstance(so_far, _ListView):
            growth.room += max(growth.ruler(encoded(so_far)) - _MARK_TOKENS, 0)
            self.shown[column] = _ListView(inner, members, growth, cost, column.asked)

    def _lengthen(self, column: ShapeColumn, whole: str, passages: Passages | None, cost: float) -> _Steps:
        """Shows more of a long text at each step. A link or a token is shown whole, or hardly at all."""
        growth, size = self._growth, float(_PROSE_TOKENS)
        while self.shown.get(column, whole) != whole:
            yield (cost := cost + _COST_OF_MORE_TEXT)
            if column not in self.shown:  # Its record did not fit after all.
                return
            more = min(size, growth.room - 1)
            longer = passages.render(size + more) if passages else whole
            if more < 4 or not growth.spend(longer, -growth.ruler(encoded(self.shown[column]))):
                return
            self.shown[column], size = longer, size + more

    def value(self) -> Value:
        record: dict[str, Any] = {}
        for column in sorted(self.shown, key=self._shape.places.__getitem__):
            shown = self.shown[column]
            value = shown.value() if isinstance(shown, _ListView) else shown
            if not column.path:
                return value
            parent = record
            for key in column.path[:-1]:
                parent = parent.setdefault(key, {})
            parent[column.path[-1]] = value
        missing = sum(one.values[self._row] is not ABSENT for one in self._shape.columns) - len(self.shown)
        missing += self._shape.unread[self._row]
        if missing and self._is_marked:
            mark = "…" * (1 + max((len(key) for key in record if not key.strip("…")), default=0))
            record[mark] = "1 more field" if missing == 1 else f"{missing} more fields"
        return record


class _ListView:
    """Shows a list by its true length, the rows that stand out, counts, and a table of the first rows."""

    def __init__(self, shape: Shape, rows: range, growth: _Growth, base: float, asked: float) -> None:
        is_whole_reply = base < 0.5 and len(rows) == shape.size
        self._shape, self._rows, self._growth = shape, rows, growth
        self._groups: dict[str, dict[int, _RecordView]] = {}
        self._ends: dict[int, list[str]] = {}
        """This lists the headings of the extremes that each row holds. Its record stands under the first."""
        self._tallies: list[Value] = []
        self._listed = 0
        self._columns = shape.essential
        self._where = ON_THIS_PAGE if shape.is_page else ""
        self._same: dict[str, Value] = {}
        candidates = rows if len(rows) < len(shape.matches) else shape.matches
        found = [row for row in candidates if row in rows and row in shape.matches]
        found.sort(key=lambda row: (-shape.matches[row], row))
        best = shape.matches[found[0]] if found else 0.0
        doubt = max(0.0, _SURE - best)
        # A word in a long text is more often there by chance than a whole value is.
        in_prose = (
            bool(found)
            and max(shape.columns, key=lambda one: one.hits.get(found[0], 0)).kind is ValueKind.PROSE
        )
        has_rivals = len(found) > 2 and shape.matches[found[2]] > 0.8 * best
        # A key beside each name takes room, which the records that the question names need first.
        has_keys = bool(self._columns[1:])
        start, slope = base + 1.5 * doubt, 0.08 + 0.25 * in_prose + 0.15 * (has_keys and not has_rivals)
        matches = [
            (start + 0.9 * (1 - shape.matches[row] / best) + slope * math.log2(1 + place), row)
            for place, row in enumerate(found)
        ]
        self._is_short = len(rows) < _FEWEST_ROWS
        # A record that the question names makes everything else less likely to be wanted.
        aside = base + min(1.0, best * (1 - 0.7 * has_rivals) / _SURE) ** 2
        is_brief = len(rows) <= _NAMES_IN_A_CELL and not (self._is_short and is_whole_reply)
        # Long keys make even a few rows dear.
        is_cheap = is_brief and (not has_keys or self._size(rows) < _MOST_OF_THE_ROOM * growth.room)
        table_cost = base - _COST_OF_A_TABLE if is_cheap else (base + aside) / 2 - 0.4 * asked
        if has_keys and not is_cheap:
            table_cost += 0.3 * min(1.0, best / _SURE) ** 2
        growth.room -= growth.ruler(self._where.encode())
        growth.start(self._lengthen(table_cost + _COST_OF_A_TABLE, aside - 0.4 * asked, doubt))
        if self._is_short and self._shape.columns[0].path:
            costs = {row: cost for cost, row in matches}
            for place, row in enumerate(rows):
                cost = min(costs.get(row, math.inf), aside + 0.1 * place + 0.6 * is_brief * (1 - asked))
                growth.start(self._group("", [(cost, row)]))
        elif not self._is_short:
            growth.start(self._group("best matches", matches, pace=0.6 + doubt + 0.6 * has_rivals))
            growth.start(self._extremes(aside + 0.5 * (not is_whole_reply) * (1 - asked)))
            growth.start(self._count(base, aside))
        if shape.columns[1:] and not is_brief and not self._is_short:
            # An API puts its best result first, and one record shows what fields there are.
            growth.start(self._group("first", [(aside + _COST_OF_AN_EXAMPLE, rows[0])]))

    def _group(
        self, heading: str, rows: list[tuple[float, int]], first: ShapeColumn | None = None, pace: float = 1.0
    ) -> _Steps:
        for cost, row in rows:
            yield cost
            if self._growth.room < 3 * _MARK_TOKENS:
                return
            self._growth.spend("" if heading in self._groups else heading, 1)
            if first and (ends := self._ends.get(row)) and (same := self._groups[ends[0]][row]).shown:
                if same.add(first, cost):
                    ends.append(heading)
                return
            if first:
                self._ends[row] = [heading]
            if not heading and self._listed:  # The record takes the place of its name.
                self._growth.room += self._growth.ruler(encoded(self._cells(row)))
            # The first record under a heading shows that each has more.
            is_marked = not first and not (heading and heading in self._groups)
            view = self._groups.setdefault(heading, {})[row] = _RecordView(
                self._shape, row, self._growth, is_marked=is_marked
            )
            is_runner_up = bool(heading) and len(self._groups[heading]) > 1
            self._growth.start(view.steps(cost, first, pace * (1.5 if is_runner_up else 1)))

    def _extremes(self, base: float) -> _Steps:
        """Shows the rows with the lowest and the highest values.

        Both ends are shown whatever the wording, since the series that has run longest began earliest.
        """

        def likelihood(column: ShapeColumn) -> float:
            doubt = 0.4 * is_id(column.path) + 0.2 * (column.kind is ValueKind.LIST) + 0.12 * len(column.path)
            return column.asked + 0.15 * column.variety - doubt

        yield base + 0.2 * (len(self._rows) <= _NAMES_IN_A_CELL)
        measures = sorted(filter(_is_a_measure, self._shape.columns), key=likelihood, reverse=True)
        with_ends = ((one, ends) for one in measures if (ends := one.ends(self._rows)))
        for place, (column, ends) in enumerate(itertools.islice(with_ends, _MOST_MEASURES)):
            if column in self._columns and self._listed == len(self._rows):  # The table shows it.
                continue
            cost = base + 0.5 * (1 - column.asked) + 0.06 * place
            low_end = cost + 0.35 * (column.kind is not ValueKind.DATE)  # The most is asked for more often.
            for word, end in zip(_ENDS[column.kind], [(low_end, ends[0]), (cost, ends[1])], strict=True):
                self._growth.start(self._group(f"{word} {column.name}", [end], column, pace=0.8 + place))
            yield cost

    def _count(self, base: float, aside: float) -> _Steps:
        """Shows how many rows have each value, or each name in a nested list."""

        def cost_of(column: ShapeColumn) -> float:
            if len(column.hits) > 2 and max(column.hits.values()) > _FAIR:  # The question names a group.
                return base + 0.1
            is_no_name = column.kind is not ValueKind.PHRASE
            return aside + 0.6 * (1 - column.asked) + column.depth / 2 + 0.4 * is_no_name

        kinds, told = (ValueKind.PHRASE, ValueKind.FLAG), list[list[int]]()
        few = [
            one
            for one in self._shape.columns
            if (one.kind in kinds and one.variety < _ALL_DIFFERENT) or (one.inner and one.inner.label)
        ]
        for column in sorted(few, key=cost_of) if len(self._rows) > 2 * _FEWEST_ROWS else ():
            yield cost_of(column) + 0.05 * len(self._tallies)
            if counts := _counts(column, self._rows):
                entry: list[Value] = [f"…count by {column.name}{self._where}:", [[*pair] for pair in counts]]
                # Columns such as a code and its name have the same counts.
                if (times := [count for _, count in counts]) not in told and self._growth.spend(entry):
                    self._tallies += entry
                    told.append(times)
            if len(self._tallies) >= 2 * _MOST_TALLIES:
                return

    def _lengthen(self, base: float, base_of_columns: float, doubt: float) -> _Steps:
        """Adds rows to the table, an eighth more each time."""
        yield base
        has_records = any(view.shown for views in self._groups.values() for view in views.values())
        start = self._size(self._rows[: _FEWEST_ROWS - 1])
        if has_records and not self._is_short and start + _MARK_TOKENS > self._growth.room:
            return  # Beside them, a row or two are not worth a heading.
        if not self._growth.spend(",".join(one.name for one in self._columns), _MARK_TOKENS / 2):
            return
        if not self._is_short:
            self._growth.start(self._widen(base_of_columns, doubt))
        # A list that can be shown to its end is worth more than the start of one that cannot.
        slope = 0.0 if len(self._rows) <= _NAMES_IN_A_CELL else 0.08 if len(self._rows) <= 32 else 0.25
        if start * len(self._rows) / (_FEWEST_ROWS - 1) < _MOST_OF_THE_ROOM * self._growth.room:
            slope = min(slope, 0.02)
        while self._listed < len(self._rows):
            at_first = _FEWEST_ROWS - 1 if self._growth.room > 2 * _PROSE_TOKENS else 1
            rows = self._rows[self._listed : max(self._listed * 9 // 8 + 1, at_first)]
            cells = [self._cells(row) for row in rows]
            added: list[Value] = [*cells] if self._columns[1:] else [cell for [cell] in cells]
            brackets = _KEY_TOKENS * len(rows) if self._columns[1:] else 0
            if not self._growth.spend(added, brackets - _KEY_TOKENS):
                return
            self._listed += len(rows)
            yield base + slope * math.log2(1 + self._listed)

    def _widen(self, base: float, doubt: float) -> _Steps:
        """Adds columns to the table. If no row is singled out, the question may be about a field of all."""

        def cost_of(column: ShapeColumn) -> float:
            if doubt and column.asked > _ASKED and column.kind is not ValueKind.PROSE:
                return 0.25 + 0.27 * math.log2(min(len(self._rows), 64)) - column.asked
            return _COST_OF_THE_UNASKED + 0.6 * column.cost + 1.5 * (1 - column.filled)

        growth = self._growth
        others = sorted((one for one in self._shape.columns if one not in self._columns), key=cost_of)
        for place, column in enumerate(others):
            yield base + cost_of(column) + 0.12 * min(place, 10)
            if not column.inner and column.is_constant(self._rows):
                cell = growth.cell(self._rows[0], column)
                if growth.spend({column.name: cell}, 0 if self._same else _MARK_TOKENS / 2):
                    self._same[column.name] = cell
            else:
                cells = [growth.cell(row, column) for row in self._rows[: self._listed]]
                brackets = 0 if self._columns[1:] else 2 * _KEY_TOKENS * self._listed
                if growth.spend([column.name, *cells], brackets):
                    self._columns.append(column)

    def value(self) -> Value:
        length = len(self._rows)
        parts: list[Value] = []
        if shown := {row: view.value() for row, view in self._groups.get("", {}).items() if view.shown}:
            names = [column.name for column in self._columns]
            named = {
                row: {**dict(zip(names, self._cells(row), strict=True)), "…": "more fields"}
                for row in self._rows[: self._listed]
            }
            parts = [record for _, record in sorted((named | shown).items())]
            if len(parts) == length:
                return parts
            return [f"{_length(length, self._shape)}, {len(parts)} shown:", *parts]
        joined = {ends[0]: " and ".join(ends) for ends in self._ends.values()}
        for heading, views in self._groups.items():
            records = [view.value() for view in views.values() if view.shown]
            parts += [f"…{joined.get(heading, heading)}:", *records] if records else []
        parts += self._tallies
        if self._listed == length and not parts and [one.path for one in self._shape.columns] == [()]:
            return [self._growth.cell(row, self._columns[0]) for row in self._rows]
        if self._listed:
            every = "this page" if self._shape.is_page else "all"
            parts += self._table(every if self._listed == length else f"first {self._listed}")
        if not parts:
            return [_length(length, self._shape)]
        return [f"{_length(length, self._shape)}, {str(parts[0]).removeprefix('…')}", *parts[1:]]

    def _cells(self, row: int) -> list[Value]:
        return [self._growth.cell(row, column) for column in self._columns]

    def _size(self, rows: range) -> float:
        return self._growth.ruler(encoded([self._cells(row) for row in rows]))

    def _table(self, heading: str) -> list[Value]:
        rows = self._rows[: self._listed]
        names = [column.name for column in self._columns]
        cells: list[Value] = [self._cells(row) for row in rows]
        if self._same or self._columns != self._shape.essential:
            return [f"…{heading}:", table(names, cells, self._same)]
        which = f" (only {', '.join(names)})" if self._columns[0].path else ""
        if not names[1:]:
            cells = [self._growth.cell(row, self._columns[0]) for row in rows]
        return [f"…{heading}{which}:", *cells]


def _is_a_measure(column: ShapeColumn) -> bool:
    is_unlikely = is_id(column.path) or column.kind is ValueKind.LIST
    has_ends = column.kind in _ENDS and column.variety > _ONE_VALUE
    return has_ends and (not is_unlikely or column.asked > _CLEARLY_ASKED)


def _counts(column: ShapeColumn, rows: range) -> list[tuple[Value, int]]:
    """Counts the rows with each value or, among many values, with those that the question names.

    There are no counts if the values are long or all the same.
    """
    if column.inner and column.inner.label:
        column, rows = column.inner.label, range(column.starts[rows.start], column.starts[rows.stop])
    counts = column.tally(rows).most_common()
    if len(counts) > min(_MOST_GROUPS, len(rows) // 2) or (column.hits and len(counts) > _FEWEST_ROWS):
        hits = (column.values[row] for row, score in column.hits.items() if score > _FAIR)
        named = {value for value in hits if type(value) is str}
        counts = [pair for pair in counts if pair[0] in named and pair[1] > 1][:_FEWEST_ROWS]
    return (
        counts if all(times < len(rows) and len(str(one)) <= _COUNTED_CHARS for one, times in counts) else []
    )


def _length(items: int, shape: Shape | None = None) -> str:
    length = "…1 item" if items == 1 else f"…{items} items"
    return length + ON_THIS_PAGE if shape and shape.is_page else length
