"""Recognises rows of totals by their arithmetic and their shape, whatever their label says."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from treecall.parsing.sheets.readings import Reading

_SURE_TERMS = 4
_SURE_DIGITS = 4
_MOST_CLOSING_ROWS = 5
_ROUNDING = 0.01


@dataclass(frozen=True, slots=True)
class Totals:
    """Lists the rows that are totals, and the columns in which the last row only might be one."""

    rows: list[int] = field(default_factory=list)
    doubtful: list[int] = field(default_factory=list)


def find_totals(readings: Sequence[Reading], *, is_apart: bool) -> Totals:
    """Finds the rows of totals. `is_apart` says that an empty row stands above the last row."""
    numbers = {index: one.likely or one.values for index, one in enumerate(readings) if one.kind == "number"}
    last = len(readings[0].values) - 1
    if not numbers or last < 1:
        return Totals()
    if rows := _several(readings, list(numbers.values())):
        return Totals(rows)
    labels = [one for one in readings if _is_label(one, last)]
    if len(labels) > 1 or any(_counts_up(column) for column in numbers.values()):
        return Totals()
    given = {index: column for index, column in numbers.items() if column[last] is not None}
    sums = [index for index, column in given.items() if _is_sum(column[last], column[:last])]
    if 0 in given and 0 not in sums and not _is_label(readings[0], last):
        return Totals()
    gaps = sum(one.values[last] is None and one.values.count(None) == 1 for one in readings)
    stands_out = is_apart or gaps > 0 or any(one.kind != "text" for one in labels)
    all_add_up = bool(sums) and len(sums) == len(given)
    has_terms = any(_terms(given[index]) > 1 for index in sums)
    if stands_out and (has_terms or (all_add_up and last > 1)):
        return Totals([last])
    if has_terms and _is_no_accident([given[index] for index in sums]):
        return Totals([last])
    if all_add_up and ((has_terms and len(readings) > 1) or gaps > 1):
        return Totals(doubtful=sums)
    if gaps > 1 or (gaps and is_apart):
        return Totals(doubtful=[index for index, column in given.items() if index and _is_largest(column)])
    return Totals()


def _several(readings: Sequence[Reading], numbers: Sequence[Sequence[Any]]) -> list[int]:
    """Finds subtotals, or the rows of a closing sum with its tax, among rows that leave a column empty."""
    for reading in readings:
        count = len(reading.values)
        if reading.values[-1] is not None or not 2 <= reading.values.count(None) <= count - 2:
            continue
        rows = [row for row, value in enumerate(reading.values) if value is None]
        if any(sum(_is_label(one, row) for one in readings) > 1 for row in rows):
            continue
        is_closing = len(rows) <= _MOST_CLOSING_ROWS and rows[0] == count - len(rows)
        for column in numbers:
            if _closes_groups(column, rows):
                return rows
            above = column[: rows[0]]
            can_close = is_closing and sum(map(bool, above)) > 1 and not _counts_up(column)
            if can_close and any(column[row] and _is_sum(column[row], above) for row in rows):
                return rows
    return []


def _closes_groups(column: Sequence[Any], rows: Sequence[int]) -> bool:
    start = 0
    subtotals: list[float] = []
    for row in rows:
        if column[row] is None or not _is_sum(column[row], column[start:row] or subtotals):
            return False
        subtotals.append(column[row])
        start = row + 1
    return len(column) > 2 * len(rows)


def _is_label(reading: Reading, row: int) -> bool:
    if reading.values[row] is None:
        return False
    return reading.kind != "number" or (bool(reading.likely) and reading.likely[row] is None)


def _counts_up(column: Sequence[Any]) -> bool:
    """Says whether a column numbers the rows. If so, the last row is a record, even where 1 and 2 make 3."""
    first = column[0]
    return first is not None and all(value == first + row for row, value in enumerate(column))


def _is_sum(total: float, terms: Sequence[Any]) -> bool:
    known = list(filter(None, terms))
    # A spreadsheet adds up the exact values, and saves each of them rounded.
    slack = _ROUNDING * math.sqrt(len(known)) if isinstance(total, float) else 0
    return bool(known) and abs(sum(known) - total) <= min(slack, abs(total) / 1000) + 1e-9


def _is_no_accident(columns: Sequence[Sequence[Any]]) -> bool:
    """Says whether sums are too exact for chance. A few round numbers, like 10, 20 and 30, often add up."""
    digits = sum(len(f"{abs(column[-1]):f}".replace(".", "").strip("0")) for column in columns)
    return digits >= _SURE_DIGITS or (digits > 0 and max(map(_terms, columns)) >= _SURE_TERMS)


def _terms(column: Sequence[Any]) -> int:
    return sum(map(bool, column[:-1]))


def _is_largest(column: Sequence[Any]) -> bool:
    return bool(column[-1] > max(filter(None, column[:-1]), default=math.inf))
