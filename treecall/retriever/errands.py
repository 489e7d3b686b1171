"""Judges whether a message is about the assistant itself, and whether its `me` stands for a user's record.

An errand is a message that no API can answer: to remember, forget or recall facts, or to list changes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from treecall.retriever.action_examples import EXAMPLES
from treecall.retriever.encoder import Embedder, Floats
from treecall.retriever.errand_examples import ABOUT_ONESELF, ERRANDS, LOOKALIKES, MANNER_OF_SPEAKING
from treecall.retriever.intents import Intent
from treecall.retriever.ridge import fitted, lines_of

ErrandKind = Literal["remember", "forget", "recall", "changes"]
Place = tuple[int, int]
"""A place is where a word starts and ends in a text."""

# `python -m benchmarks.errands` measures these.
_DOUBTFUL_FROM, _SURE_FROM, _ONESELF_FROM = 0.4, 0.65, 0.5
_RIDGE_FOR_ERRANDS, _RIDGE_FOR_PLACES = 0.05, 0.5
_NARROWNESS = 2
_OPENINGS = (2, 4)
_EVERY_NTH_REQUEST = 6
_KINDS: tuple[ErrandKind, ...] = get_args(ErrandKind)
_QUOTED_OR_SPEAKER = re.compile(
    r"""\"[^"]*"|“[^”]*”|`[^`]*`|(?<!\w)'[^']*'(?!\w)"""
    r"|(?<![\w./@-])(me|my|mine|myself|i)(?![\w/@-]|\.\w)",
    re.IGNORECASE,
)
_WORDS_AROUND = 2
_MOST_PLACES = 12


@dataclass(frozen=True, slots=True)
class Errand:
    kind: ErrandKind
    is_sure: bool
    """An errand that is not sure is worth one question to the model."""


class ErrandReader:
    """Holds a ridge regression for each of the two judgements. Making it and using it both block."""

    def __init__(self, encoder: Embedder) -> None:
        requests = [line for text in EXAMPLES.values() for line in lines_of(text)[::_EVERY_NTH_REQUEST]]
        others = [*lines_of(LOOKALIKES), *requests]
        by_kind = [*(lines_of(ERRANDS[kind]) for kind in _KINDS), others]
        kinds = np.repeat(np.eye(len(by_kind)), list(map(len, by_kind)), axis=0)
        self._examples = _of_sentences(encoder, [line for lines in by_kind for line in lines])
        gram = self._nearness(self._examples) + _RIDGE_FOR_ERRANDS * np.eye(len(kinds))
        self._errands = np.asarray(np.linalg.solve(gram, kinds[:, :-1]), np.float32, order="C")

        own, other = (
            [(line, place) for line in lines_of(text) for place in words_for_the_speaker(line)]
            for text in (ABOUT_ONESELF, MANNER_OF_SPEAKING)
        )
        is_own = np.array([[1.0]] * len(own) + [[0.0]] * len(other))
        signs = _of_places(encoder, [*own, *other])
        self._oneself = *fitted(signs, is_own, _RIDGE_FOR_PLACES), np.asarray(is_own.mean(axis=0), np.float32)

    def errand_in(self, encoder: Embedder, sentence: str) -> Errand | None:
        scores = (self._nearness(_of_sentences(encoder, [sentence])) @ self._errands)[0]
        best = int(scores.argmax())
        if scores[best] < _DOUBTFUL_FROM:
            return None
        return Errand(_KINDS[best], is_sure=bool(scores[best] >= _SURE_FROM))

    def oneself_in(self, encoder: Embedder, text: str) -> list[Place]:
        """Finds the `me` of "assigned to me", and passes over that of "show me"."""
        if not (places := words_for_the_speaker(text)):
            return []
        mean, weights, usual = self._oneself
        scores = (_of_places(encoder, [(text, place) for place in places]) - mean) @ weights + usual
        return [place for place, score in zip(places, scores[:, 0], strict=True) if score >= _ONESELF_FROM]

    def _nearness(self, signs: Floats) -> Floats:
        """Gives the nearness to each example. It falls off, so a sentence unlike them all is no errand."""
        likeness = signs @ self._examples.T / (1 + len(_OPENINGS))
        return np.asarray(np.exp(_NARROWNESS * (likeness - 1)), np.float32)


def words_for_the_speaker(text: str) -> list[Place]:
    """Finds the English pronouns of the first person, outside quotation marks."""
    return [found.span() for found in _QUOTED_OR_SPEAKER.finditer(text) if found[1]][:_MOST_PLACES]


def _of_sentences(encoder: Embedder, sentences: Sequence[str]) -> Floats:
    """Encodes each sentence whole, and by its first few words, which tend to say what is to be done."""
    texts = [Intent(one, 1, 0).gist for one in sentences]
    texts += (" ".join(one.split()[:count]) for count in _OPENINGS for one in sentences)
    return np.hstack(np.split(encoder.encode_queries(texts), 1 + len(_OPENINGS)))


def _of_places(encoder: Embedder, places: Sequence[tuple[str, Place]]) -> Floats:
    """Encodes each word once with the words before it, and once with those after it."""
    before = [" ".join(text[:end].split()[-1 - _WORDS_AROUND :]) for text, (_, end) in places]
    after = [" ".join(text[start:].split()[: 1 + _WORDS_AROUND]) for text, (start, _) in places]
    return np.hstack(np.split(encoder.encode_queries([*before, *after]), 2))
