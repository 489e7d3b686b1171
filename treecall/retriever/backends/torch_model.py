"""Runs any model that sentence-transformers loads. Importing that takes seconds and hundreds of MB."""

import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from treecall.models.transformers_lock import TRANSFORMERS

_BATCH = 16


class TorchModel:
    def __init__(self, name: str, prompts: dict[str, str]) -> None:
        self.model = _load(name, prompts or None)
        self._lock = threading.Lock()  # transformers' tokenizers cannot be shared between threads.

    def count_pieces(self, word: str) -> int:
        with self._lock:
            return len(self.model.tokenizer.tokenize(word))

    def encode(self, texts: Sequence[str], role: str) -> NDArray[np.float32]:
        encode = self.model.encode_query if role == "query" else self.model.encode_document
        with self._lock:
            vectors = encode(
                list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)


def _load(name: str, prompts: dict[str, str] | None) -> Any:
    """Loads a model, and asks the network only when it is not on disk."""
    with TRANSFORMERS:
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        had_progress_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            return SentenceTransformer(name, prompts=prompts, local_files_only=True)
        except (OSError, ValueError):
            return SentenceTransformer(name, prompts=prompts)
        finally:
            if had_progress_bars:
                logging.enable_progress_bar()
