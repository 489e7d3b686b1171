"""Gathers the evidence for each candidate tool, one number for each kind in `Mix`. Everything here blocks."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.abbreviations import Abbreviations
from treecall.retriever.actions import asking, reading, suits
from treecall.retriever.apis import by_api
from treecall.retriever.dense import DenseIndex, Mask, best
from treecall.retriever.encoder import Floats
from treecall.retriever.intents import Intent, texts_to_encode
from treecall.retriever.lexical import LexicalIndex
from treecall.retriever.literals import count_names, count_values
from treecall.retriever.mix import KINDS
from treecall.retriever.standing import standing
from treecall.retriever.text import describe, details
from treecall.tools import Tool
from treecall.tools.resources.index import Resources
from treecall.tools.resources.paths import parse

# What words count for in the choice of candidates, against a standard deviation of meaning.
_WORDS, _FIELDS = 3.0, 1.0
_GOOD_BM25 = 6.0
# With the question words. They are rare in documents, so BM25 would take them for the point of a question.
_STOP_WORDS = "en_plus"
_WITH_TERMS_FROM = 20
"""An API with fewer tools has too few terms to tell an abbreviation from a chance likeness."""


class Gathered(NamedTuple):
    pool: NDArray[np.intp]
    """These are the candidates' positions in the catalog, in order."""
    apis: NDArray[np.intp]
    """This is the number of each candidate's API."""
    weights: Floats
    """This is how much each intent counts."""
    evidence: Floats
    """The evidence is indexed by intent, candidate and kind."""


class Evidence:
    def __init__(self, tools: Sequence[Tool], resources: Resources) -> None:
        texts = [describe(tool) for tool in tools]
        self._words = LexicalIndex(texts, _STOP_WORDS)
        self._fields = LexicalIndex([details(tool) for tool in tools], _STOP_WORDS)
        self._routes = np.array([suits(tool, resources.use_of(tool)) for tool in tools], np.float32)
        self._reading = np.array([-1 if tool.is_write else 1 for tool in tools], np.float32)
        self._placeholders = np.array([len(parse(tool.path).placeholders) for tool in tools])
        self._apis = np.zeros(len(tools), np.intp)
        self._abbreviations: dict[int, Abbreviations] = {}
        for number, members in enumerate(by_api(tools)):
            self._apis[members] = number
            if len(members) >= _WITH_TERMS_FROM:
                self._abbreviations[number] = Abbreviations(tools[at] for at in members)
        self._groups = _numbered(zip(self._apis.tolist(), (tool.tags for tool in tools), strict=True))
        by_group = defaultdict[int, list[str]](list)
        for group, text in zip(self._groups.tolist(), texts, strict=True):
            by_group[group].append(text)
        self._group_words = LexicalIndex(list(map(" ".join, by_group.values())), _STOP_WORDS)
        self._standing = standing(tools, resources, self._apis, self._groups)

    def gather(
        self,
        intents: Sequence[Intent],
        depth: int,
        dense: DenseIndex | None,
        allowed: Mask | None,
        also: NDArray[np.intp] | None = None,
    ) -> Gathered:
        """Chooses the candidates, always with those at the positions `also`, and gathers their evidence."""
        weights = np.array([intent.weight for intent in intents], np.float32)
        wholes = [intent.whole for intent in intents]
        within = slice(None) if allowed is None else np.flatnonzero(allowed)
        said = [intent.words for intent in intents]
        words, fields = (_scaled(one.scores(said), within) for one in (self._words, self._fields))
        match = _WORDS * words + _FIELDS * fields
        pool = np.unique(best(match[:, within], depth))
        pool = pool if isinstance(within, slice) else within[pool]
        pool = pool if also is None else np.union1d(pool, also)
        if dense is not None:
            vectors = dense.encode(texts_to_encode(intents))
            gists = vectors[: len(intents)]
            pool = np.union1d(pool, dense.nearest(gists, depth, allowed))
        found: dict[str, NDArray[np.number]] = {}
        if dense is not None:
            asked = dense.actions.asked(intents, vectors)
            is_part = [whole != at for at, whole in enumerate(wholes)]
            weights[is_part] *= asking(asked[is_part])
            # One sentence of several often leaves it to the others to say what is to be done.
            found |= self._by_encoder(gists, (asked + asked[wholes]) / 2, dense, pool)
        matched = match[:, pool] + found.get("meaning", 0)
        values = np.array([[count_values(intents[whole].text)] for whole in wholes])
        names = np.array([[count_names(intents[whole].text)] for whole in wholes])
        contexts, rows = np.unique(wholes, return_inverse=True)
        of_groups = _scaled(self._group_words.scores([said[at] for at in contexts]), slice(None))[rows]
        # Alone, words must span the range that they span together with meaning.
        stretch = 1 if dense else 3
        found |= {name: measure[pool] for name, measure in self._standing.items()} | {
            "words": stretch * words[:, pool],
            "fields": stretch * fields[:, pool],
            "group_words": stretch * of_groups[:, self._groups[pool]],
            "abbreviations": self._abbreviated(intents[0].text, pool, matched[0]),
            "values": np.minimum(self._placeholders[pool], values),
            "gaps": np.maximum(self._placeholders[pool] - values - names, 0),
        }
        evidence = np.empty((*matched.shape, len(KINDS)), np.float32)
        for layer, kind in enumerate(KINDS):
            evidence[..., layer] = found.get(kind, 0)
        return Gathered(pool, self._apis[pool], weights, evidence)

    def _by_encoder(
        self, gists: Floats, asked: Floats, dense: DenseIndex, pool: NDArray[np.intp]
    ) -> dict[str, Floats]:
        candidates = dense.vectors_of(pool)
        return {
            "meaning": dense.z_scores(gists, candidates),
            "route": asked @ self._routes[pool].T,
            "reading": np.outer(reading(asked), self._reading[pool]),
            "action": asked @ dense.actions.described(candidates).T,
        }

    def _abbreviated(self, request: str, pool: NDArray[np.intp], match: NDArray[np.number]) -> Floats:
        """Reads the request's abbreviations as terms of the API that matches it best."""
        api = int(self._apis[pool[match.argmax()]])
        meant = self._abbreviations[api].meant_by(request) if api in self._abbreviations else []
        if not meant:
            return np.zeros(len(pool), np.float32)
        terms, shares = zip(*meant, strict=True)
        scores = self._words.scores(terms)[:, pool] * (self._apis[pool] == api)
        return np.asarray(shares @ (scores / np.maximum(scores.max(axis=1, keepdims=True), 1e-6)), np.float32)


def _numbered(keys: Iterable[Hashable]) -> NDArray[np.intp]:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)


def _scaled(scores: Floats, within: slice | NDArray[np.intp]) -> Floats:
    """Scales BM25 scores halfway to a share of the best one.

    A stray word then counts for little, and a long text does not count for everything.
    """
    best_scores = np.maximum(scores[:, within].max(axis=1, keepdims=True), 1e-6)
    return np.asarray(scores / np.sqrt(best_scores * _GOOD_BM25), np.float32)
