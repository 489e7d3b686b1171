"""Works out which of an API's own terms a request abbreviates, as `PR` and the start of `cus_104` do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from treecall.retriever.text import title
from treecall.tools import Tool
from treecall.tools.resources.paths import nouns, parse
from treecall.tools.resources.words import singular, words

# In ASCII, since some scripts put no spaces around them.
_START_OF_AN_ID = re.compile(r"(?<![\w-])([a-z]{1,5})(?:_[a-z]*)?(?=\d)", re.ASCII | re.IGNORECASE)
_CAPITALS = re.compile(r"\b([A-Z]{2,5})s?\b", re.ASCII)
_MOST_ABBREVIATIONS = 8
_MOST_READINGS = 3
_LEAST_TITLES = 3
_SHORTEST_WORD = 4
# How likely each way of shortening a term is, against its initials or the start of its only word.
_START_OF_A_PHRASE, _SOME_LETTERS = 0.3, 0.2

Term = tuple[str, ...]


class Abbreviations:
    """Holds the terms of one API: the nouns in its paths, and the phrases that its titles repeat."""

    def __init__(self, tools: Iterable[Tool]) -> None:
        in_paths, in_titles = Counter[Term](), Counter[Term]()
        for tool in tools:
            in_paths.update({tuple(words(singular(noun))) for noun in nouns(parse(tool.path).route)} - {()})
            in_titles.update(_phrases(title(tool)))
        repeated = Counter({term: count for term, count in in_titles.items() if count >= _LEAST_TITLES})
        by_letter = defaultdict[str, list[tuple[Term, int, bool]]](list)
        for term, count in sorted((in_paths | repeated).items()):
            by_letter[term[0][0]].append((term, count, term in in_paths))
        self._by_letter = dict(by_letter)

    def meant_by(self, request: str) -> list[tuple[str, float]]:
        """Gives the terms that the request may mean, each with its share of one abbreviation."""
        found = dict.fromkeys(map(str.lower, _CAPITALS.findall(request)), False)
        found |= dict.fromkeys(map(str.lower, _START_OF_AN_ID.findall(request)), True)
        first = list(found.items())[:_MOST_ABBREVIATIONS]
        return [reading for short, is_id in first for reading in self._readings(short, is_id)]

    def _readings(self, short: str, is_id: bool) -> list[tuple[str, float]]:
        odds: dict[str, float] = {}
        for term, count, is_in_a_path in self._by_letter.get(short[0], ()):
            if term == (short,) and not is_id:  # The API says `DAG` too, so the keywords have found it.
                return []
            if len(term) > 1 and short == "".join(word[0] for word in term):
                odds[" ".join(term)] = count
            elif is_id and is_in_a_path and (likelihood := _shortens(short, term)):
                odds[" ".join(term)] = count * likelihood
        best = sorted(odds, key=lambda term: -odds[term])[:_MOST_READINGS]
        return [(term, odds[term] / sum(odds[one] for one in best)) for term in best]


def _phrases(text: str) -> set[Term]:
    """Gives each two and three words in a row, but none with a word as short as `a` or `the`."""
    said = [singular(word) for word in words(text)]
    runs = (tuple(said[at : at + size]) for size in (2, 3) for at in range(len(said) - size + 1))
    return {run for run in runs if min(map(len, run)) >= _SHORTEST_WORD}


def _shortens(short: str, term: Term) -> float:
    whole = "".join(term)
    if whole.startswith(short):
        return 1 if len(term) == 1 else _START_OF_A_PHRASE
    letters = iter(whole)
    return _SOME_LETTERS if all(letter in letters for letter in short) else 0
