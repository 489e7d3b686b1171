"""The kind of action that a request asks for, by the encoder, and that a tool performs, by its route.

The operations on one resource share nearly all their words, so neither index tells them apart.
"""

import re
from collections.abc import Sequence

import numpy as np

from treecall.retriever.action_examples import EXAMPLES
from treecall.retriever.encoder import Embedder, Floats
from treecall.tools import Tool

_RIDGE = 0.5
_ITEM = re.compile(r"/\{[^/]*\}(\.\w+)?$")
# How well a route suits each kind of request, in the order of the examples.
_READ_ONE = (1, 0.3, 0, 0, 0, 0)
_READ_MANY = (0.3, 1, 0, 0, 0, 0)
_OTHER_READ = (0.65, 0.65, 0, 0, 0, 0)
_CREATE = (0, 0, 1, 0.3, 0, 0)
_CHANGE = (0, 0, 0.3, 1, 0, 0)
_DELETE = (0, 0, 0, 0, 1, 0)
_OTHER_WRITE = (0, 0, 0.5, 0.6, 0.3, 0)
_READ_OR_WRITE = np.array((0.5, 0.5, -0.5, -0.5, -0.5, 0), np.float32)
_SURELY_BACKGROUND = 0.35


class ActionReader:
    """A ridge regression from the encoder's vectors to the kinds. It blocks."""

    def __init__(self, encoder: Embedder) -> None:
        by_kind = [[line.strip() for line in text.strip().splitlines()] for text in EXAMPLES.values()]
        vectors = encoder.encode_queries([example for examples in by_kind for example in examples])
        kinds = np.repeat(np.eye(len(by_kind)), list(map(len, by_kind)), axis=0)
        self._mean = vectors.mean(axis=0)
        centred = vectors - self._mean
        gram = centred @ centred.T + _RIDGE * np.eye(len(centred))
        self._weights = centred.T @ np.linalg.solve(gram, kinds - kinds.mean(axis=0))

    def __call__(self, vectors: Floats) -> Floats:
        """For each vector, how much more or less than usual it is of each kind."""
        return np.asarray((vectors - self._mean) @ self._weights, np.float32)


def reading(kinds: Floats) -> Floats:
    """Above 0 for a request to read, and below for a request to write."""
    return kinds @ _READ_OR_WRITE


def asking(kinds: Floats) -> Floats:
    """Near 0 for a sentence such as "I am planning a trip", which asks for nothing, and otherwise near 1."""
    return np.asarray(np.clip(1 - kinds[:, -1] / _SURELY_BACKGROUND, 0.02, 1), np.float32)


def performed(tools: Sequence[Tool]) -> Floats:
    """For each tool, how well it suits each kind."""
    with_items = {_collection(tool) for tool in tools if _ITEM.search(tool.path)}
    return np.array([_performed(tool, _collection(tool) in with_items) for tool in tools], np.float32)


def same_resource(one: Tool, other: Tool) -> bool:
    """As /orders and /orders/{id} are."""
    return _collection(one) == _collection(other)


def _collection(tool: Tool) -> tuple[str, str, str]:
    return tool.source, tool.document, _ITEM.sub(r"\1", tool.path.rstrip("/"))


def _performed(tool: Tool, has_items: bool) -> tuple[float, ...]:
    is_item = _ITEM.search(tool.path)
    if not tool.is_write:
        return _READ_ONE if is_item else _READ_MANY if has_items else _OTHER_READ
    if tool.method == "DELETE":
        return _DELETE
    if is_item or tool.method in ("PUT", "PATCH"):
        return _CHANGE
    return _CREATE if has_items else _OTHER_WRITE
