"""Finds training rows whose task is, or is nearly, a task of an evaluation suite."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from treecall.tools.resources.words import words

NEARLY = 0.8
"""Two texts are nearly the same if they have this share of their pairs of neighbouring words in common."""

_LONG_RUN = 10


class Overlap:
    def __init__(self, tasks: Iterable[str]) -> None:
        self._tasks = [(task, _shingles(task)) for task in tasks]
        self._having: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        for at, (_, shingles) in enumerate(self._tasks):
            for shingle in shingles:
                self._having[shingle].append(at)

    def lookalike_of(self, text: str) -> str | None:
        own = _shingles(text)
        for at, shared in Counter(
            at for shingle in own for at in self._having.get(shingle, ())
        ).most_common():
            task, theirs = self._tasks[at]
            if shared >= NEARLY * len(own | theirs):
                return task
        return None


def long_runs(text: str) -> set[tuple[str, ...]]:
    """Gives a text's runs of words, of a length at which two texts rarely share one by chance."""
    said = words(text)
    return {tuple(said[at : at + _LONG_RUN]) for at in range(len(said) - _LONG_RUN + 1)}


def _shingles(text: str) -> set[tuple[str, str]]:
    said = ["", *words(text), ""]
    return set(pairwise(said))
