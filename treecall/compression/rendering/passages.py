"""Shortens text to the passages that bear on the question."""

import heapq
import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from treecall.compression.relevance.search import SearchTerm, search
from treecall.compression.rendering.sizes import Ruler

# A line or a sentence, or failing that some whole words. Very short lines go together.
_PASSAGE = re.compile(r".{30}[^\n.!?。]{0,250}+(?:[\n。]|[.!?]\s)|.{30}[^\n]{0,250}\s|.{1,280}", re.DOTALL)
_GAP = " […] "
_MOST_MATCHES = 100
_MARK_TOKENS = 12
_AROUND = ((0, 1.0), (1, 0.7), (-1, 0.5), (2, 0.45), (3, 0.3), (4, 0.2))


def split(text: str) -> list[str]:
    """Splits text into passages, which give the text back when they are joined."""
    return _PASSAGE.findall(text)


def cut(text: str, ruler: Ruler, room: float, length: int | None = None) -> str:
    """Cuts a text to its beginning, and marks the cut. `length` is that of the text as it came."""
    if ruler.start_of(text, room) == text:
        return text
    return ruler.start_of(text, room - _MARK_TOKENS) + _mark(length or len(text))


def _mark(length: int) -> str:
    return f"…[cut, {length} chars in all]"


class Passages:
    def __init__(self, text: str, terms: Sequence[SearchTerm], ruler: Ruler) -> None:
        self._text, self._ruler = text, ruler
        self._passages = split(text) if terms else []
        scores: dict[int, float] = defaultdict(float)
        for _, at, score in search(self._passages, terms):
            scores[at] += score
        self._matches = heapq.nlargest(_MOST_MATCHES, sorted(scores.items()), key=lambda match: match[1])

    def render(self, room: float) -> str:
        """Gives the best passages that fit in `room` tokens, in the order of the text."""
        if not self._matches or self._ruler.start_of(self._text, room) == self._text:
            return cut(self._text, self._ruler, room)
        room -= _MARK_TOKENS
        kept: dict[int, str] = {}
        for at in self._by_worth():
            if at not in kept and 0 <= at < len(self._passages):
                size = self._ruler(self._passages[at].encode()) + (0 if at - 1 in kept else 3)
                if size > room:
                    kept = kept or {at: self._ruler.start_of(self._passages[at], room)}
                    break
                kept[at], room = self._passages[at], room - size
        shown = ((_GAP if at and at - 1 not in kept else "") + kept[at] for at in sorted(kept))
        return "".join(shown).strip() + _mark(len(self._text))

    def _by_worth(self) -> Iterator[int]:
        """Orders the passages, matches and their surroundings first: what follows a heading answers it."""
        best = self._matches[0][1]
        worth = [(0.55 * best, 0), (0.3 * best, len(self._passages) - 1)]
        for place, (at, score) in enumerate(self._matches):
            worth += [(score * share * (0.98**place if step else 1), at + step) for step, share in _AROUND]
        ranked = (at for _, at in sorted(worth, key=lambda entry: -entry[0]))
        return itertools.chain(ranked, range(len(self._passages)))
