"""Implements `treecall data report`, which says how varied the rows are, and how near to test sets."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from treecall.learning.data.overlap import Overlap, long_runs
from treecall.learning.data.rows import Row
from treecall.retriever.encoder import Embedder, Floats
from treecall.tools.resources.words import words

ALIKE = 0.9
"""Two texts count as one from this cosine on."""
_MOST_COMPARED = 5000
_BLOCK = 1024
_SHOWN = 3


@dataclass(frozen=True, slots=True)
class Findings:
    text: str
    overlapping: set[str]
    """Some measure found these tasks in a test set."""


def findings(rows: Sequence[Row], suites: Mapping[str, Sequence[str]], encoder: Embedder) -> Findings:
    """Measures the rows' variety and overlap with `suites`, which has each test set's tasks. It blocks."""
    tasks = list(dict.fromkeys(asked for row in rows for asked in row.requests))
    vectors, overlapping = encoder.encode_queries(tasks), set[str]()
    lines = [
        f"{len(rows):,} rows, for {len(tasks):,} different tasks.",
        *_labels(rows),
        *_variety(tasks, vectors),
    ]
    for name, tests in suites.items():
        near, runs = Overlap(tests), {run for test in tests for run in long_runs(test)}
        cosines, nearest = _nearest(vectors, encoder.encode_queries(tests))
        found = {
            "have most of their word pairs in common with a test": {t for t in tasks if near.lookalike_of(t)},
            "share ten words in a row with a test": {t for t in tasks if not runs.isdisjoint(long_runs(t))},
            f"are within a cosine of {ALIKE} of a test": {
                tasks[at] for at in np.flatnonzero(cosines >= ALIKE)
            },
        }
        overlapping.update(*found.values())
        lines += ["", f"{name}, {len(tests):,} tests:", *(f"{len(v):8,} tasks {k}" for k, v in found.items())]
        lines.append(f"  The cosine to the nearest test is {cosines.mean():.2f} on average. The closest:")
        for at in np.argsort(-cosines)[:_SHOWN]:
            lines.append(f"    {cosines[at]:.2f} {tasks[at][:100]!r} and {tests[nearest[at]][:100]!r}")
    return Findings("\n".join(lines), overlapping)


def _labels(rows: Sequence[Row]) -> Iterable[str]:
    """Reports on the rows' kinds, tools and domains, which only synthesized rows are labelled with."""

    def values(key: str) -> list[str]:
        return [row.record[key] for row in rows if isinstance(row.record.get(key), str)]

    if kinds := Counter(values("kind")):
        yield "Rows by kind: " + ", ".join(f"{kind} {count:,}" for kind, count in kinds.most_common())
    if offers := [names.split() for names in values("offered")]:
        tools, domains = {name for offer in offers for name in offer}, set(values("domain"))
        yield f"{len(tools):,} tools in {len(domains):,} domains, {mean(map(len, offers)):.1f} to a prompt."


def _variety(tasks: Sequence[str], vectors: Floats) -> Iterable[str]:
    said = [words(task) for task in tasks]
    shares = []
    for size in (1, 2, 3):
        grams = [tuple(one[at : at + size]) for one in said for at in range(len(one) - size + 1)]
        shares.append(f"{len(set(grams)) / max(len(grams), 1):.0%}")
    yield f"A task has {mean(map(len, said)):.1f} words. Distinct 1-, 2- and 3-grams: {', '.join(shares)}."
    if len(tasks) > 1:
        some = vectors[:: -(-len(tasks) // _MOST_COMPARED)]
        closest = (some @ some.T - 2 * np.eye(len(some), dtype=np.float32)).max(axis=1)
        yield (
            f"The cosine to the nearest other task is {closest.mean():.2f} on average, "
            f"and {ALIKE} or more for {(closest >= ALIKE).mean():.0%}."
        )


def _nearest(vectors: Floats, others: Floats) -> tuple[Floats, list[int]]:
    cosines, places = [], []
    for start in range(0, len(vectors), _BLOCK):
        block = vectors[start : start + _BLOCK] @ others.T
        cosines.append(block.max(axis=1))
        places += block.argmax(axis=1).tolist()
    return np.concatenate(cosines), places
