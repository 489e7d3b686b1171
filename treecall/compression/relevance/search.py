"""Scores rows of text by the question's words. The scanning is done by `bytes.find`, a batch at a time."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import cast

from treecall.compression.formats.json_values import Value
from treecall.compression.relevance.question import Question, Term, fold

_BATCH = 1000
_BATCH_CHARS = 1_000_000
_CELL_CHARS = 100_000
_MOST_HITS = 1500
"""For one word. A word as common as that says little, and each hit costs time."""
_WORD_BYTES = 40


def searchable(value: Value) -> str:
    return value if isinstance(value, str) else value.decode() if isinstance(value, bytes) else ""


def _joined(cells: Sequence[Value]) -> str:
    """With NUL between them. Cells all of one type, as they mostly are, need no look at each."""
    with suppress(TypeError):
        if isinstance(cells[0], bytes):
            return b" \0 ".join(cast("Sequence[bytes]", cells)).decode()
        text = " \0 ".join(cast("Sequence[str]", cells))
        if len(text) <= _BATCH_CHARS and text.count("\0") < len(cells):
            return text
    return " \0 ".join([searchable(cell)[:_CELL_CHARS].replace("\0", " ") for cell in cells])


class Search:
    def __init__(self, question: Question, terms: Sequence[Term], rows: int) -> None:
        self._question = question
        self._rows = rows
        self._found: dict[Term, dict[int, float]] = {term: {} for term in terms}
        self._hits_left = dict.fromkeys(terms, _MOST_HITS)

    def scan(
        self, rows: Sequence[int], cells: Sequence[Value], weight: float = 1.0, *, digits_only: bool = False
    ) -> bool:
        """Look through one column, each of whose cells belongs to a row. True if a word was found."""
        found = False
        for first in range(0, len(cells), _BATCH):
            wanted = [
                term
                for term, left in self._hits_left.items()
                if left and not (digits_only and term.word.isalpha())
            ]
            if not wanted:
                break
            batch = cells[first : first + _BATCH]
            text = b" %b " % fold(_joined(batch))
            by_cell: dict[int, dict[Term, float]] = defaultdict(dict)
            for term in wanted:
                for at, likeness in self._hits(term, text):
                    by_cell[at][term] = max(likeness, by_cell[at].get(term, 0.0))
            for at, terms in by_cell.items():
                # A cell that is all made of the question's words is probably what the question names.
                covered = min(
                    1.0, sum(len(term.word) + 1 for term in terms) / (len(searchable(batch[at])) + 1)
                )
                for term, likeness in terms.items():
                    scores, row = self._found[term], rows[first + at]
                    scores[row] = max(scores.get(row, 0.0), weight * likeness * (0.5 + covered))
                found = True
        return found

    def scores(self) -> dict[int, float]:
        """Only rows that stand out. One that alone holds a word scores about 0.5, and 1.5 as a whole cell."""
        total: dict[int, float] = defaultdict(float)
        for term, scores in self._found.items():
            if not scores:
                continue
            holders = len(scores) if self._hits_left[term] else len(scores) * self._rows / (1 + max(scores))
            rarity = math.log((self._rows + 1) / holders) / math.log(self._rows + 1)
            usual = min(scores.values()) if len(scores) == self._rows else 0.0
            for row, score in scores.items():
                # Where all hold the word, as a search's results do, the closer matches still stand out.
                total[row] += term.weight * max(rarity, 0.15) * (score - usual)
        return {row: score for row, score in total.items() if score > 0.05}

    def _hits(self, term: Term, text: bytes) -> Iterator[tuple[int, float]]:
        cell = before = 0
        at = text.find(term.start)
        while at >= 0 and self._hits_left[term]:
            self._hits_left[term] -= 1
            cell += text.count(0, before, at)
            if likeness := self._likeness(term, text[at : at + _WORD_BYTES]):
                yield cell, likeness
            before, at = at, text.find(term.start, at + 1)

    def _likeness(self, term: Term, found: bytes) -> float:
        word = found.split(None, 1)[0]
        if word == term.word or not term.start.startswith(b" "):
            return 1.0
        stem = self._question.stem
        if stem(word.decode(errors="ignore")) == stem(term.word.decode()):
            return 0.85
        return 0.4 if len(term.start) > 4 else 0.0
