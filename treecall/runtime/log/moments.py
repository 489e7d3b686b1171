"""Reads and writes the times of the audit log and the days of usage. Both are in UTC."""

import math
from contextlib import suppress
from datetime import UTC, date, datetime


def unix_time(given: object) -> float | None:
    """Reads a date, an ISO time or a Unix time."""
    if given is None:
        return None
    with suppress(ValueError):
        if math.isfinite(seconds := float(str(given))):
            return seconds
    try:
        moment = datetime.fromisoformat(str(given))
    except ValueError:
        raise ValueError(
            "write a date such as 2026-03-01, a time such as 2026-03-01T09:00:00Z, or a Unix time; "
            "in a URL, write + as %2B"
        ) from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def day_of(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).date()


def as_iso(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC):%Y-%m-%dT%H:%M:%SZ}"
