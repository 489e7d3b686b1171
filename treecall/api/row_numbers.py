"""Reads and writes the numbers by which a person picks a plan's rows, such as `2, 5-7`. The first is 1."""

import re
from collections.abc import Collection, Iterable
from itertools import groupby

from treecall.errors import RequestError

_RANGE = re.compile(r"([0-9]{1,9})(?:-([0-9]{1,9}))?")
_DASH = re.compile(r" ?[-\u2013] ?")
_GROUPED_DIGITS = re.compile(r"[0-9],0[0-9]{2}\b")
_MOST_RANGES = 12


class UnclearRows(RequestError):
    """It is not certain which rows a person means, so they have to be asked again."""


def read_rows(text: str, count: int) -> list[int]:
    """Returns the rows that `text` names in a plan of `count` rows, in order.

    Anything doubtful is an error, because a row that was meant and not understood would be sent.
    """
    parts = _DASH.sub("-", " ".join(text.split())).replace(",", " ").split()
    ranges = [_RANGE.fullmatch(part) for part in parts]
    if not ranges or not all(ranges) or _GROUPED_DIGITS.search(text):
        raise UnclearRows("Name rows by their numbers, such as 2, 5-7.")
    rows: list[int] = []
    for first, last in sorted((int(one[1]), int(one[2] or one[1])) for one in ranges if one):
        if first > last:
            raise UnclearRows(f"Write the range {first}-{last} as {last}-{first}.")
        if first < 1 or last > count:
            raise UnclearRows(f"There is no row {last if first else 0}; the rows are 1 to {count}.")
        rows += range(max(first, rows[-1] + 1) if rows else first, last + 1)
    return rows


def as_ranges(rows: Iterable[int]) -> str:
    """Writes ascending numbers as ranges, and gives only the first and the last of very many."""
    ranges = []
    for _, pairs in groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0]):
        run = [row for _, row in pairs]
        ranges.append(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]))
    if len(ranges) > _MOST_RANGES:
        ranges[_MOST_RANGES - 2 : -1] = ["..."]
    return ", ".join(ranges)


def named(rows: Collection[int]) -> str:
    return f"{'row' if len(rows) == 1 else 'rows'} {as_ranges(rows)}"
