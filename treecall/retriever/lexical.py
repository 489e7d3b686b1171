"""Search by words: BM25, with stemming and stop words. Everything here blocks."""

import logging
from collections.abc import Sequence

import numpy as np

from treecall.retriever.encoder import Floats


class LexicalIndex:
    def __init__(self, texts: Sequence[str], stop_words: str = "en") -> None:
        """`stop_words` names one of the library's lists."""
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # Importing it sets DEBUG.
        self._stop_words = stop_words
        self._size = len(texts)
        self._bm25 = bm25s.BM25()
        documents = _tokenize(texts, stop_words)
        self._vocabulary = frozenset(word for document in documents for word in document)
        if self._vocabulary:
            self._bm25.index(documents, show_progress=False)

    def scores(self, queries: Sequence[str]) -> Floats:
        """A row for each query, a column for each text."""
        scores = np.zeros((len(queries), self._size), dtype=np.float32)
        for row, words in enumerate(_tokenize(queries, self._stop_words)):
            if known := [word for word in words if word in self._vocabulary]:
                scores[row] = self._bm25.get_scores(known)
        return scores


def _tokenize(texts: Sequence[str], stop_words: str) -> list[list[str]]:
    import bm25s
    from Stemmer import Stemmer

    # A stemmer cannot be shared between threads.
    words: list[list[str]] = bm25s.tokenize(
        list(texts), stopwords=stop_words, stemmer=Stemmer("english"), return_ids=False, show_progress=False
    )
    return words
