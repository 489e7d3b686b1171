"""Splits a task into words and phrases, in a form in which they can be compared with records' values."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA
from Stemmer import Stemmer

from treecall.tools.resources.conventions import kind_of
from treecall.tools.resources.words import folded, split_words, stem

Key = tuple[str, ...]
"""A key is a text's words, without case, accents, punctuation or plural endings."""

LONGEST_KEY = 12
"""A value of more words than this is a text, and no name."""

# Scripts from Thai on are mostly written without spaces, so each of their letters counts as a word.
_WORD = re.compile(r"[^\W_\u0e00-\U0010ffff]+|[^\W_]")
_GLUE = frozenset("_-.@")
_QUOTED = re.compile(
    r"""(?<!\w)(?:"([^"]+)"|'([^']+)'|`([^`]+)`|«([^»]+)»|[“„]([^”“]+)[”“]|\u2018([^\u2019]+)\u2019)(?!\w)"""
)
_IDENTIFIER = re.compile(r"[^\W_]+(?:[_\-.@/:]+[^\W_]+)+|[^\W\d_]+\d\w*|\d+[^\W\d_]+\d\w*")
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n])[\s¿¡\"'(«]*$")
_SENTENCE = re.compile(r".+?(?:[.!?:](?=\s)|\Z)", re.DOTALL)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
WEEKDAYS = frozenset(("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"))
_DATE = re.compile(
    rf"\b(?:(\d\d?)(?:st|nd|rd|th)? (?:of )?)?({'|'.join(_MONTHS)})[a-z]*"
    r"\.?(?: (\d\d?)(?:st|nd|rd|th)?)?,? (\d{4})\b",
    re.IGNORECASE,
)
_DIGITS = re.compile(r"\d+")
_EXCEPTION = re.compile(
    r"\b(?:not|no|non|never|except|but|without|exclud\w+|besides|other|apart|aside|leaving|unless)\b|n['\u2019]t\b",
    re.IGNORECASE,
)
_REACH_OF_AN_EXCEPTION = 3
_SHARE_OF_FILLERS = 0.1
_SHORTEST_WITH_A_SLIP, _SHORTEST_WITH_TWO = 5, 12


class Span(NamedTuple):
    """A span has the places of a phrase's first word, and of the word after its last."""

    start: int
    end: int

    def holds(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def meets(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True, slots=True)
class Word:
    plain: str
    """This is the word without case and accents."""
    start: int
    end: int


def plain(text: str) -> str:
    """Takes the case and the accents off a text."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(one for one in letters if not unicodedata.combining(one))


@lru_cache(2**16)
def key_of(text: str) -> Key:
    return tuple(stem(plain(word)) for word in _WORD.findall(unicodedata.normalize("NFC", text)))


@lru_cache(2**16)
def root_of(word: str) -> str:
    """Gives a word's root, which is the same for `labelled` and `labels`, or `repos` and `repository`."""
    kind = kind_of(word)
    # A kind that is only the word with an ending cut off would be cut twice: `close` would not fit `closed`.
    whole = folded(word) if folded(word).startswith(kind) else kind
    return str(Stemmer("english").stemWord(whole))  # One cannot be shared between threads.


@lru_cache(2**16)
def roots_in(text: str) -> frozenset[str]:
    """Gives the roots of the words that carry a text's meaning. It splits `dueDate` too."""
    words = map(plain, _WORD.findall(split_words(text)))
    return frozenset(root_of(word) for word in words if not is_filler(word))


def is_same_name(one: str, other: str) -> bool:
    """Says whether two texts differ in no more than case, accents and punctuation."""
    return _WORD.findall(plain(one)) == _WORD.findall(plain(other))


def is_filler(word: str) -> bool:
    return word in _fillers()


@cache
def _fillers() -> frozenset[str]:
    from bm25s import stopwords  # It is slow to import.

    return frozenset(stopwords.STOPWORDS_EN_PLUS)


def is_slip(written: str, real: str) -> bool:
    """Says whether one plain text may be a misspelling of another. Another number makes another name."""
    if len(real) < _SHORTEST_WITH_A_SLIP or _DIGITS.findall(written) != _DIGITS.findall(real):
        return False
    most = 1 if len(real) < _SHORTEST_WITH_TWO else 2
    return OSA.distance(written, real, score_cutoff=most) <= most


class Said:
    """Holds what a user wrote, split into words and phrases."""

    def __init__(self, text: str, names: Sequence[str] = ()) -> None:
        """Splits a text into words. `names` are known to be names, and count as if they were quoted."""
        self._names = names
        self.text = text = unicodedata.normalize("NFC", text.encode(errors="replace").decode())
        self.words = [Word(plain(one[0]), one.start(), one.end()) for one in _WORD.finditer(text)]
        self.key: Key = tuple(stem(word.plain) for word in self.words)

    def at(self, span: Span) -> str:
        return self.text[self.words[span.start].start : self.words[span.end - 1].end]

    def sentence_at(self, span: Span) -> str:
        start = self.words[span.start].start
        return next(one[0] for one in _SENTENCE.finditer(self.text) if one.end() > start).strip()

    def has(self, text: str) -> bool:
        """Says whether the words of a text stand together in what the user wrote."""
        return self.find(text) is not None

    def find(self, text: str) -> Span | None:
        key = key_of(text)
        starts = range(len(self.key) - len(key) + 1) if key else ()
        return next((Span(at, at + len(key)) for at in starts if self.key[at : at + len(key)] == key), None)

    @cached_property
    def phrases(self) -> list[Span]:
        """Gives every run of words that may be a name. None cuts into an identifier such as `acme-labs`."""
        count = len(self.words)
        edges = [at for at in range(count + 1) if at in (0, count) or not self._is_glued(at)]
        return [Span(a, b) for a in edges for b in edges if a < b <= a + LONGEST_KEY]

    @cached_property
    def literals(self) -> list[Span]:
        """Gives the phrases that look like names: quoted ones, identifiers, and words with capitals."""
        found: list[Span] = []
        for span in (*self.quoted, *self.identifiers, *self._capitalized(self.quoted + self.identifiers)):
            if span.start < span.end and not any(span.meets(other) for other in found):
                found.append(span)
        return sorted(found)

    @cached_property
    def days(self) -> list[str]:
        """Gives the dates that name their month in English, in ISO form. A model reads any others itself."""
        found = []
        for day, month, other_day, year in _DATE.findall(self.text):
            with suppress(ValueError):
                found.append(
                    date(int(year), _MONTHS.index(month.lower()) + 1, int(day or other_day)).isoformat()
                )
        return found

    @cached_property
    def is_english(self) -> bool:
        fillers = sum(is_filler(word.plain) for word in self.words if word.plain[2:])
        return fillers >= _SHARE_OF_FILLERS * len(self.words)

    @cached_property
    def quoted(self) -> list[Span]:
        spans = list(map(self._span_of, _QUOTED.finditer(self.text)))
        spans += (one for one in map(self.find, self._names) if one and one not in spans)
        return [one for one in spans if one.start < one.end]

    @cached_property
    def identifiers(self) -> list[Span]:
        return list(map(self._span_of, _IDENTIFIER.finditer(self.text)))

    @cached_property
    def numbers(self) -> list[Span]:
        """Gives the whole numbers that stand alone."""
        alone = (one for one in self.phrases if one.end == one.start + 1)
        return [one for one in alone if self.words[one.start].plain.isdecimal()]

    def has_exception(self, before: Span | None = None) -> bool:
        """Says whether the text has an English word such as `except`, anywhere or just `before` a phrase."""
        if before is None:
            return bool(_EXCEPTION.search(self.text))
        first = self.words[max(before.start - _REACH_OF_AN_EXCEPTION, 0)]
        return bool(_EXCEPTION.search(self.text[first.start : self.words[before.start].start]))

    def without(self, spans: list[Span]) -> list[str]:
        """Gives the words outside these spans, as they were written."""
        taken = {at for span in spans for at in range(*span)}
        return [self.text[one.start : one.end] for at, one in enumerate(self.words) if at not in taken]

    def _is_glued(self, at: int) -> bool:
        between = self.text[self.words[at - 1].end : self.words[at].start]
        return bool(between) and set(between) <= _GLUE

    def _span_of(self, found: re.Match[str]) -> Span:
        inside = [at for at, word in enumerate(self.words) if found.start() <= word.start < found.end()]
        return Span(inside[0], inside[-1] + 1) if inside else Span(0, 0)

    def _capitalized(self, taken: list[Span]) -> Iterator[Span]:
        start = None
        for at, word in enumerate([*self.words, None]):
            is_name = word is not None and self._has_own_capital(word)
            is_name = is_name and not any(span.holds(Span(at, at + 1)) for span in taken)
            goes_on = word and at and self.text[self.words[at - 1].end : word.start] == " "
            if start is not None and not (is_name and goes_on):
                yield Span(start, at)
                start = None
            if is_name and start is None:
                start = at

    def _has_own_capital(self, word: Word) -> bool:
        is_first = _SENTENCE_START.search(self.text[max(word.start - 8, 0) : word.start])
        return self.text[word.start].isupper() and not is_first and not is_filler(word.plain)
