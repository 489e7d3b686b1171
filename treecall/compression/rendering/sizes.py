"""Measures sizes in tokens. A text is built by an estimate, which the model's tokenizer only checks."""

import string
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from treecall.models.engines.engine import TokenCounter

_PARTS = 64
"""A ruler's weights divide a token into this many parts."""
_MOST_COUNTS = 3
_MOST_BYTES_COUNTED = 500_000
_AIM, _SPARSE = 0.93, 0.7
# Tokens for each sign, fitted to SmolLM2's tokenizer on shortened replies.
_RATES = {
    string.ascii_lowercase: 0.21,
    string.ascii_uppercase: 0.45,
    " ": 0.05,
    '"': 0.6,
    ",:{}[]": 0.25,
    "_-/.": 1.3,
}
_SAMPLE_JSON = (
    '{"results":[{"full_name":"northwind/order-service","state":"open","created_at":"yesterday","labels":['
    '"needs-triage"],"owner":{"login":"oakhollow","site_admin":false},"title":"Invoices are sent twice '
    'after a retry","html_url":"https://example.com/northwind/issues"}],"next_cursor":null,"has_more":true}'
)
_SAMPLE_DIGITS = "20481337 9051 66 7340982 " * 4
_SAMPLE_SCRIPTS = "Привет, это заказ. 注文の状態を確認します。Größe " * 2


@dataclass(frozen=True, slots=True)
class Ruler:
    weights: bytes
    """This is the weight of each of the 256 bytes."""

    @classmethod
    def of(cls, digit: float = 1.0, foreign_byte: float = 0.5, others: float = 1.0) -> Self:
        rates = {sign: others * rate for signs, rate in _RATES.items() for sign in signs}
        rates |= dict.fromkeys(string.digits, digit)
        each = (rates.get(chr(byte), others) if byte < 128 else foreign_byte for byte in range(256))
        return cls(bytes(min(max(round(rate * _PARTS), 1), 255) for rate in each))

    @classmethod
    def for_tokenizer(cls, count: TokenCounter) -> Self:
        """Fits a ruler to a tokenizer, since each splits numbers, other scripts and JSON in its own way."""
        digit, foreign = (count(text) / len(text.encode()) for text in (_SAMPLE_DIGITS, _SAMPLE_SCRIPTS))
        return cls.of(digit, foreign, count(_SAMPLE_JSON) / cls.of()(_SAMPLE_JSON.encode()))

    def __call__(self, data: bytes) -> float:
        return sum(data.translate(self.weights)) / _PARTS

    def start_of(self, text: str, room: float) -> str:
        """Gives about as much of a text's beginning as fits in `room` tokens."""
        start = text[: max(int(8 * room), 0)]
        while (size := self(start.encode(errors="replace"))) > room and start:
            start = start[: int(len(start) * min(room / size, 0.97))]
        return start


USUAL = Ruler.of()


class Allowance:
    """Keeps text within a limit in tokens. It assumes only that a token is at least a byte."""

    def __init__(self, limit: int, count: TokenCounter, ruler: Ruler) -> None:
        self.limit, self.ruler, self._count = limit, ruler, count

    def may_fit(self, data: bytes, times: float = 1.4) -> bool:
        room = self.limit * times
        return len(data) <= room or (
            len(data) <= min(12 * room, _MOST_BYTES_COUNTED) and self.ruler(data) <= room
        )

    def fits(self, text: str) -> bool:
        if len(data := text.encode()) <= self.limit:
            return True
        surely_fits = getattr(self._count, "surely_fits", None)
        if surely_fits and len(data) < 2.5 * self.limit and surely_fits(text, self.limit):
            return True
        return self.may_fit(data) and self._count(text) <= self.limit

    def fill(self, render: Callable[[float], str]) -> str:
        """Gives a text that nearly fills the limit.

        `render(room)` gives a text of about so many tokens. They are counted only once if
        the estimate was right.
        """
        best, room = None, min(self.limit, _MOST_BYTES_COUNTED // 5) * _AIM
        for attempt in range(_MOST_COUNTS):
            text = render(room)
            tokens = self._count(text) if len(data := text.encode()) > self.limit else len(data)
            if tokens <= self.limit:
                best = text
                if attempt or tokens > _SPARSE * self.limit or self.ruler(data) < _SPARSE * room:
                    break
            elif best is not None:
                break
            room = min(room, self.ruler(data)) * self.limit / max(tokens, 1) * _AIM ** (1 + 3 * attempt)
        if best is not None or self.fits(text := render(0)):
            return text if best is None else best
        return text.encode()[: self.limit - len("…".encode())].decode(errors="ignore") + "…"
