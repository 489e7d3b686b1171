"""Catches what SQLite accepts and answers wrongly, such as a number that is compared with a date."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from sqlglot import exp

from treecall.errors import InvalidCall
from treecall.runtime.tables import cells
from treecall.runtime.tables.scans import NameResolver
from treecall.runtime.tables.strict_functions import DATE_FUNCTIONS, NUMBERS_AS_DATES, QUOTIENT
from treecall.runtime.tables.syntax import Node, as_sql, called, function

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between, exp.In)
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_NODES = (exp.Date, exp.TimeToStr, exp.CurrentDate, exp.CurrentTimestamp)


def mend_comparisons(query: Node, names: NameResolver) -> None:
    """Mends comparisons of a text with a number, since in SQLite every text sorts after every number.

    Raises `InvalidCall` for a column of numbers beside a date.
    """
    for comparison in list(query.find_all(*_COMPARISONS)):
        sides = list(comparison.iter_expressions())
        if any(map(_is_date, sides)):
            for side in sides:
                _refuse_numbers(side, names)
        if any(side.is_number for side in sides):
            for side in filter(_is_formatted, sides):
                side.replace(exp.cast(side.copy(), "REAL"))


def guard_divisions(query: Node) -> None:
    """Has each division checked for a remainder, unless the query plainly means to drop it."""
    for division in list(query.find_all(exp.Div, bfs=False))[::-1]:
        if not _drops_fraction(division):
            division.replace(function(QUOTIENT, division.this, division.expression))


class Spellings:
    """Finds the texts in one statement's conditions that match a column only in another case."""

    def __init__(self) -> None:
        self._met: set[tuple[str, str]] = set()
        self._nearly_met: dict[tuple[str, str], str] = {}

    @property
    def remarks(self) -> list[str]:
        return [
            f"`{name}` was compared with {text!r}, and the rows have {other!r}. Case counts in `=`."
            for (name, text), other in self._nearly_met.items()
            if (name, text) not in self._met
        ]

    def watch(self, query: Node, names: NameResolver, find: cells.Find) -> None:
        """Takes in the rows that the query's tables have now, which may be only some of them."""
        for comparison in query.find_all(exp.EQ, exp.NEQ, exp.In):
            sides = list(comparison.iter_expressions())
            texts = [one.name for one in sides if one.is_string and one.name.lower() != one.name.upper()]
            for side in sides if texts else ():
                if isinstance(side, exp.Column):
                    self._compare(side.name, texts, _values(side, names, find))

    def _compare(self, name: str, texts: list[str], values: Iterable[Any]) -> None:
        held = {one for one in values if isinstance(one, str)}
        by_folded = {one.casefold(): one for one in sorted(held)}
        for text in texts:
            if text in held:
                self._met.add((name, text))
            elif text.casefold() in by_folded:
                self._nearly_met[name, text] = by_folded[text.casefold()]


def _values(node: exp.Column, names: NameResolver, find: cells.Find) -> Iterator[Any]:
    """Gives everything that a column equals in some row."""
    found = names.resolve(node)
    if not (found and found.scan and found.column):
        return
    rows = found.scan.rows or []
    if found.column.kind not in ("name", "list"):
        yield from cells.plain_values(rows, found.column)
        return
    for row in rows:
        for entry in cells.entries(found.scan.table, row, found.column, find):
            yield from entry.accepted


def _is_date(node: Node) -> bool:
    if node.is_string:
        return bool(_DATE.match(node.name))
    if isinstance(node, exp.Cast):
        return node.to.is_type(*exp.DataType.TEMPORAL_TYPES)
    return isinstance(node, exp.CurrentDate | exp.CurrentTimestamp) or called(node) in ("date", "datetime")


def _is_formatted(node: Node) -> bool:
    return isinstance(node, exp.TimeToStr) or called(node) == "strftime"


def _refuse_numbers(side: Node, names: NameResolver) -> None:
    found = names.resolve(side) if isinstance(side, exp.Column) else None
    if not (found and found.scan and found.column and found.column.kind == "value"):
        return
    kinds = set(map(type, cells.plain_values(found.scan.rows or [], found.column))) - {type(None)}
    if kinds and all(issubclass(kind, int | float) for kind in kinds):
        raise InvalidCall(f"`{as_sql(side)}` holds numbers, and is compared with a date. {NUMBERS_AS_DATES}")


def _drops_fraction(division: exp.Div) -> bool:
    holder = division.parent
    while isinstance(holder, exp.Paren | exp.Div | exp.TsOrDsToTimestamp):
        holder = holder.parent
    if isinstance(holder, exp.Cast):
        return holder.to.is_type(*exp.DataType.INTEGER_TYPES)
    return isinstance(holder, (exp.Floor, *_DATE_NODES)) or bool(holder and called(holder) in DATE_FUNCTIONS)
