from datetime import date, datetime
from zoneinfo import ZoneInfo

import pytest

from treecall.runtime.saved import cron
from treecall.runtime.saved.dates import day_of, relative_for

THURSDAY = date(2027, 3, 18)


@pytest.mark.parametrize(
    ("task", "day", "relative"),
    [
        ("Closed this week", "2027-03-15", "start of week"),
        ("Closed this week", "2027-03-18", "today"),
        ("Closed last week", "2027-03-08", "start of week -1 week"),
        ("Closed last week", "2027-03-14", "start of week -1 day"),
        ("Closed in the past week", "2027-03-11", "today -1 week"),
        ("Closed in the last 3 days", "2027-03-15", "today -3 days"),
        ("Due yesterday", "2027-03-17", "today -1 day"),
        ("Due this month", "2027-03-31", "start of month +1 month -1 day"),
        ("Sales last quarter", "2026-10-01", "start of quarter -1 quarter"),
        ("Diese Woche geschlossen", "2027-03-15", None),
        ("Closed since the launch", "2027-03-15", None),
    ],
)
def test_a_date_is_traced_to_what_the_task_said(task, day, relative):
    assert relative_for(date.fromisoformat(day), THURSDAY, task) == relative
    assert relative is None or day_of(relative, THURSDAY).isoformat() == day


@pytest.mark.parametrize(
    ("task", "today", "day", "relative"),
    [
        ("Closed in the month of December", "2027-01-02", "2026-12-01", None),
        ("Closed in the quarter Q4", "2027-01-02", "2026-10-01", None),
        ("Closed this week up to today", "2027-01-04", "2027-01-04", None),
        ("Closed this month", "2027-02-01", "2027-02-01", None),
        ("Closed this week", "2027-01-05", "2027-01-04", "start of week"),
        ("Closed last week", "2027-01-04", "2026-12-28", "start of week -1 week"),
    ],
)
def test_a_named_month_or_a_day_with_two_readings_is_not_traced(task, today, day, relative):
    assert relative_for(date.fromisoformat(day), date.fromisoformat(today), task) == relative


def ticks(expression, start, count):
    berlin = ZoneInfo("Europe/Berlin")
    moment, found = datetime.fromisoformat(start).replace(tzinfo=berlin).timestamp(), []
    for _ in range(count):
        moment = cron.next_after(expression, "Europe/Berlin", moment)
        found.append(f"{datetime.fromtimestamp(moment, berlin):%d %H:%M %Z}")
    return found


def test_a_time_that_the_clocks_skip_is_due_once_when_they_have_jumped():
    assert ticks("10,30 2 * * *", "2027-03-27 12:00", 2) == ["28 03:00 CEST", "29 02:10 CEST"]


def test_a_time_that_the_clocks_repeat_is_due_once():
    assert ticks("30 2 * * *", "2027-10-30 12:00", 2) == ["31 02:30 CEST", "01 02:30 CET"]


def test_an_hourly_schedule_is_due_in_every_hour_that_passes():
    assert ticks("30 * * * *", "2027-10-31 01:45", 3) == ["31 02:30 CEST", "31 02:30 CET", "31 03:30 CET"]
    assert ticks("30 * * * *", "2027-03-28 01:15", 2) == ["28 01:30 CET", "28 03:30 CEST"]


@pytest.mark.parametrize("expression", ["", "* * * * * *", "61 * * * *", "R * * * *", "0 0 30 2 *", "daily"])
def test_a_bad_cron_expression_is_refused(expression):
    with pytest.raises(ValueError, match="cron expression"):
        cron.check(expression)
