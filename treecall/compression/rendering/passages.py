"""Shortens text to the passages that bear on the question."""

import heapq
import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from treecall.compression.relevance.question import Question
from treecall.compression.relevance.search import Search

# A line or a sentence, or failing that some whole words. Very short lines go together.
_PASSAGE = re.compile(r".{30}[^\n.!?。]{0,250}+(?:[\n。]|[.!?]\s)|.{30}[^\n]{0,250}\s|.{1,280}", re.DOTALL)
_GAP = " […] "
_MOST_MATCHES = 300


def split(text: str) -> list[str]:
    """Joined again, the passages are the text."""
    return [match[0] for match in _PASSAGE.finditer(text)]


def cut(text: str, size: int, length: int | None = None) -> str:
    """The beginning, in about `size` characters. `length` is the whole's, if `text` is only its start."""
    if len(text) <= size:
        return text
    mark = _mark(length or len(text))
    return text[: max(0, size - len(mark))] + mark


def _mark(length: int) -> str:
    return f"…[cut, {length} chars in all]"


class Passages:
    def __init__(self, text: str, question: Question) -> None:
        self._text = text
        self._question = question

    def render(self, size: int) -> str:
        """The text in about `size` characters, in its own order."""
        if len(self._text) <= size or not self._matches:
            return cut(self._text, size)
        mark = _mark(len(self._text))
        room = size - len(mark)
        kept: set[int] = set()
        for at in self._by_worth():
            if at in kept or not 0 <= at < len(self._passages):
                continue
            needed = len(self._passages[at]) + (0 if at - 1 in kept else len(_GAP))
            if needed > room:
                break
            kept.add(at)
            room -= needed
        if not kept:
            best = self._matches[0][1]
            return (_GAP.lstrip() if best else "") + self._passages[best][: max(0, room)] + mark
        shown = ((_GAP if at and at - 1 not in kept else "") + self._passages[at] for at in sorted(kept))
        return "".join(shown).strip() + mark

    @cached_property
    def score(self) -> float:
        """That of the best passage."""
        return self._matches[0][0] if self._matches else 0.0

    @cached_property
    def _passages(self) -> list[str]:
        return split(self._text)

    @cached_property
    def _matches(self) -> list[tuple[float, int]]:
        if not self._question.terms:
            return []
        rows = range(len(self._passages))
        search = Search(self._question, [*self._question.terms, *self._question.related_terms()], len(rows))
        search.scan(rows, self._passages)
        scored = ((score, at) for at, score in search.scores().items())
        return heapq.nsmallest(_MOST_MATCHES, scored, key=lambda match: (-match[0], match[1]))

    def _by_worth(self) -> Iterator[int]:
        """Matches with their surroundings, since a heading matches and what follows it answers."""
        worth = [(0.55 * self.score, 0), (0.3 * self.score, len(self._passages) - 1)]
        for place, (score, at) in enumerate(self._matches):
            around = ((0, 1.0), (1, 0.7), (-1, 0.5), (2, 0.45), (3, 0.3), (4, 0.2))
            worth += [(score * share * (0.98**place if step else 1), at + step) for step, share in around]
        ranked = (at for _, at in sorted(worth, key=lambda entry: -entry[0]))
        return itertools.chain(ranked, range(len(self._passages)))
