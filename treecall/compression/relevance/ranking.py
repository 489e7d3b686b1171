"""Ranks a record's fields, and a list's rows and columns, for a question. Each is worked out once."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from treecall.compression.formats.json_values import Path, Value, dump_within
from treecall.compression.formats.tables import as_items
from treecall.compression.relevance.columns import Column, columns_of
from treecall.compression.relevance.fields import is_id, is_paging, is_summary, naming, usual_cost
from treecall.compression.relevance.question import Question
from treecall.compression.relevance.search import Search, searchable
from treecall.compression.relevance.value_kinds import Kind, kind_of
from treecall.compression.rendering.passages import Passages

_MOST_FIELDS = 3000
_MOST_LEVELS = 12
_MOST_NESTED_LISTS = 5
_MOST_MATCHES = 200
_MOST_ORDERS = 5
_MOST_GROUPS = 12
_MOST_LINKS = 6
_SURE_SCORE = 0.8
_SMALL_CHARS = 50
"""A list as short as this is shown whole: a mark would be about as long."""
_SEARCHED = (Kind.PHRASE, Kind.PROSE, Kind.NUMBER, Kind.DATE, Kind.CODE, Kind.LINK)


@dataclass(frozen=True, eq=False)
class Field:
    path: Path
    value: Value
    place: int
    cost: float
    inside: "Listing | Passages | None"
    """What shortens a value that can be shown in part."""
    inside_cost: float


@dataclass(frozen=True)
class Order:
    """The rows at one end of a column."""

    heading: str
    path: Path
    rows: list[int]
    cost: float


class Record:
    """An object as its leaves. Any other value is a record whose one field has the empty path."""

    def __init__(self, value: Value, question: Question, within: "Listing | None" = None) -> None:
        self._question = question
        self._within = within
        self._leaves = list(islice(_leaves(value, (), 0.0), _MOST_FIELDS + 1))
        self.complete = len(self._leaves) <= _MOST_FIELDS

    @cached_property
    def fields(self) -> list[Field]:
        """Cheapest first."""
        search = Search(self._question, self._question.terms, len(self._leaves))
        texts = [searchable(value) for _, value, _ in self._leaves]
        search.scan(range(len(texts)), texts)
        matches = search.scores()
        lists = sum(isinstance(value, list) and bool(value) for _, value, _ in self._leaves)
        first_places = {text: at for at, text in reversed(list(enumerate(texts))) if len(text) > 8}
        fields = [
            self._field(at, matches.get(at, 0.0), repeated=first_places.get(texts[at], at) < at, lists=lists)
            for at in range(len(texts))
        ]
        return sorted(fields, key=lambda field: field.cost)

    def _field(self, at: int, match: float, *, repeated: bool, lists: int) -> Field:
        path, value, depth = self._leaves[at]
        within, kind = self._within, kind_of(value)
        relevance = self._question.relevance(path, kind)
        cost = usual_cost(path, kind) + 1.2 * repeated
        if kind is Kind.LINK and isinstance(value, str) and "{" in value:  # A template.
            cost += 3
        elif kind is Kind.LINK and len(self._leaves) <= 4:  # In so small a record, the link is the id.
            cost = 0.8
        if within is None and kind is not Kind.EMPTY and (is_paging(path) or is_summary(path)):
            cost = 0.0 if is_paging(path) else 0.5
        elif within and path == within.label:
            cost = depth = 0.0
        elif within and path in within.constants:
            cost += 0.8
        inside = self._inside(value, kind)
        if isinstance(inside, Listing):
            relevance = max(relevance, 0.6 * inside.relevance)
            match = inside.score
        found = min(match, 0.3 if kind is Kind.LINK else 0.85)
        wanted = 1 - (1 - relevance) * (1 - found)
        cost = cost * (1 - wanted) + depth * (1 - 0.75 * wanted)
        crowd = 0.42 * math.log2(max(lists, 1)) + (0.9 if within else 0.0)
        return Field(path, value, at, cost, inside, (depth + crowd) * (1 - wanted))

    def _inside(self, value: Value, kind: Kind) -> "Listing | Passages | None":
        if isinstance(value, list) and dump_within(value, _SMALL_CHARS) is None:
            return Listing(value, self._question, self._within.level + 1 if self._within else 0)
        return Passages(value, self._question) if isinstance(value, str) and kind is Kind.PROSE else None


def _leaves(value: Value, path: Path, depth: float) -> Iterator[tuple[Path, Value, float]]:
    if (items := as_items(value)) is not None:
        yield path, items, depth
    elif isinstance(value, dict) and value and len(path) < _MOST_LEVELS:
        # Going down costs little through an envelope, and more from an object that has much to say itself.
        step = min(0.9, 0.22 * math.log2(len(value)))
        for key, member in value.items():
            yield from _leaves(member, (*path, key), depth + step * isinstance(member, dict))
    else:
        yield path, value, depth


class Listing:
    def __init__(self, items: list[Value], question: Question, level: int) -> None:
        self.items = items
        self.level = level
        self.opens = level < _MOST_NESTED_LISTS
        self._question = question
        self._records: dict[int, Record] = {}
        self._matched: set[Path] = set()
        self._all_columns = columns_of(items) if self.opens and len(items) > 1 else []
        self._columns = [column for column in self._all_columns if not column.nested]
        self._scores = self._search()
        self.score = max(self._scores.values(), default=0.0)
        self.relevance = max(map(self._relevance, self._columns), default=0.0)

    def record(self, row: int) -> Record:
        if row not in self._records:
            self._records[row] = Record(self.items[row], self._question, self)
        return self._records[row]

    @property
    def singles_out(self) -> bool:
        return self.score >= _SURE_SCORE or bool(self._measures)

    @cached_property
    def constants(self) -> set[Path]:
        return {one.path for one in self._columns if len(one.rows) == len(self.items) and one.constant}

    @cached_property
    def label(self) -> Path | None:
        """The column that best tells the rows apart."""

        def telling(column: Column) -> float:
            plain = {Kind.PHRASE: 0.25, Kind.DATE: 0.15, Kind.PROSE: 0.1}.get(column.kind, 0.05)
            name = max(naming(column.path, column.kind), 0.2 * is_id(column.path), plain)
            filled = len(column.filled) / len(self.items)
            return name * (0.1 + column.variety) * math.pow(filled, 1.5) / (3 + len(column.path))

        usual = [column for column in self._columns if 3 * len(column.filled) > len(self.items)]
        return max(usual, key=telling).path if usual else None

    @cached_property
    def columns(self) -> list[tuple[float, Path]]:
        """The others that a table could have, each with its cost, cheapest first."""
        ranked = []
        for column in self._columns:
            cost = usual_cost(column.path, column.kind) + 0.5 * max(0, len(column.path) - 1)
            cost += 1.5 * (1 - len(column.filled) / len(self.items)) + (column.path in self.constants)
            relevance = self._relevance(column)
            # When no row is singled out, the question may be about this field in every row.
            asked = relevance > 0.55 and column.kind is not Kind.PROSE and not self.singles_out
            ranked.append(
                (1.8 - relevance if asked else 1.6 + 0.6 * cost * (1 - 0.85 * relevance), column.path)
            )
        return sorted((entry for entry in ranked if entry[1] != self.label), key=lambda entry: entry[0])

    @cached_property
    def matches(self) -> list[tuple[float, int]]:
        """Each row's cost, best first. Equal matches go by the order that was asked for."""
        sign = 1 if self._question.wants_low_end else -1

        def place_of(row: int) -> tuple[float, float, int]:
            size = self._measures[0].size_at(row) if self._measures else None
            return -self._scores[row], math.inf if size is None else sign * size, row

        rows = heapq.nsmallest(_MOST_MATCHES, self._scores, key=place_of)
        doubt = max(0.0, _SURE_SCORE - self.score)
        return [
            (doubt + 1.8 * (1 - self._scores[row] / self.score) + 0.3 * math.log2(1 + place), row)
            for place, row in enumerate(rows)
        ]

    @cached_property
    def orders(self) -> list[Order]:
        """Both ends of each likely column: words do not settle it, as the longest-running began earliest."""
        orders = []
        for place, column in enumerate(self._measures):
            cost = 0.5 * (1 - self._relevance(column)) + 0.25 * place
            low, high = _ENDS[column.kind]
            name = ".".join(column.path) or "value"
            lowest, highest = column.ends(3)
            other_end = 0.4 if column.kind is Kind.DATE else 0.9
            wants_low = self._question.wants_low_end
            orders.append(Order(f"{low} {name}", column.path, lowest, cost + other_end * (not wants_low)))
            orders.append(Order(f"{high} {name}", column.path, highest, cost + other_end * wants_low))
        if self._question.wants_first:
            orders.append(Order("first", (), [0], 0.3))
        elif self.columns and 0 not in (row for _, row in self.matches[:3]):
            # An API puts its best result first, and one record shows what fields there are.
            orders.append(Order("first", (), [0], 1.5 if orders or self.matches else 0.7))
        if self._question.wants_last:
            orders.append(Order("last", (), [len(self.items) - 1], 0.8))
        return sorted(orders, key=lambda order: order.cost)

    @cached_property
    def tallies(self) -> list[tuple[Path, Counter[Value]]]:
        """For "how many are open?": how often each value occurs, in columns that have few."""
        tallies = []
        for column in self._columns if self._question.wants_count else ():
            named = column.path and self._question.mentions(column.path[-1]) > 0.8
            if column.kind in (Kind.PHRASE, Kind.FLAG) and (named or column.path in self._matched):
                tally = column.tally(min(_MOST_GROUPS, len(self.items) // 2))
                if tally:
                    tallies.append((column.path, tally))
        return tallies[:3]

    @cached_property
    def _measures(self) -> list[Column]:
        """The columns that a superlative may be about, likeliest first."""
        if not self._question.wants_extreme:
            return []

        def likelihood(column: Column) -> float:
            unlikely = is_id(column.path) or column.kind is Kind.LIST
            doubt = 0.3 * unlikely + 0.1 * (column.kind is Kind.DATE) + 0.15 * len(column.path)
            return self._relevance(column) + 0.1 * column.variety - doubt

        measures = [column for column in self._columns if column.kind in _ENDS and not column.constant]
        measures = [
            one for one in measures if one.path != ("id",) or self._question.mentions("id")
        ] or measures
        return sorted(measures, key=likelihood, reverse=True)[:_MOST_ORDERS]

    def _relevance(self, column: Column) -> float:
        return self._question.relevance(column.path, column.kind)

    def _search(self) -> dict[int, float]:
        terms = self._question.terms
        search = Search(self._question, terms, len(self.items))
        searched = [column for column in self._all_columns if terms and column.kind in _SEARCHED]
        has_digits = any(not term.word.isalpha() for term in terms)
        links = [column for column in searched if column.kind is Kind.LINK]
        # Links go last, and only a few: they mostly repeat the other fields.
        for column in [column for column in searched if column.kind is not Kind.LINK] + links[:_MOST_LINKS]:
            if column.kind in (Kind.NUMBER, Kind.DATE) and not has_digits:
                continue
            weight = 0.3 if column.kind is Kind.LINK else 0.8 + 0.3 * naming(column.path, column.kind)
            weight *= (1 + 0.4 * self._relevance(column)) * 0.92 ** max(0, len(column.path) - 1)
            digits_only = column.kind in (Kind.NUMBER, Kind.DATE)
            if search.scan(column.rows, column.values, weight, digits_only=digits_only):
                self._matched.add(column.path)
        return search.scores()


_ENDS = {Kind.NUMBER: ("lowest", "highest"), Kind.DATE: ("earliest", "latest"), Kind.LIST: ("fewest", "most")}
