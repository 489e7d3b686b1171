import pytest
from hypothesis import given
from hypothesis import strategies as st

from treecall.evaluation.intervals import paired_difference, wilson
from treecall.evaluation.values import holds


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("About 1,234,567.", "1234567"),
        ("1\u202f234\u202f567 people", "1,234,567"),
        ("1.234.567,50 EUR", "1234567.5"),
        ("12,34,567", "1234567"),
        ("$30.00", "30"),
        ("12,5 km", "12.50"),
        ("42km", "42"),
        ("ids 3,4,5", "4"),
        ("It is \u22125.", "-5"),
        ("from 10-20", "20"),
        ("in 2020 100 came", "100"),
        ("**NEW\nYORK**", "New York"),
        ("首都是北京。", "北京"),
        ("on: true", True),
        ("\u20135 °C", "-5"),
        ("10\u201320", "20"),
        ("10%\u201320%", "20"),
        ("-$5", "-5"),
        ("about .5", "0.5"),
        ("It is...5", "5"),
        ("12km²", "12"),
        ("_Paris_", "Paris"),
        (r"Buenos\_Aires", "Buenos_Aires"),
        ("Port\u2011au\u2011Prince", "Port-au-Prince"),
        ("2024-03-01T10:30:00Z", "2024-03-01"),
        ("2024-03-01T10:30:00Z", "10:30"),
        ("2024-03-01T10:30:00Z", "10:30:00"),
        ("2024-03-01T10:30:00Z", "2024"),
        ("$30.00.", "$30"),
        ("10.0.0.1,10.0.0.2", "10.0.0.2"),
        ("- 5 km", "5 km"),
        ("3-5 km", "5 km"),
    ],
)
def test_a_value_is_found_however_it_is_written(text, value):
    assert holds(text, value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("420", "42"),
        ("4.2", "4"),
        ("1,234,567", "234"),
        ("-5", "5"),
        ("id 4f3a", "4"),
        ("item_7", "7"),
        ("0.125", "125"),
        ("7", "007"),
        ("Nigeria", "Niger"),
        ("new_york", "york"),
        ("new_york", "new"),
        ("about .5", "5"),
        ("\u20135 °C", "5"),
        ("-$5", "5"),
        ("12.5%", "5%"),
        ("-5%", "5%"),
        ("1,500 km", "500 km"),
        ("$30.50", "$30"),
        ("$30,000", "$30"),
        ("1.2.3.4", "1.2.3"),
        ("2026-11-11T11:11:11+11:00", "11"),
        ("550e8400-e29b-41d4-7716-446655440000", "7716"),
    ],
)
def test_a_part_of_another_value_is_not_found(text, value):
    assert not holds(text, value)


@given(st.integers(-(10**12), 10**12), st.sampled_from(["", ",", ".", " ", "'", "\u00a0"]))
def test_a_number_is_found_with_any_separator_and_its_neighbour_is_not(number, separator):
    text = f"It is {f'{number:,}'.replace(',', separator)}, I think."
    assert holds(text, str(number)) and not holds(text, str(number + 1))


@given(st.text("0123456789,. '-e_x"))
def test_any_digits_can_be_searched(text):
    assert holds(f"{text} and 7", "7")


def test_intervals_agree_with_newcombes_published_examples():
    single = wilson(81, 263)
    paired = paired_difference([(True, True)] * 36 + [(True, False)] * 12 + [(False, True)] * 2)
    assert (single.low, single.high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert (paired.low, paired.high) == pytest.approx((0.0569, 0.3404), abs=1e-4)


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1))
def test_a_difference_lies_within_its_interval(pairs):
    difference = paired_difference(pairs)
    assert -1.000001 <= difference.low <= difference.value <= difference.high <= 1.000001
