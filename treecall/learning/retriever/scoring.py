"""Measures how well an encoder finds the tools of labelled queries. Everything here blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from treecall.learning.retriever.pairs import Pair
from treecall.progress import tracked
from treecall.retriever.dense import DenseIndex, blended
from treecall.retriever.encoder import Encoder, Floats
from treecall.retriever.intents import read_intents, texts_to_encode
from treecall.retriever.ranking import Ranker
from treecall.retriever.text import all_views
from treecall.tools import Tool

_DEPTH = 10
_GAINS = 1 / np.log2(np.arange(2, 7))
_BATCH = 128


@dataclass(frozen=True, slots=True)
class Scores:
    """All three scores are percentages."""

    ndcg_1: float
    ndcg_5: float
    all_in_10: float

    @classmethod
    def of(cls, rankings: Sequence[Sequence[str]], pairs: Sequence[Pair]) -> "Scores":
        rows = []
        for ranking, pair in zip(rankings, pairs, strict=True):
            found = np.array([name in pair.tools for name in ranking[:_DEPTH]])
            gain = found[:5] @ _GAINS[: len(found)] / _GAINS[: len(pair.tools)].sum()
            rows.append((found[0], gain, found.sum() == len(pair.tools)))
        return cls(*(100 * np.mean(rows, axis=0)).tolist())


@dataclass(frozen=True, slots=True)
class Quality:
    encoder: Scores
    """These scores rank by the encoder's similarities alone."""
    ranking: Scores
    """These scores rank by all the evidence, as a run gets its tools."""


def embed_queries(encoder: Encoder, pairs: Sequence[Pair]) -> Floats:
    return _embedded(encoder.encode_queries, [_texts(pair)[0] for pair in pairs], "Embedding the queries")


def embed_tools(encoder: Encoder, tools: Sequence[Tool]) -> Floats:
    return blended(_embedded(encoder.encode_tools, all_views(tools), "Embedding the tools"))


def _embedded(encode: Callable[[Sequence[str]], Floats], texts: Sequence[str], label: str) -> Floats:
    order = np.argsort([len(text) for text in texts], kind="stable")  # A batch is padded to its longest text.
    batches = [[texts[at] for at in order[start : start + _BATCH]] for start in range(0, len(texts), _BATCH)]
    return np.concatenate([encode(batch) for batch in tracked(batches, label)])[order.argsort()]


def _texts(pair: Pair) -> list[str]:
    """Gives the texts that a search hands to the encoder, with the whole query first."""
    return texts_to_encode(read_intents([pair.query]))


class PreparedIndex(DenseIndex):
    """Encodes the expected queries ahead, in batches, which is over twice as fast."""

    def __init__(self, encoder: Encoder, vectors: Floats, pairs: Sequence[Pair]) -> None:
        expected = sorted({text for pair in pairs for text in _texts(pair)})
        super().__init__(encoder, vectors)
        encoded = _embedded(encoder.encode_queries, expected, "Embedding the held-out queries")
        self._known = dict(zip(expected, encoded, strict=True))

    def encode(self, queries: Sequence[str]) -> Floats:
        if all(query in self._known for query in queries):
            return np.stack([self._known[query] for query in queries])
        return super().encode(queries)


def measure(encoder: Encoder, ranker: Ranker, vectors: Floats, pairs: Sequence[Pair]) -> Quality:
    tools, dense = ranker.tools, PreparedIndex(encoder, vectors, pairs)
    alone, whole = [], []
    for pair in tracked(pairs, "Scoring"):
        similarities = vectors @ dense.encode(_texts(pair))[0]
        alone.append([tools[at].name for at in np.argsort(-similarities, kind="stable")[:_DEPTH]])
        whole.append([hit.tool.name for hit in ranker.rank([pair.query], _DEPTH, dense)])
    return Quality(Scores.of(alone, pairs), Scores.of(whole, pairs))
