"""Scores how like a question the names of a reply's fields are. Everything here blocks."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import lru_cache, partial

import numpy as np

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.retriever.encoder import Embedder, Floats, load_encoder
from treecall.retriever.served_encoder import ServedEncoder

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 30
_REST_SECONDS = 60
_MOST_VECTORS = 20_000
_SHARE_OF_THE_WHOLE = 0.5


class _Vectors:
    """Loads an encoder in the background, and remembers what it has encoded."""

    def __init__(self, load: Callable[[], Embedder]) -> None:
        self._loaded: Future[Embedder | None] = Future()
        self._patience: float = _PATIENCE_SECONDS
        self._known: dict[str, Floats] = {}
        self._rests_until = 0.0
        threading.Thread(target=self._load, args=[load], daemon=True).start()

    def encoder(self) -> Embedder:
        """Gives the encoder, or raises `LookupError`. A hung download holds up only the first replies."""
        try:
            encoder = self._loaded.result(self._patience)
        except TimeoutError:
            encoder, self._patience = None, 0
        if encoder is None:
            raise LookupError
        return encoder

    def of(self, texts: Sequence[str]) -> Floats:
        """Gives the texts' vectors. It takes no lock, so one reply with many new names holds up no other."""
        if len(self._known) > _MOST_VECTORS:
            self._known = {}  # Not cleared, since other threads may be reading it.
        known = self._known
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            known.update(zip(new, self._encode(new), strict=True))
        return np.stack([known[text] for text in texts])

    def _encode(self, texts: Sequence[str]) -> Floats:
        """Encodes texts, and pauses after a failure: a hung server would keep a thread for each reply."""
        if time.monotonic() < self._rests_until:
            raise LookupError
        try:
            return self.encoder().encode_queries(texts)
        except ConfigError as error:
            self._rests_until = time.monotonic() + _REST_SECONDS
            logger.warning("For now, long replies are shortened by their words alone. %s", error)
            raise LookupError from error

    def _load(self, load: Callable[[], Embedder]) -> None:
        try:
            self._loaded.set_result(load())
        except ConfigError as error:
            logger.warning("Long replies are shortened by their words alone. %s", error)
            self._loaded.set_result(None)


class Meanings:
    def __init__(self, config: RetrievalConfig) -> None:
        self._config = config
        self._encoders: dict[str, _Vectors] = {}
        self._lock = threading.Lock()
        self._scores = lru_cache(1024)(self._work_out)

    def __call__(self, question: Sequence[str], names: Sequence[str]) -> list[float]:
        """Scores each name, or none if there is no encoder. `question` is the whole text, then its words."""
        try:
            return self._scores(tuple(question), tuple(names))
        except (LookupError, ConfigError):
            return []

    def _work_out(self, question: tuple[str, ...], names: tuple[str, ...]) -> list[float]:
        vectors, other = self._vectors(self._config.encoder), self._config.encoder_for_other_languages
        if other and not vectors.encoder().reads(question[0]):
            vectors = self._vectors(other)
        alike = vectors.of(question) @ vectors.of(names).T
        return list(
            map(float, _SHARE_OF_THE_WHOLE * alike[0] + (1 - _SHARE_OF_THE_WHOLE) * alike.max(axis=0))
        )

    def _vectors(self, name: str) -> _Vectors:
        config = self._config
        with self._lock:
            if name not in self._encoders:
                load = partial(ServedEncoder, config) if config.encoder_url else partial(load_encoder, name)
                self._encoders[name] = _Vectors(load)
            return self._encoders[name]
