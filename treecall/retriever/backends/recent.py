"""Keeps the vectors of the latest queries, since several parts of one run ask for the same words."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
from cachetools import TTLCache
from numpy.typing import NDArray

_MOST_TEXTS, _KEPT_SECONDS = 1024, 300


class RecentVectors:
    """Encodes only the texts that it has not been given lately. Threads may share one."""

    def __init__(self, encode: Callable[[Sequence[str]], NDArray[np.float32]]) -> None:
        self._encode = encode
        self._lock = threading.Lock()
        self._kept = TTLCache[str, NDArray[np.float32]](_MOST_TEXTS, _KEPT_SECONDS)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if not texts:
            return self._encode(texts)
        with self._lock:
            found = {text: vector for text in texts if (vector := self._kept.get(text)) is not None}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            # A row that is not copied would keep its whole batch in memory.
            made = {text: row.copy() for text, row in zip(new, self._encode(new), strict=True)}
            found |= made
            with self._lock:
                self._kept.update(made)
        return np.stack([found[text] for text in texts])
