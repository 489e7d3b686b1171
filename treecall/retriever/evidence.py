"""What speaks for each candidate tool, one number for each field of `Mix`. Everything here blocks."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.actions import asking, performed, reading
from treecall.retriever.dense import DenseIndex, Mask, best
from treecall.retriever.encoder import Floats
from treecall.retriever.intents import Intent
from treecall.retriever.lexical import LexicalIndex
from treecall.retriever.literals import count_values
from treecall.retriever.mix import Mix
from treecall.retriever.prerequisites import api_of
from treecall.retriever.text import arguments, describe, details, resource_words
from treecall.tools import Tool

# What words count for in the choice of candidates and of groups, against a standard deviation of meaning.
_WORDS, _FIELDS = 3.0, 1.0
_GOOD_BM25 = 6.0
# With the question words. They are rare in documents, so BM25 would take them for the point of a question.
_STOP_WORDS = "en_plus"


class Gathered(NamedTuple):
    pool: NDArray[np.intp]
    """The candidates' positions in the catalog, in order."""
    weights: Floats
    """Of the intents."""
    evidence: Floats
    """By intent, candidate and kind."""


class Evidence:
    def __init__(self, tools: Sequence[Tool]) -> None:
        self._words = LexicalIndex([describe(tool) for tool in tools], _STOP_WORDS)
        self._fields = LexicalIndex([details(tool) for tool in tools], _STOP_WORDS)
        self._routes = performed(tools)
        self._reading = np.array([-1 if tool.is_write else 1 for tool in tools], np.float32)
        self._placeholders = np.array([tool.path.count("{") for tool in tools])
        apis = _numbered(map(api_of, tools))
        self._groups = _numbered(zip(apis.tolist(), (tool.tags for tool in tools), strict=True))
        self._depth = _against_usual([len(resource_words(tool)) for tool in tools], apis)
        self._breadth = _against_usual([np.log1p(len(arguments(tool))) for tool in tools], apis)

    def gather(
        self,
        intents: Sequence[Intent],
        depth: int,
        dense: DenseIndex | None,
        allowed: Mask | None,
        also: NDArray[np.intp] | None = None,
    ) -> Gathered:
        """`also` are candidates in any case."""
        weights = np.array([intent.weight for intent in intents], np.float32)
        within = slice(None) if allowed is None else np.flatnonzero(allowed)
        said = [intent.words for intent in intents]
        words, fields = (_scaled(one.scores(said), within) for one in (self._words, self._fields))
        match = _WORDS * words + _FIELDS * fields
        pool = np.unique(best(match[:, within], depth))
        pool = pool if isinstance(within, slice) else within[pool]
        pool = pool if also is None else np.union1d(pool, also)
        found: dict[str, Floats] = {}
        if dense is not None:
            vectors = dense.encode([intent.gist for intent in intents])
            pool = np.union1d(pool, dense.nearest(vectors, depth, allowed))
            candidates, asked = dense.vectors_of(pool), dense.actions(vectors)
            is_part = [intent.whole != at for at, intent in enumerate(intents)]
            weights[is_part] *= asking(asked[is_part])
            found = {
                "meaning": dense.z_scores(vectors, candidates),
                "route": asked @ self._routes[pool].T,
                "reading": np.outer(reading(asked), self._reading[pool]),
                "action": asked @ dense.actions(candidates).T,
            }
        values = np.array([[count_values(intents[intent.whole].text)] for intent in intents])
        wholes = (match[:, pool] + found.get("meaning", 0))[[intent.whole for intent in intents]]
        # Alone, words must span the range that they span together with meaning.
        stretch = 1 if dense else 3
        found |= {
            "words": stretch * words[:, pool],
            "fields": stretch * fields[:, pool],
            "group": _best_in_group(wholes, self._groups[pool]),
            "depth": self._depth[pool],
            "breadth": self._breadth[pool],
            "values": np.minimum(self._placeholders[pool], values),
        }
        evidence = np.empty((*wholes.shape, len(Mix.model_fields)), np.float32)
        for layer, name in enumerate(Mix.model_fields):
            evidence[..., layer] = found.get(name, 0)
        return Gathered(pool, weights, evidence)


def _numbered(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _against_usual(values: Sequence[float], apis: NDArray[np.intp]) -> Floats:
    usual = np.bincount(apis, values) / np.bincount(apis)
    return np.asarray(values - usual[apis], np.float32)


def _scaled(scores: Floats, within: slice | NDArray[np.intp]) -> Floats:
    """Halfway to a share of the best, so that a stray word counts for little, and a long text not for all."""
    best_scores = np.maximum(scores[:, within].max(axis=1, keepdims=True), 1e-6)
    return np.asarray(scores / np.sqrt(best_scores * _GOOD_BM25), np.float32)


def _best_in_group(scores: NDArray[np.floating], groups: NDArray[np.intp]) -> Floats:
    _, groups = np.unique(groups, return_inverse=True)
    peaks = np.full(scores.T.shape, -np.inf, np.float32)
    np.maximum.at(peaks, groups, scores.T)
    return peaks[groups].T
