"""Judges the kind of action that a request asks for, and compares it with what each tool does.

The operations on one resource share nearly all their words, so neither index tells them apart.
"""

from collections.abc import Sequence

import numpy as np

from treecall.retriever.action_examples import EXAMPLES
from treecall.retriever.encoder import Embedder, Floats
from treecall.retriever.errands import ErrandReader
from treecall.retriever.intents import Intent, texts_to_encode
from treecall.retriever.literals import count_values
from treecall.retriever.ridge import fitted, lines_of
from treecall.retriever.wish_examples import COMPOSING, VAGUE
from treecall.tools import Tool
from treecall.tools.resources.resource import Use

_RIDGE_FOR_REQUESTS, _RIDGE_FOR_TOOLS, _RIDGE_FOR_WISHES = 6.0, 3.0, 3.0
_ONE, _MANY, _CHANGE, _NOTHING = range(4)
# The column of `ActionReader.wanted` for each kind, in the order of the examples.
_WISH_OF_KIND = np.array((_ONE, _MANY, _CHANGE, _CHANGE, _CHANGE, _CHANGE, _NOTHING))
# These are the sizes of two signs that an encoder all but ignores, beside its vectors of length 1.
_QUESTION_MARK, _HAS_VALUES = 0.5, 0.3
_QUESTION_MARKS = frozenset("?\uff1f\u061f")
# How well each role suits each kind of request, in the order of the examples.
_SUITS = {
    "get": (1, 0.3, 0, 0, 0, 0, 0),
    "list": (0.3, 1, 0, 0, 0, 0, 0),
    "read": (0.65, 0.65, 0, 0, 0, 0, 0),
    "create": (0, 0, 1, 0.3, 0, 0.3, 0),
    "update": (0, 0, 0.3, 1, 0, 0.3, 0),
    "delete": (0, 0, 0, 0, 1, 0.2, 0),
    "action": (0, 0, 0.4, 0.4, 0.2, 1, 0),
}
_READ_OR_WRITE = np.array((0.5, 0.5, -0.5, -0.5, -0.5, -0.5, 0), np.float32)
_SURELY_BACKGROUND = 0.5


class ActionReader:
    """Holds ridge regressions to the kinds, for requests and for tools. Making it blocks.

    `asked` and `described` say how much more or less than usual their input is of each kind.
    """

    def __init__(self, encoder: Embedder) -> None:
        by_kind = [lines_of(text) for text in EXAMPLES.values()]
        examples = [Intent(text, 1, 0) for texts in by_kind for text in texts]
        vectors = encoder.encode_queries(texts_to_encode(examples))
        kinds = np.repeat(np.eye(len(by_kind)), list(map(len, by_kind)), axis=0)
        self._requests = fitted(_signs(examples, vectors), kinds, _RIDGE_FOR_REQUESTS)
        self._tools = fitted(vectors[: len(examples)], kinds, _RIDGE_FOR_TOOLS)
        composing, vague = _examples_in(COMPOSING), _examples_in(VAGUE)
        more = [*composing, *vague]
        signs = [_signs(examples, vectors), _signs(more, encoder.encode_queries(texts_to_encode(more)))]
        columns = [*_WISH_OF_KIND[kinds.argmax(axis=1)], *[_MANY] * len(composing), *[_NOTHING] * len(vague)]
        wishes = np.eye(4)[columns]
        self._wishes = fitted(np.vstack(signs), wishes, _RIDGE_FOR_WISHES)
        self._usual_wishes = np.asarray(wishes.mean(axis=0), np.float32)
        self.errands = ErrandReader(encoder)

    def wanted(self, intents: Sequence[Intent], vectors: Floats) -> Floats:
        """Gives how likely each request is to want one record, many records, a change, or nothing."""
        mean, weights = self._wishes
        return (_signs(intents, vectors) - mean) @ weights + self._usual_wishes

    def asked(self, intents: Sequence[Intent], vectors: Floats) -> Floats:
        """Scores requests for each kind of action, given the vectors of their `texts_to_encode`."""
        mean, weights = self._requests
        return (_signs(intents, vectors) - mean) @ weights

    def described(self, vectors: Floats) -> Floats:
        """Scores tools for each kind of action, given their vectors."""
        mean, weights = self._tools
        return (vectors - mean) @ weights


def reading(kinds: Floats) -> Floats:
    """Gives more than 0 for a request to read, and less for a request to write."""
    return kinds @ _READ_OR_WRITE


def asking(kinds: Floats) -> Floats:
    """Gives nearly 0 for a sentence that asks for nothing, such as "I am planning a trip", or else 1."""
    return np.asarray(np.clip(1 - kinds[:, -1] / _SURELY_BACKGROUND, 0.02, 1), np.float32)


def suits(tool: Tool, use: Use | None) -> tuple[float, ...]:
    """Says how well a tool suits each kind of request, by its role on its resource or else by its method."""
    if use is None and not tool.is_write:
        return _SUITS["read"]
    if use is None or use.role == "action":
        return _SUITS[{"DELETE": "delete", "PATCH": "update"}.get(tool.method, "action")]
    return _SUITS["get" if use.role == "list" and use.resource.is_single else use.role]


def _examples_in(text: str) -> list[Intent]:
    return [Intent(line, 1, 0) for line in lines_of(text)]


def _signs(intents: Sequence[Intent], vectors: Floats) -> Floats:
    marks = [
        (
            _QUESTION_MARK * (not _QUESTION_MARKS.isdisjoint(one.text)),
            _HAS_VALUES * bool(count_values(one.text)),
        )
        for one in intents
    ]
    return np.hstack([*np.split(vectors, 2), np.array(marks, np.float32)])
