"""Finds the longest rendering that fits, with few calls to a counter that may be slow."""

from collections.abc import Callable

from treecall.models.engines.engine import TokenCounter
from treecall.models.tokens import LocalCounter

_ATTEMPTS = 5
_USUAL_CHARS_PER_TOKEN = 2.5
_PLENTY_OF_CHARS_PER_TOKEN = 5
_CUT_WORD_TOKENS = 16
_MOST_BYTES_PER_TOKEN = 64
_MOST_BYTES_COUNTED = 500_000
_FULL_ENOUGH = 0.93


class Allowance:
    """A limit in tokens. It relies on one fact about tokenizers: a token is at least a byte."""

    def __init__(self, limit: int, count: TokenCounter) -> None:
        self._limit = limit
        self._count = count
        self._counted: dict[str, int] = {}
        self.most_bytes = max(limit, min(limit * _MOST_BYTES_PER_TOKEN, _MOST_BYTES_COUNTED))
        """Longer texts are taken not to fit."""

    def fits(self, text: str) -> bool:
        count, limit = self._count, self._limit
        if isinstance(count, LocalCounter) and limit < len(text) < _USUAL_CHARS_PER_TOKEN * limit:
            return count.surely_fits(text, limit) or self._tokens(text) <= limit
        # Its start is usually enough to show that a long text does not fit.
        start = text[: _PLENTY_OF_CHARS_PER_TOKEN * limit]
        if 2 * len(start) < len(text) <= self.most_bytes and self._tokens(start) > limit + _CUT_WORD_TOKENS:
            return False
        return self._tokens(text) <= limit

    def fill(self, render: Callable[[int], str]) -> str:
        """`render(size)` gives a text of about `size` characters."""
        best = None
        fitting, too_large = -1, self.most_bytes + 1
        size = min(int(self._limit * _USUAL_CHARS_PER_TOKEN), self.most_bytes)
        for attempts_left in reversed(range(_ATTEMPTS)):
            text = render(size)
            tokens = self._tokens(text)
            if tokens <= self._limit:
                best, fitting = text, size
                if tokens >= self._limit * _FULL_ENOUGH:
                    break
            else:
                too_large = size
            size = int(size * 0.97 * self._limit / max(tokens, 1))
            if best is None and attempts_left <= 1:
                size //= 2
            if not fitting < size < too_large:
                size = max(0, (fitting + too_large) // 2)
        return best if best is not None else self._last_resort(render)

    def _last_resort(self, render: Callable[[int], str]) -> str:
        shortest = render(0)
        if self.fits(shortest):
            return shortest
        mark = "…"
        return shortest.encode()[: self._limit - len(mark.encode())].decode(errors="ignore") + mark

    def _tokens(self, text: str) -> int:
        """The count, or the length in bytes where that settles whether the text fits."""
        size = len(text.encode())
        if not self._limit < size <= self.most_bytes:
            return size
        if text not in self._counted:
            self._counted[text] = self._count(text)
        return self._counted[text]
