"""Reads dates in their local forms, and writes them as ISO 8601 does."""

import re
from collections.abc import Collection
from datetime import date, time

from treecall.parsing.sheets.readings import Cell, Doubt, Parsed
from treecall.parsing.sheets.sheet import quoted

DAY_FIRST, MONTH_FIRST = "day first", "month first"
_FIX = "write dates as 2024-01-31"
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for length in (3, 4, 9)
}
_TIME = re.compile(
    r"(?:T|,? )(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)? ?([ap]m)? ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?\Z", re.IGNORECASE
)
_YEAR_FIRST = re.compile(r"([12]\d{3})(?:[-/年]|\. ?)(\d\d?)(?:[-/月]|\. ?)(\d\d?)[日.]?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/]|\. ?)(\d\d?)\2((?:[12]\d)?\d\d)")
_WEEKDAY = r"(?:[^\W\d]{2,10}\.?, )?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_MONTH = r"(?P<month>[^\W\d]{3,10})\.?"
_NAMED = (
    re.compile(rf"{_WEEKDAY}{_DAY}[-/ ](?:de )?{_MONTH}(?:[-/ ]|, )(?:de )?(?P<year>(?:[12]\d)?\d\d)"),
    re.compile(rf"{_WEEKDAY}{_MONTH} {_DAY},? (?P<year>[12]\d{{3}})"),
)
_LAST_SHORT_YEAR = 68  # Two-digit years are read as POSIX reads them.


def is_date(cell: Cell) -> bool:
    return isinstance(cell, str) and bool(_by_order(_without_time(cell)[0]))


def parse_dates(cells: Collection[Cell], order: str | None) -> Parsed:
    """Reads a column's dates. If day and month could be either way, the other columns' `order` decides."""
    parts = {cell: _without_time(cell) for cell in cells if isinstance(cell, str)}
    written = dict.fromkeys(day for day, _ in parts.values())
    days = {day: found for day in written if (found := _by_order(day))}
    proofs: dict[str, str] = {}
    for day, by_order in days.items():
        if len(by_order) == 1:
            proofs.setdefault(next(iter(by_order)), day)
    proven = next(iter(proofs), None)
    order = proven or order
    values: dict[Cell, str] = {}
    doubt = None
    for cell, (day, clock) in parts.items():
        if not (by_order := days.get(day, {})):
            continue
        values[cell] = by_order.get(order or "", next(iter(by_order.values()))) + clock
        if doubt:
            continue
        if not all(by_order.values()):
            doubt = Doubt(cell, f"has a month's name that is not English; {_FIX}")
        elif order is None and by_order[DAY_FIRST] != by_order[MONTH_FIRST]:
            doubt = Doubt(cell, f"may be {by_order[DAY_FIRST]} or {by_order[MONTH_FIRST]}; {_FIX}")
        elif order not in by_order and proven:
            doubt = Doubt(cell, f"has day and month in another order than {quoted(proofs[proven])}; {_FIX}")
    notes = []
    if order and any(len(set(by_order.values())) > 1 for by_order in days.values()):
        notes.append(f"dates were read with the {order}, as other dates in the table show")
    if any(not re.search(r"\d{4}", day) for day in days):
        notes.append(f"two-digit years were read as 19{_LAST_SHORT_YEAR + 1} to 20{_LAST_SHORT_YEAR}")
    return Parsed(values, proven if len(proofs) == 1 else None, doubt, tuple(notes))


def _without_time(cell: str) -> tuple[str, str]:
    """Splits a cell into its day as written, and its time of day in ISO 8601."""
    if ":" not in cell or not (match := _TIME.search(cell)):
        return cell, ""
    hours, minutes, seconds, fraction, half, zone = match.groups("")
    hour = int(hours)
    if half:
        hour = hour % 12 + 12 * (half.lower() == "pm")
    try:
        clock = time(hour, int(minutes), int(seconds or 0))
    except ValueError:
        return cell, ""
    return cell[: match.start()], f"T{clock}{fraction}{zone.upper().replace('UTC', 'Z')}"


def _by_order(text: str) -> dict[str, str]:
    """Gives a date's ISO day under each order of day and month that fits.

    An unknown month's name gives empty days.
    """
    if match := _YEAR_FIRST.fullmatch(text):
        return _in_any_order(_iso(*match.groups()))
    if match := _YEAR_LAST.fullmatch(text):
        first, separator, second, year = match.groups()
        if len(year) == 2 and separator != "/" and len(first + second) < 4:
            return {}  # This is a version, such as 1.2.10.
        found = {DAY_FIRST: _iso(year, second, first), MONTH_FIRST: _iso(year, first, second)}
        if separator.startswith("."):
            return _in_any_order(found[DAY_FIRST])
        return {order: day for order, day in found.items() if day}
    for pattern in _NAMED:
        if match := pattern.fullmatch(text):
            if month := _MONTHS.get(match["month"].lower()):
                return _in_any_order(_iso(match["year"], month, match["day"]))
            if len(match["year"]) == 4 and pattern is _NAMED[0]:
                return {DAY_FIRST: "", MONTH_FIRST: ""}
    return {}


def _in_any_order(day: str | None) -> dict[str, str]:
    return {DAY_FIRST: day, MONTH_FIRST: day} if day else {}


def _iso(year: str, month: str | int, day: str) -> str | None:
    number = int(year)
    if len(year) == 2:
        number += 2000 if number <= _LAST_SHORT_YEAR else 1900
    try:
        return date(number, int(month), int(day)).isoformat()
    except ValueError:
        return None
