"""Turns texts into unit vectors. Everything here blocks."""

import hashlib
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from treecall.errors import ConfigError
from treecall.models.transformers_lock import TRANSFORMERS
from treecall.retriever.mix import Mix, mix_of

Floats = NDArray[np.float32]

_BATCH = 16
_WORD = re.compile(r"[^\W\d_]+")
_MOST_UNKNOWN = 0.35
# The E5 models were trained with these prefixes, but their files do not say so.
_E5 = re.compile(r"(?:^|[/-])e5-(?:small|base|large)(?!.*instruct)")
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}


class Embedder(Protocol):
    """An encoder in this process, or one on a server."""

    name: str
    mix: Mix

    @property
    def fingerprint(self) -> str: ...

    def reads(self, text: str) -> bool: ...

    def encode_tools(self, texts: Sequence[str]) -> Floats: ...

    def encode_queries(self, texts: Sequence[str]) -> Floats: ...


def usual_prompts(name: str) -> dict[str, str]:
    return dict(_E5_PROMPTS) if _E5.search(name) else {}


def fingerprint(name: str) -> str:
    """Changes with the contents of a model's folder, or with the revision of a downloaded model."""
    from huggingface_hub import try_to_load_from_cache

    digest = hashlib.sha256(name.encode())
    folder = Path(name)
    with suppress(OSError, ValueError):  # Loading the model will say what is wrong.
        if folder.is_dir():
            for file in sorted(filter(Path.is_file, (*folder.glob("[!.]*"), *folder.glob("[0-9]*_*/*")))):
                with file.open("rb") as contents:
                    digest.update(hashlib.file_digest(contents, "sha256").digest())
        elif isinstance(cached := try_to_load_from_cache(name, "config.json"), str):
            digest.update(Path(cached).parent.name.encode())
    return digest.hexdigest()[:32]


def load_encoder(name: str) -> "Encoder":
    """One for the whole process, loaded again only when its files have changed."""
    with TRANSFORMERS:
        encoder = _loaded(name)
        if encoder.fingerprint != fingerprint(name):
            _loaded.cache_clear()
            encoder = _loaded(name)
        return encoder


@lru_cache(maxsize=2)
def _loaded(name: str) -> "Encoder":
    return Encoder(name)


class Encoder:
    def __init__(self, name: str) -> None:
        """Loads the model, and asks the network only when it is not on disk."""
        from sentence_transformers import SentenceTransformer
        from transformers.utils import logging

        self.name = name
        self.mix = mix_of(name)
        self._lock = threading.Lock()  # A tokenizer cannot be shared between threads.
        prompts = usual_prompts(name) or None
        had_progress_bars = logging.is_progress_bar_enabled()
        logging.disable_progress_bar()
        try:
            try:
                self._model = SentenceTransformer(name, prompts=prompts, local_files_only=True)
            except (OSError, ValueError):
                self._model = SentenceTransformer(name, prompts=prompts)
        except Exception as error:  # The hub, torch and safetensors share no base class.
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise ConfigError(
                f"Cannot load the encoder {name!r} ({cause}): "
                "set retrieval.encoder, or multilingual_encoder, to a sentence-transformers "
                "model's name or folder."
            ) from error
        finally:
            if had_progress_bars:
                logging.enable_progress_bar()
        self.fingerprint = fingerprint(name)

    def reads(self, text: str) -> bool:
        """For an English encoder: whether most of the text's words are whole in its vocabulary."""
        said = _WORD.findall(text.lower())
        with self._lock:
            pieces = [self._model.tokenizer.tokenize(word) for word in said]
        unknown = [word for word, parts in zip(said, pieces, strict=True) if parts[1:] or not word.isascii()]
        # One odd word in a short request is more often a name.
        is_name = len(unknown) == 1 and unknown[0].isascii()
        return is_name or len(unknown) <= _MOST_UNKNOWN * len(said)

    def encode_tools(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            vectors = self._model.encode_document(
                list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        with self._lock:
            vectors = self._model.encode_query(
                list(texts), batch_size=_BATCH, normalize_embeddings=True, show_progress_bar=False
            )
        return np.asarray(vectors, dtype=np.float32)
