"""Finds the records that a phrase describes, where it is not quite the name of any."""

from collections.abc import Set

from treecall.runtime.grounding.facets import Facet, Sample
from treecall.runtime.grounding.phrases import roots_in

_CHARS_OF_A_TEXT = 2000
_MOST_OF_IT = 0.6


def described(sample: Sample, words: Set[str], first: Facet | None = None) -> list[int]:
    """Gives the rows that have all of the words in `first`, or else in their names, or else in any text.

    Failing that, one row counts if it alone has most of the words.
    """
    words = words - roots_in(sample.resource.noun)
    texts = [one for one in sample.facets.values() if one.column.kind == "value" and _is_text(one)]
    groups = [[first] if first else [], [one for one in texts if one.is_name], texts]
    counts: list[int] = []
    for facets in filter(None, groups if words else ()):
        counts = [len(words & _roots_of(facets, row)) for row in range(sample.size)]
        if whole := [row for row, count in enumerate(counts) if count == len(words)]:
            return whole
    best = [row for row, count in enumerate(counts) if count == max(counts)]
    return best if len(best) == 1 and counts[best[0]] >= max(_MOST_OF_IT * len(words), 2) else []


def singles_out(words: Set[str], facet: Facet, value: str) -> bool:
    """Says whether a value has more of a task's words than any other of its facet."""
    own = len(words & roots_in(value[:_CHARS_OF_A_TEXT]))
    others = (one for one in facet.values if isinstance(one, str) and one != value)
    return own > 0 and all(len(words & roots_in(one[:_CHARS_OF_A_TEXT])) < own for one in others)


def _is_text(facet: Facet) -> bool:
    return not (facet.is_parent or facet.is_moment or facet.is_opaque or facet.is_number or facet.is_flag)


def _roots_of(facets: list[Facet], row: int) -> set[str]:
    values = (value for facet in facets for value in facet.cells[row])
    return {root for one in values if isinstance(one, str) for root in roots_in(one[:_CHARS_OF_A_TEXT])}
