"""Joins the queries of threads that encode at the same time.

A pass over a few tokens is mostly spent fetching the weights from memory, and a batch fetches them once.
"""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(slots=True)
class _Request:
    texts: Sequence[str]
    is_over: bool = False
    vectors: NDArray[np.float32] | None = None


class Batcher:
    """Encodes in batches that nobody waits to fill: a batch is whatever came while the last one ran."""

    def __init__(self, encode: Callable[[Sequence[str]], NDArray[np.float32]]) -> None:
        self._encode = encode
        self._changed = threading.Condition()
        self._waiting: list[_Request] = []
        self._is_busy = False

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        own, batch = _Request(texts), []
        with self._changed:
            self._waiting.append(own)
            self._changed.wait_for(lambda: own.is_over or not self._is_busy)
            if not own.is_over:
                batch, self._waiting, self._is_busy = self._waiting, [], True
        if batch:
            self._run(batch)
        # After a batch has failed, each tries alone, so that the error reaches only whoever caused it.
        return self._encode(texts) if own.vectors is None else own.vectors

    def _run(self, batch: list[_Request]) -> None:
        try:
            vectors = self._encode([text for request in batch for text in request.texts])
            for request in batch:
                request.vectors, vectors = vectors[: len(request.texts)], vectors[len(request.texts) :]
        except Exception:
            if len(batch) == 1:
                raise
        finally:
            with self._changed:
                for request in batch:
                    request.is_over = True
                self._is_busy = False
                self._changed.notify_all()
