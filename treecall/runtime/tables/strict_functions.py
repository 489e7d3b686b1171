"""Stands in for the parts of SQLite that would give a wrong value or NULL, and raise no error."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache, partial
from typing import Any

import apsw

from treecall.errors import InvalidCall

DATE_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime", "timediff")
QUOTIENT = "exact_quotient"
"""This SQL function divides as `/` does, and refuses to drop a remainder."""
NUMBERS_AS_DATES = (
    "For Unix seconds write date(x, 'unixepoch'), for milliseconds date(x / 1000, 'unixepoch'), "
    "and for Excel's serial number date('1899-12-30', x || ' days')."
)

_NUMBER = re.compile(r"\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?\s*")
_FIRST_JULIAN_DAY, _LAST_JULIAN_DAY = 1_721_425, 5_373_485
"""These bound the years 1 to 9999."""
_REMEMBERED = 4096
_QUOTED_CHARS = 40


def make_strict(database: apsw.Connection, plain: apsw.Connection) -> None:
    """Replaces the functions of `database` with ones that check what those of `plain` are given, and give."""
    for name in DATE_FUNCTIONS:
        checked = lru_cache(_REMEMBERED, typed=True)(partial(_date_function, plain, name))
        database.create_scalar_function(name, checked, deterministic=True)
    database.create_scalar_function(QUOTIENT, partial(_quotient, plain), 2, deterministic=True)


def _date_function(plain: apsw.Connection, name: str, *given: Any) -> Any:
    arguments, first = list(given), int(name == "strftime")
    end = first + (2 if name == "timediff" else 1)
    if None in given or "" in given[first:end]:
        return None
    unit = str(given[end]).lower() if given[end:] else ""
    for moment in given[first:end]:
        _refuse_bare_number(moment, unit)
    sql = f"SELECT {name}({', '.join('?' * len(given))})"
    if (result := plain.execute(sql, arguments).get) is not None:
        return result
    arguments[first:end] = map(_in_utc, given[first:end])
    if (result := plain.execute(sql, arguments).get) is not None:
        return result
    written = ", ".join(repr(one)[:_QUOTED_CHARS] for one in given)
    fix = "It takes a date such as '2024-01-31', and modifiers such as '-7 days' or 'start of month'."
    if unit == "unixepoch":
        fix = NUMBERS_AS_DATES
    raise InvalidCall(f"{name}({written}) cannot be worked out. {fix}")


def _refuse_bare_number(moment: Any, unit: str) -> None:
    """Refuses a number as a date, since SQLite takes Excel's 45293 for a Julian day in the year 4589 BC."""
    if unit in ("unixepoch", "julianday") or not _NUMBER.fullmatch(str(moment)):
        return
    number = float(moment)
    if number < _FIRST_JULIAN_DAY or (number > _LAST_JULIAN_DAY and unit != "auto"):
        raise InvalidCall(f"{str(moment)[:_QUOTED_CHARS]} is a number, and no date. {NUMBERS_AS_DATES}")


def _in_utc(moment: Any) -> Any:
    """Respells the forms of ISO 8601 that SQLite does not read, such as an offset with no colon."""
    with suppress(TypeError, ValueError, OverflowError):
        parsed = datetime.fromisoformat(moment)
        return (parsed.astimezone(UTC) if parsed.tzinfo else parsed).isoformat()
    return moment


def _quotient(plain: apsw.Connection, dividend: Any, divisor: Any) -> Any:
    quotient, exact = plain.execute("SELECT ?1 / ?2, 1.0 * ?1 / ?2", (dividend, divisor)).get
    if isinstance(quotient, int) and plain.execute("SELECT ? % ?", (dividend, divisor)).get:
        raise InvalidCall(
            f"{dividend} / {divisor} may mean {exact:g} or {quotient}, since both are integers. "
            "Write 1.0 * a / b to keep the fraction, or CAST(a / b AS INTEGER) to drop it."
        )
    return quotient
