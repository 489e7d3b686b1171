"""Finds the numbers and codes that a training example makes up, so that they are not taught."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from decimal import Decimal

_GROUPED = re.compile(r"(?<=\d)[,\u00a0\u202f](?=\d{3}(?!\d))")
_NUMBER = re.compile(r"\d{1,30}(?:\.\d{1,30})?")
# A word with a digit and a letter in it, such as an order's code.
_CODE = re.compile(r"\b(?=\w{0,80}\d)(?=\w{0,80}[^\W\d_])\w{6,80}\b")
_FEWEST_DIGITS = 3
"""A number with fewer digits is likely to be a count, or a position in a list."""
_YEARS = range(1900, 2101)
_SCALES = (Decimal("0.001"), Decimal("0.01"), Decimal(100), Decimal(1000))
"""These factors convert cents, percentages and kilometres. A factor of ten would be a dropped digit."""
_EXACT = Decimal("1e-9")
_MOST_OPERANDS = 50


def invented_values(answer: str, evidence: Iterable[str]) -> list[str]:
    """Finds the numbers and codes in an answer that the evidence neither has nor plainly leads to."""
    codes, numbers = _values(answer)
    if not codes and not numbers:
        return []
    text = "\n".join(evidence).lower()
    # In minified JSON a comma between digits parts two numbers, and in prose it groups one.
    known = {Decimal(number) for form in (text, _GROUPED.sub("", text)) for number in _NUMBER.findall(form)}
    ordered = sorted(known)
    return [code for code in codes if code.lower() not in text and not _is_quantity(code, known)] + [
        number for number in numbers if not _is_borne_out(number, ordered)
    ]


def _values(answer: str) -> tuple[list[str], list[str]]:
    numbers = _NUMBER.findall(_GROUPED.sub("", _CODE.sub(" ", answer)))
    return _CODE.findall(answer), [
        number for number in numbers if len(number.replace(".", "")) >= _FEWEST_DIGITS
    ]


def _is_quantity(code: str, known: set[Decimal]) -> bool:
    """Says whether a code is just a known number with its unit, such as 1200km."""
    quantity = re.fullmatch(r"(\d{1,30})[^\W\d]{1,4}", code)
    return quantity is not None and Decimal(quantity[1]) in known


def _is_borne_out(number: str, known: list[Decimal]) -> bool:
    """Says whether a number follows from the `known` ones, which are sorted.

    It may be one of them as it is, rounded or in another unit, or the sum, difference or product of two.
    """
    whole, _, fraction = number.partition(".")
    # Zeros at the end of a whole number may be rounding, if two digits come before them.
    places = -len(fraction) if fraction else len(whole) - max(len(whole.rstrip("0")), 2)
    value, step = Decimal(number), Decimal(10) ** places
    if not fraction and int(whole) in _YEARS:
        return True
    if _has_near(known, value, step) or any(_has_near(known, value * s, _EXACT) for s in _SCALES):
        return True
    # Among many numbers, some two give any value.
    few = known if len(known) <= _MOST_OPERANDS else []
    return any(
        _has_near(known, other, _EXACT)
        for one in few
        if one
        for other in (value - one, value + one, value / one)
    )


def _has_near(known: list[Decimal], value: Decimal, step: Decimal) -> bool:
    at = bisect_left(known, value)
    return any(abs(value - other) < step for other in known[max(at - 1, 0) : at + 1])
