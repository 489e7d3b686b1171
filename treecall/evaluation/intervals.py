"""Computes 95% intervals that hold up on a few dozen tasks, and at rates of 0 and 1."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

_Z = 1.959964


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float
    low: float
    high: float


def wilson(successes: float, trials: int) -> Estimate:
    rate, pull = successes / trials, _Z**2 / trials
    centre = (rate + pull / 2) / (1 + pull)
    reach = _Z * sqrt(rate * (1 - rate) / trials + pull / (4 * trials)) / (1 + pull)
    return Estimate(rate, min(rate, max(0, centre - reach)), max(rate, min(1, centre + reach)))


def paired_difference(pairs: Sequence[tuple[bool, bool]]) -> Estimate:
    """Estimates the first rate less the second, by Newcombe's method 10 (Statistics in Medicine 17, 2635)."""
    cells, size = Counter(pairs), len(pairs)
    wins, others = (sum(side) for side in zip(*pairs, strict=True))
    first, second = wilson(wins, size), wilson(others, size)
    agreement: float = cells[True, True] * cells[False, False] - cells[True, False] * cells[False, True]
    if agreement > 0:
        agreement = max(agreement - size / 2, 0)
    margins = wins * (size - wins) * others * (size - others)
    correlation = agreement / sqrt(margins) if margins else 0

    def reach(one: float, other: float) -> float:
        return sqrt(max(0, one**2 - 2 * correlation * one * other + other**2))

    value = first.value - second.value
    return Estimate(
        value,
        value - reach(first.value - first.low, second.high - second.value),
        value + reach(first.high - first.value, second.value - second.low),
    )
