"""Searches by words, using BM25 with stemming and stop words. Everything here blocks."""

import logging
import re
from collections.abc import Sequence

import numpy as np
from Stemmer import Stemmer

from treecall.retriever.encoder import Floats

_WORD = re.compile(r"\b\w\w+\b")


class LexicalIndex:
    """Keeps only the scores that bm25s works out, so a saved index is searched without importing SciPy."""

    def __init__(self, texts: Sequence[str], stop_words: str = "en") -> None:
        """Indexes the texts. `stop_words` is `en`, or `en_plus` for a longer list."""
        import bm25s

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # Importing it sets DEBUG.
        self._stop_words = frozenset(getattr(bm25s.stopwords, f"STOPWORDS_{stop_words.upper()}"))
        self._size = len(texts)
        self._columns: dict[str, int] = {}
        documents = self._tokenize(texts)
        if any(documents):
            bm25 = bm25s.BM25()
            bm25.index(documents, show_progress=False)
            # A sparse matrix: a column for each word, with the texts that hold it, and their scores.
            self._columns = bm25.vocab_dict
            self._starts, self._rows, self._scores = map(bm25.scores.get, ("indptr", "indices", "data"))

    def scores(self, queries: Sequence[str]) -> Floats:
        """Gives the BM25 scores, with a row for each query and a column for each text."""
        scores = np.zeros((len(queries), self._size), dtype=np.float32)
        for row, words in zip(scores, self._tokenize(queries), strict=True):
            for column in (self._columns[word] for word in words if word in self._columns):
                entries = slice(self._starts[column], self._starts[column + 1])
                row[self._rows[entries]] += self._scores[entries]
        return scores

    def _tokenize(self, texts: Sequence[str]) -> list[list[str]]:
        stemmer = Stemmer("english")  # One cannot be shared between threads.
        return [
            stemmer.stemWords([word for word in _WORD.findall(text.lower()) if word not in self._stop_words])
            for text in texts
        ]
