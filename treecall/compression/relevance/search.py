"""Finds the question's words in a reply. No language is assumed: a word counts by its length and rarity."""

import math
import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, islice

from treecall.compression.relevance.shape import ABSENT, Shape
from treecall.compression.relevance.value_kinds import ValueKind

_FOCUS_CHARS = 2000
_MOST_TERMS = 40
_MOST_HITS = 200
_NORMALIZED_AT_ONCE = 512
"""Text is normalized this many characters at a time, since a run of combining marks takes quadratic time."""
_FAINT = 0.06
_ARGUMENT_WEIGHT = 0.6
_NAME = re.compile(r"(?<=[\w,] )[A-Z]\w+")
_ACCENT = re.compile("[\u0300-\u036f]")
_WIDE_PUNCTUATION = re.compile("[\xa0-\xbf\u2000-\u206f\u3000-\u3002]")
_SPACED = bytes(byte if byte == 0 or byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]+")
_WEIGHTS = {
    ValueKind.PHRASE: 1.0,
    ValueKind.PROSE: 0.8,
    ValueKind.CODE: 0.8,
    ValueKind.NUMBER: 0.8,
    ValueKind.DATE: 0.6,
    ValueKind.LINK: 0.3,
}


@dataclass(frozen=True, slots=True)
class SearchTerm:
    word: bytes
    start: bytes
    """Every form of the word begins with this, in folded text."""
    weight: float

    def finds(self, word: str) -> bool:
        """Says whether a word is a form of this term, such as its singular."""
        return f" {word} ".encode().startswith(self.start) or word.encode() == self.word[:-1]


def fold(text: str) -> bytes:
    """Puts text in lower case, without accents, with spaces for punctuation. NUL stays as a separator."""
    if not text.isascii():
        parts = (text[at : at + _NORMALIZED_AT_ONCE] for at in range(0, len(text), _NORMALIZED_AT_ONCE))
        text = "".join(unicodedata.normalize("NFKD", part) for part in parts)
        text = _WIDE_PUNCTUATION.sub(" ", _ACCENT.sub("", text.casefold()))
    return text.encode(errors="replace").lower().translate(_SPACED)


def ends_of(text: str) -> str:
    half = _FOCUS_CHARS // 2
    return text if len(text) <= _FOCUS_CHARS else f"{text[:half]} {text[-half:]}"


@lru_cache(maxsize=1024)
def terms_of(said: str, arguments: str) -> tuple[SearchTerm, ...]:
    weights = dict.fromkeys(_words(arguments), _ARGUMENT_WEIGHT)
    # A short word says little, unless it is written as a name.
    weights |= {
        word: min(1, (len(word) / 6) ** 2) if word.isascii() and word.isalpha() else 1
        for word in _words(said)
    }
    weights |= dict.fromkeys(_words(" ".join(_NAME.findall(said))), 1.0)
    # Where there are too many, longer words and numbers are the likelier to be rare.
    chosen = sorted(weights, key=lambda word: (word.isalpha(), -len(word)))[:_MOST_TERMS]
    return tuple(_term(word, weights[word]) for word in chosen)


def _words(text: str) -> list[str]:
    """Splits text into folded words. A script without spaces gives pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return "".join(f" {run[0][at : at + 2]} " for at in range(max(1, len(run[0]) - 1)))

    return _UNSPACED_SCRIPT.sub(pairs, fold(text.replace("\0", " ")).decode()).split()


def _term(word: str, weight: float) -> SearchTerm:
    if _UNSPACED_SCRIPT.match(word):
        return SearchTerm(word.encode(), word.encode(), weight)
    if not word.isalpha():
        return SearchTerm(word.encode(), f" {word} ".encode(), weight)
    start = f" {word} " if len(word) < 4 else f" {word[: max(4, len(word) - 2)]}"
    return SearchTerm(word.encode(), start.encode(), weight)


def search(cells: Sequence[str], terms: Sequence[SearchTerm]) -> Iterator[tuple[SearchTerm, int, float]]:
    """Yields each term that is found, with the position of its cell and a score.

    The only cell that holds a word scores about 0.5, or 1.5 if the word is the whole cell.
    """
    joined = " \0 ".join(cells)
    if joined.count("\0") >= len(cells):
        joined = " \0 ".join(cell.replace("\0", " ") for cell in cells)
    text, found = b" %b " % fold(joined), list[tuple[SearchTerm, int, float]]()
    covered: dict[int, int] = defaultdict(int)
    ends: list[int] = []
    for term in terms:
        places = list(islice(_places(text, term.start), _MOST_HITS)) if term.weight > 2 * _FAINT else []
        if not places:
            continue
        holders = min(
            len(places) if len(places) < _MOST_HITS else len(places) * len(text) / places[-1], len(cells)
        )
        score = term.weight * math.log((len(cells) + 1) / holders) / math.log(len(cells) + 1)
        ends, last = ends or list(accumulate(len(cell) + 1 for cell in text.split(b"\0"))), -1
        for at in places if score > _FAINT else ():
            if (cell := bisect_right(ends, at)) != last:
                is_exact = term.start == term.word or text.startswith(b" %b " % term.word, at)
                found.append((term, cell, score * (1 if is_exact else 0.6)))
                covered[cell] += len(term.word) + 1
            last = cell
    # A cell that is all made of the question's words is probably what the question names.
    for term, cell, score in found:
        yield term, cell, score * (0.5 + min(1.0, covered[cell] / (len(cells[cell]) + 1)))


def _places(text: bytes, start: bytes) -> Iterator[int]:
    at = -1
    while (at := text.find(start, at + 1)) >= 0:
        yield at


def find_matches(shape: Shape, terms: Sequence[SearchTerm]) -> None:
    """Notes which rows of a shape have the question's words. Its inner shapes must be searched first."""
    best: dict[tuple[int, bytes], float] = {}
    with_digits = [term for term in terms if not term.word.isalpha()]
    for column in shape.columns:
        wanted = with_digits if column.kind in (ValueKind.NUMBER, ValueKind.DATE) else terms
        weight = (
            _WEIGHTS.get(column.kind, 0) * (1.15 if column is shape.label else 1) * 0.92 ** len(column.path)
        )
        if weight and wanted:
            cells = [
                one if type(one) is str else str(one) if type(one) in (int, float) else ""
                for one in column.values
            ]
            for term, row, score in search(cells, wanted):
                if cells[row] is not ABSENT:
                    column.hits[row] = column.hits.get(row, 0) + weight * score
                    best[row, term.word] = max(best.get((row, term.word), 0), weight * score)
        for member, score in column.inner.matches.items() if column.inner else ():
            row = bisect_right(column.starts, member) - 1
            column.hits[row] = max(column.hits.get(row, 0), score)
            best[row, b""] = max(best.get((row, b""), 0), 0.8 * score)
    for (row, _), score in best.items():
        shape.matches[row] = shape.matches.get(row, 0) + score
