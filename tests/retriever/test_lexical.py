import bm25s
import numpy as np
import pytest
from Stemmer import Stemmer

from treecall.retriever.lexical import LexicalIndex

TEXTS = ["List the orders", "Cancel an order, or which orders", "", "Größe of a 3D file_name", "a the"]


@pytest.mark.parametrize("stop_words", ["en", "en_plus"])
def test_the_scores_are_those_of_bm25s(stop_words):
    def tokenized(texts):
        return bm25s.tokenize(texts, stopwords=stop_words, stemmer=Stemmer("english"), return_ids=False)

    queries, reference = ["Which ORDERS order?", "größe file_name x zebra"], bm25s.BM25()
    reference.index(tokenized(TEXTS))

    expected = [reference.get_scores(words) for words in tokenized(queries)]
    np.testing.assert_allclose(LexicalIndex(TEXTS, stop_words).scores(queries), expected, rtol=1e-6)


def test_texts_without_words_score_nothing():
    assert LexicalIndex(["", "the"]).scores(["the orders", ""]).tolist() == [[0, 0], [0, 0]]
