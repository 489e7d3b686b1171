"""What a focus asks for: words to look for, kinds of value, and the ends of an order."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import Stemmer

from treecall.compression.focus import Focus
from treecall.compression.formats.json_values import Path
from treecall.compression.relevance.value_kinds import Kind
from treecall.compression.relevance.vocabulary import RELATED, STOP_WORDS

_FOCUS_CHARS = 2000
_MOST_TERMS = 40
_KEY_CHARS = 80
_ARGUMENT_WEIGHT = 0.6
_RELATED_WEIGHT = 0.75
_PREFIX_WEIGHT = 0.7

_FILLERS = frozenset({"count", "num", "value", "date", "time"})
_KEY_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_FOREIGN_RUN = re.compile(rb"[\x80-\xff][^\0]{0,200}+[\x80-\xbf]*")
_ACCENT = re.compile(rb"\xcc[\x80-\xbf]")
_WIDE_PUNCTUATION = re.compile(rb"\xe2\x80[\x80-\xbf]|\xe3\x80[\x80-\x82]|\xc2[\xa1-\xbf]")
_SPACED = bytes(byte if byte == 0 or byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0e7f\u3040-\u9fff]+")

_WANTS = {
    Kind.DATE: r"when|date|day|year|ago|since|how (long|old)|(long|old|new|lat|earli|young)est|recent(ly)?",
    Kind.LINK: r"links?|urls?|website|download|fetch",
    Kind.NUMBER: r"how (?!do|to|can|is)\w+",
}
_SUPERLATIVE = (
    r"most|least|best|worst|top|max(imum)?|min(imum)?|peak|last|first|recent(ly)?"
    r"|(?!(requ|inter|sugg|for|cont|prot|manif|dig|inv|harv|arr|hon|mod|ing|\w*w)est\b)\w{3,}est|newest|fewest"
    r"|s?lowest"
)
_LOW_END = (
    r"least|worst|min(imum)?|first|ago|(old|earli|small|low|few|short|cheap|light|cold|near|clos|weak)est"
)


@dataclass(frozen=True, slots=True, eq=False)
class Term:
    word: bytes
    start: bytes
    """What every form of the word begins with, as it is found in folded text."""
    weight: float


def fold(text: str) -> bytes:
    """In lower case, without accents, and with spaces for punctuation. NUL stays, as a separator."""
    data = text.encode(errors="replace")
    if not text.isascii():
        data = _FOREIGN_RUN.sub(_fold_run, data)
    return data.lower().translate(_SPACED)


def _fold_run(run: re.Match[bytes]) -> bytes:
    data = unicodedata.normalize("NFKD", run[0].decode()).casefold().encode()
    return _WIDE_PUNCTUATION.sub(b" ", _ACCENT.sub(b"", data))


def key_words(key: str) -> list[str]:
    """`pageURL` and `page_url` both give page and url."""
    return [word.lower() for word in _KEY_WORD.findall(key[:_KEY_CHARS])]


class Question:
    def __init__(self, focus: Focus) -> None:
        self._stemmer = Stemmer.Stemmer("english")  # One cannot be shared between threads.
        said = f"{_ends(focus.thought)}\n{_ends(focus.task)}"
        words = dict.fromkeys(_words(said), 1.0)
        for word in _words(_ends(" ".join(map(str, focus.arguments.values())))):
            words.setdefault(word, _ARGUMENT_WEIGHT)
        telling = {word: weight for word, weight in words.items() if word not in _stop_words()}
        # Where there are too many, longer words and numbers are the likelier to be rare.
        chosen = sorted(telling, key=lambda word: (word.isalpha(), -len(word)))[:_MOST_TERMS]
        self.terms = [self._term(word, telling[word]) for word in chosen]
        self._stems = {self.stem(word): weight for word, weight in telling.items()}
        self._related = {stem for word in words for stem in _related().get(self.stem(word), ())}
        self._keys: dict[str, float] = {}

        def says(pattern: str) -> bool:
            return re.search(rf"\b(?:{pattern})\b", said.lower()) is not None

        self.wants = {kind for kind, pattern in _WANTS.items() if says(pattern)}
        self.wants_extreme = says(_SUPERLATIVE)
        self.wants_low_end = says(_LOW_END)
        self.wants_first = says("first|top")
        self.wants_last = says("last|final")
        self.wants_count = says("how many|count|number of")

    def stem(self, word: str) -> str:
        return str(self._stemmer.stemWord(word))

    def related_terms(self) -> list[Term]:
        """Other words for what was asked."""
        stems = sorted(self._related - self._stems.keys())[:_MOST_TERMS]
        return [self._term(stem, 0.3) for stem in stems]

    def relevance(self, path: Path, kind: Kind) -> float:
        """From 0 to 1: how likely it is that this field is asked for."""
        name = self.mentions(path[-1]) if path else 0.0
        context = max(map(self.mentions, path[:-1]), default=0.0)
        return 1 - (1 - 0.8 * name) * (1 - 0.4 * context) * (1 - 0.5 * (kind in self.wants))

    def mentions(self, key: str) -> float:
        if key not in self._keys:
            words = [word for word in key_words(key) if word not in _stop_words()]
            scored = [(word, self._mentions_word(word)) for word in words]
            scores = [score for word, score in scored if score or word not in _FILLERS] or [0.0]
            whole = self._stems.get(key[:_KEY_CHARS].lower(), 0.0) if key.isascii() else 0.0
            self._keys[key] = max(whole, max(scores) * (0.55 + 0.45 * sum(scores) / len(scores)))
        return self._keys[key]

    def _mentions_word(self, word: str) -> float:
        stem = self.stem(word)
        if stem in self._stems:
            return self._stems[stem]
        if stem in self._related:
            return _RELATED_WEIGHT
        # Abbreviations and compounds: "desc" for description, "username" for user.
        if len(stem) >= 4 and any(
            len(said) >= 4 and (stem.startswith(said) or said.startswith(stem) or stem.endswith(said))
            for said in self._stems
        ):
            return _PREFIX_WEIGHT
        return 0.0

    def _term(self, word: str, weight: float) -> Term:
        if _UNSPACED_SCRIPT.match(word):
            return Term(word.encode(), word.encode(), weight)
        start = self.stem(word)
        while not word.startswith(start):  # The stem of "city" is "citi".
            start = start[:-1]
        whole_only = len(word) < 3 or word.isdigit()
        return Term(word.encode(), (f" {word} " if whole_only else f" {start or word}").encode(), weight)


def _ends(text: str) -> str:
    half = _FOCUS_CHARS // 2
    return text if len(text) <= _FOCUS_CHARS else f"{text[:half]} {text[-half:]}"


def _words(text: str) -> list[str]:
    """A script without spaces gives pairs of characters."""

    def pairs(run: re.Match[str]) -> str:
        return "".join(f" {run[0][at : at + 2]} " for at in range(max(1, len(run[0]) - 1)))

    return _UNSPACED_SCRIPT.sub(pairs, fold(text.replace("\0", " ")).decode()).split()


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(STOP_WORDS.split())


@cache
def _related() -> dict[str, set[str]]:
    stemmer = Stemmer.Stemmer("english")
    related: dict[str, set[str]] = {}
    for line in RELATED.strip().splitlines():
        asked, fields = (stemmer.stemWords(side.split()) for side in line.split(":"))
        for stem in asked:
            related.setdefault(stem, set()).update(fields)
    return related
