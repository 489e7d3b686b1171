"""Searches by meaning, among the tools' vectors. Everything here blocks."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.actions import ActionReader
from treecall.retriever.encoder import Embedder, Floats
from treecall.retriever.text import VIEW_WEIGHTS, VIEWS

Mask = NDArray[np.bool_]

APPROXIMATE_FROM = 30_000
_SAMPLE = 20_000
_PROBED_SHARE = 1 / 16


def best(scores: NDArray[np.floating[Any]], count: int) -> NDArray[np.intp]:
    """Gives the positions of the highest scores of each row, in no order."""
    count = min(count, scores.shape[-1])
    return np.argpartition(-scores, count - 1)[..., :count]


def blended(vectors: Floats) -> Floats:
    """Makes one unit vector for each tool, from those of its `views`, which follow one another."""
    sums = np.array(VIEW_WEIGHTS, np.float32) @ vectors.reshape(-1, VIEWS, vectors.shape[1])
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True), np.float32)


class DenseIndex:
    def __init__(
        self,
        encoder: Embedder,
        vectors: Floats,
        approximate_from: int = APPROXIMATE_FROM,
        actions: ActionReader | None = None,
    ) -> None:
        import faiss

        self.encoder = encoder
        self.actions = actions or ActionReader(encoder)
        size, width = vectors.shape
        sample = vectors[np.random.default_rng(0).permutation(size)[:_SAMPLE]] if size > _SAMPLE else vectors
        # These give the mean and the spread of a query's similarities without visiting every tool.
        self._mean = sample.mean(axis=0)
        centred = sample - self._mean
        self._covariance = centred.T @ centred / len(sample)
        self._index: Any = faiss.IndexFlatIP(width)
        if size >= approximate_from:
            cells = math.isqrt(size)
            self._index = faiss.IndexIVFFlat(self._index, width, cells, faiss.METRIC_INNER_PRODUCT)
            self._index.cp.min_points_per_centroid = 1  # Or FAISS prints a warning.
            self._index.train(sample)
            self._index.make_direct_map()
            self._index.nprobe = math.ceil(cells * _PROBED_SHARE)
        self._index.add(vectors)

    def encode(self, queries: Sequence[str]) -> Floats:
        """Encodes the queries, each distinct text once: a message and its first sentence share an opening."""
        rows = {text: row for row, text in enumerate(dict.fromkeys(queries))}
        return self.encoder.encode_queries(list(rows))[[rows[text] for text in queries]]

    def nearest(self, queries: Floats, count: int, allowed: Mask | None = None) -> NDArray[np.intp]:
        """Gives the positions of the tools that are among the `count` nearest to any of the queries."""
        import faiss

        options: Any = None
        if allowed is not None:
            bits = np.packbits(allowed, bitorder="little")
            options = faiss.SearchParameters()
            if cells := getattr(self._index, "nlist", 0):  # The nearest cells may hold none of them.
                options = faiss.SearchParametersIVF()
                options.nprobe = cells
            chosen = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
            options.sel = chosen  # The variables keep alive what FAISS only points to.
        threads = faiss.omp_get_max_threads()
        faiss.omp_set_num_threads(1)  # More would spin for longer than a search takes.
        try:
            _, positions = self._index.search(queries, min(count, self._index.ntotal), params=options)
        finally:
            faiss.omp_set_num_threads(threads)
        return np.asarray(np.unique(positions[positions >= 0]), np.intp)

    def vectors_of(self, positions: NDArray[np.intp]) -> Floats:
        return np.asarray(self._index.reconstruct_batch(positions), np.float32)

    def z_scores(self, queries: Floats, tools: Floats) -> Floats:
        """Scores how far each tool stands out for each query.

        Unlike a cosine, the score means the same for any encoder.
        """
        similarities = queries @ (tools - self._mean).T
        variances = ((queries @ self._covariance) * queries).sum(axis=1, keepdims=True)
        return np.asarray(similarities / np.sqrt(np.maximum(variances, 1e-8)), np.float32)
