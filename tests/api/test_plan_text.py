"""How a plan is shown as text, and how rows are picked from it."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.api.plan_text import PlanText
from treecall.api.row_numbers import UnclearRows, as_ranges, read_rows
from treecall.runtime.log.waiting import Pending, WaitingWrite
from treecall.tools import Request


def write(number, tool="edit", method="PATCH", body="{}", **fields):
    request = Request(source="api", method=method, url=f"http://api.test/{number}", body=body)
    return WaitingWrite(id=f"write_{number}", tool=tool, request=request, body=body, **fields)


@pytest.mark.parametrize("text", ["2,5-7", " 7 2, 5 - 6,", "2 5\u20137 6", "5-6,5-7,2,2"])
def test_rows_as_people_type_them(text):
    assert read_rows(text, 9) == [2, 5, 6, 7]


@pytest.mark.parametrize("text", ["", "0", "2001", "3-", "-3", "7-5", "1-2-3", "two", "2 if", "1.5", "1,001"])
def test_doubtful_rows_are_an_error(text):
    with pytest.raises(UnclearRows):
        read_rows(text, 2000)


@given(st.sets(st.integers(1, 20), min_size=1))
def test_ranges_are_read_back(rows):
    assert read_rows(as_ranges(sorted(rows)), 20) == sorted(rows)


def test_a_long_plan_is_short_and_hides_no_operation_or_warning():
    batch = [write(number, body="x\n" * 500) for number in range(1, 20_001)]
    batch[776] = write(777, "remove", "DELETE")
    batch[899] = write(900, warning="It was sent before.")
    started = time.process_time()
    parts = PlanText(Pending(**dict(batch[0]), batch=batch)).parts()
    text = "\n".join(f"{heading}\n{text}" for heading, text, _ in parts)

    assert time.process_time() - started < 1 and len(text) < 30_000
    assert "DELETE http://api.test/777" in text and "rows 101-20000 not listed" in text
    assert parts[-1].text.splitlines() == [
        "19,999 x PATCH edit: rows 1-776, 778-20000",
        "1 x DELETE remove: row 777",
        "Row 900: It was sent before.",
    ]
