"""Works out when a cron expression is due in a time zone, also on the days on which the clocks change."""

import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from croniter import croniter

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}
_RANDOM = re.compile(r"\b[rh]\b", re.IGNORECASE)
"""These random fields are refused, since each replica would draw another time for them."""
_WINDOWS = (60, 3600)


def check(expression: str) -> str:
    """Gives a cron expression back if it is valid. Raises `ValueError` if not."""
    fields = _fields(expression)
    if len(fields) != 5 or _RANDOM.search(expression) or not croniter.is_valid(" ".join(fields)):
        raise ValueError("write a cron expression of five fields, such as `0 9 * * mon`, or `@daily`")
    try:
        next_after(expression, "UTC", datetime.now(UTC).timestamp())
    except ValueError:
        raise ValueError("this cron expression names a day that never comes") from None
    return expression


def next_after(expression: str, zone_name: str, moment: float) -> float:
    """Gives the first time after `moment` at which the expression is due."""
    fields, zone = _fields(expression), ZoneInfo(zone_name)
    local = datetime.fromtimestamp(moment, zone)
    if fields[1] == "*":  # It is due in every hour that passes, whatever the clock calls that hour.
        times = croniter(" ".join(fields), local)
        while (due := float(times.get_next(float))) <= moment:
            pass
        return due
    times = croniter(" ".join(fields), local.replace(tzinfo=None))
    while (due := _first_instant(times.get_next(datetime), zone)) <= moment:
        pass
    return due


def latest_between(expression: str, zone_name: str, start: float, end: float) -> float | None:
    """Gives the last time from `start` to `end` at which it was due, without going through all of them."""
    for since in (*(end - window for window in _WINDOWS if end - window > start), start):
        latest, due = None, next_after(expression, zone_name, since - 1)
        while due <= end:
            latest, due = due, next_after(expression, zone_name, due)
        if latest is not None:
            return latest
    return None


def _fields(expression: str) -> list[str]:
    return _ALIASES.get(expression.strip().lower(), expression).split()


def _first_instant(wall: datetime, zone: ZoneInfo) -> float:
    """Gives the first instant of a local time.

    One that the clocks skip is due when they have jumped, and one that they repeat is due once.
    """
    while True:
        instant = wall.replace(tzinfo=zone, fold=0).timestamp()
        if datetime.fromtimestamp(instant, zone).replace(tzinfo=None) == wall:
            return instant
        wall += timedelta(minutes=1)
