"""Reads dates that move with the calendar, such as `start of week`, and finds the one behind a fixed date."""

import re
from datetime import date, timedelta

from dateutil.relativedelta import relativedelta

_UNITS = {
    "day": relativedelta(days=1),
    "week": relativedelta(weeks=1),
    "month": relativedelta(months=1),
    "quarter": relativedelta(months=3),
    "year": relativedelta(years=1),
}
_SHIFT = re.compile(rf" *([+-]) *([0-9]{{1,3}}) ({'|'.join(_UNITS)})s?")
_RELATIVE = re.compile(rf"(?:today|start of (week|month|quarter|year))((?:{_SHIFT.pattern}){{0,3}})")
_PERIODS = ("week", "month", "quarter", "year")
_DAYS_IN = {"week": 7, "month": 30, "quarter": 90, "year": 365}
_NEAR_DAYS = re.compile(r"\b(?:today|yesterday|tomorrow|overdue|now|days?|daily|hours?)\b")
_ROLLING = re.compile(r"\b(?:past|ago|within|(?:the|this) (?:last|next)|(?:last|next) \d+)\b")
_NAMED_PERIOD = re.compile(
    r"\b(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?|q[1-4]|(?:first|second|third|fourth) quarter)\b"
)
_OTHER_DAYS = [date(2001, 1, 1) + timedelta(days=37 * step) for step in range(12)]
"""Two expressions that agree on all of these days are one reading."""


def day_of(relative: str, today: date) -> date:
    """Gives the day that an expression means today. A week starts on Monday. Raises `ValueError`."""
    if not (found := _RELATIVE.fullmatch(relative.strip().lower())):
        raise ValueError("write a relative date such as `today -7 days` or `start of month -1 month`")
    day = _start_of(found[1], today)
    for sign, count, unit in _SHIFT.findall(found[2]):
        day += _UNITS[unit] * int(sign + count)
    return day


def relative_for(day: date, today: date, task: str) -> str | None:
    """Gives the expression that made this day out of today, if the task's English words bear out just one."""
    if _NAMED_PERIOD.search(task := task.lower()):
        return None
    for candidates in _candidates(task):
        if fitting := [one for one in candidates if day_of(one, today) == day]:
            readings = {tuple(day_of(one, other) for other in _OTHER_DAYS) for one in fitting}
            return fitting[0] if len(readings) == 1 else None
    return None


def _candidates(task: str) -> tuple[list[str], list[str]]:
    """Gives the expressions that the words suggest, and those that they only allow."""
    counts = [int(one) for one in re.findall(r"\b[0-9]{1,3}\b", task) if 0 < int(one) < 999]
    periods = [one for one in _PERIODS if re.search(rf"\b{one}(?:s|ly)?\b", task)]
    rolling, fixed = [], []
    for period in periods:
        rolling += _shifted("today", period, [*counts, 1])
        rolling += _shifted("today", "day", [_DAYS_IN[period] * count for count in (*counts, 1)])
        starts = [f"start of {period}", *_shifted(f"start of {period}", period, [1, *counts])]
        fixed += [*starts, *(f"{start} -1 day" for start in starts)]
    likely = [*rolling, *fixed] if _ROLLING.search(task) else fixed
    if _NEAR_DAYS.search(task):
        for count in (*counts, 0):  # "The last 7 days" may or may not count today.
            likely += _shifted("today", "day", [count, count - 1, count + 1])
    if not likely:
        return [], []
    # Any period may be cut off at the present.
    return [*likely, "today", "today +1 day"], ["today -1 day", *rolling]


def _shifted(anchor: str, unit: str, counts: list[int]) -> list[str]:
    usable = (count for count in counts if 0 < count < 1000)
    return [f"{anchor} {sign}{count} {unit}{'s' * (count > 1)}" for count in usable for sign in "-+"]


def _start_of(period: str | None, today: date) -> date:
    match period:
        case "week":
            return today - timedelta(days=today.weekday())
        case "month":
            return today.replace(day=1)
        case "quarter":
            return today.replace(month=today.month - (today.month - 1) % 3, day=1)
        case "year":
            return today.replace(month=1, day=1)
    return today
