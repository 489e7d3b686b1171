"""Finds a table's header among the first rows, below any titles."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from treecall.parsing.sheets.columns import kind_of
from treecall.parsing.sheets.readings import Cell, text_of

SAMPLE_ROWS = 100
_MOST_TITLES = 30
_YEAR = re.compile(r"(19|20)\d\d")
_ADDRESS = re.compile(r"\S+@\S+\.\w+|https?://\S+")
_BRACKETED = re.compile(r"\(.*\)|\[.*\]")

Row = Sequence[Cell]


@dataclass(frozen=True, slots=True)
class Header:
    """A header lies in the rows from `start` up to `end`. Titles come before it, and records after."""

    start: int
    end: int
    names: list[str]


def find_header(rows: Sequence[Row], apart: Sequence[bool]) -> Header:
    """Finds the header among rows that are equally long, and of which none is empty.

    `apart` says which rows had an empty row above them.
    """
    start = _start(rows, apart)
    names = [text_of(cell) for cell in rows[start]]
    below = rows[start + 1 : start + 2]
    if below and _is_record(rows[start], below[0]):
        return Header(start, start, [""] * len(names))
    if below and _continues_header(below[0], rows[start + 2 :]):
        parts = [text_of(cell) for cell in below[0]]
        if all(name for name, part in zip(names, parts, strict=True) if part):
            return Header(start, start + 2, names)
        return Header(start, start + 2, _under_groups(names, parts, [bool(part) for part in parts]))
    counts = Counter(names)
    repeated = [bool(name) and counts[name] > 1 for name in names]
    if start and any(repeated) and filled(rows[start - 1]) > 1:
        names = _under_groups([text_of(cell) for cell in rows[start - 1]], names, repeated, keep=True)
    return Header(start, start + 1, names)


def filled(row: Row) -> int:
    return len(row) - row.count("")


def heads_values(row: Row, below: Row) -> bool:
    """Says whether a row has only labels, and one of them stands above a number or a date."""
    return _is_labels(row) and any(
        cell != "" and _is_value(under) for cell, under in zip(row, below, strict=True)
    )


def _start(rows: Sequence[Row], apart: Sequence[bool]) -> int:
    counts = [filled(row) for row in rows]
    top = range(min(len(rows) - 1, _MOST_TITLES))
    # Details of an export are pairs of a name and a value, set apart from the table by an empty row.
    for index in top[1:]:
        if counts[index - 1] > 2:
            break
        if apart[index] and counts[index] > 1 and heads_values(rows[index], rows[index + 1]):
            is_table = index > 2 and all(kind_of(row[1]) == "number" for row in rows[1:index])
            if not is_table:
                return _below_groups(rows, index)
    widths = Counter(count for count in counts if count > 1)
    if not widths:
        return int(len(rows) > 2 and apart[1] and not apart[2] and _is_prose(rows[0]))
    usual = max(widths, key=lambda count: (widths[count], count))
    full = next(index for index, count in enumerate(counts) if count >= usual)
    if full >= _MOST_TITLES or full == len(rows) - 1:
        return next((index for index in top if counts[index] > 1), 0)
    if heads_values(rows[full], rows[full + 1]) or (
        full and 2 * max(counts[:full]) <= usual and _is_labels(rows[full])
    ):
        return _below_groups(rows, full)
    if full and _is_labels(rows[full]) and apart[full]:
        return full
    # The header leaves some columns without a name, or has years or dates for names.
    for index in range(full):
        if 2 * counts[index] > usual or (counts[index] > 1 and _is_labels(rows[index])):
            return index
    if full and rows[full - 1][0] == "" and _is_labels(rows[full - 1]):
        return full - 1
    return full


def _below_groups(rows: Sequence[Row], index: int) -> int:
    """Gives the header's row: `index`, or the next row if that has more distinct names, below group names."""
    if index + 2 < len(rows) and heads_values(rows[index + 1], rows[index + 2]):
        upper, lower = (set(row) - {""} for row in rows[index : index + 2])
        if len(lower) > len(upper):
            return index + 1
    return index


def _is_prose(row: Row) -> bool:
    return any(" " in text_of(cell) for cell in row)


def _is_value(cell: Cell) -> bool:
    return kind_of(cell) not in ("text", None) or _ADDRESS.fullmatch(text_of(cell)) is not None


def _is_labels(row: Row) -> bool:
    return all(cell == "" or (kind_of(cell) == "text" and not _is_value(cell)) for cell in row)


def _is_record(row: Row, below: Row) -> bool:
    """Says whether the first row is a record, with values of the same kinds as those below it."""
    values = [cell for cell in row if _is_value(cell)]
    if all(_YEAR.fullmatch(text_of(cell)) for cell in values):
        return False
    kinds = zip(map(kind_of, row), map(kind_of, below), strict=True)
    return all(upper == lower for upper, lower in kinds if upper and lower)


def _continues_header(row: Row, records: Sequence[Row]) -> bool:
    """Says whether a row holds units or further names: it has labels only where the records have values."""
    if not records or not any(kind_of(cell) == "text" for cell in row) or any(map(_is_value, row)):
        return False
    return all(
        kind_of(cell) is None or _BRACKETED.fullmatch(text_of(cell)) or _is_value(under)
        for cell, under in zip(row, records[0], strict=True)
    )


def _under_groups(
    groups: list[str], names: list[str], chosen: list[bool], *, keep: bool = False
) -> list[str]:
    """Puts each group's name, which stands above its first column, before the names of its chosen columns."""
    spread: Iterable[str] = accumulate(groups, lambda last, group: group or last)
    own = names if keep else groups
    return [
        f"{group} {name}" if is_chosen else other
        for group, name, other, is_chosen in zip(spread, names, own, chosen, strict=True)
    ]
