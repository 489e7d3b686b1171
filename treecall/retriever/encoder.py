"""Turns texts into unit vectors. Everything here blocks."""

import logging
import re
import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from treecall.errors import ConfigError
from treecall.extras import is_installed, require
from treecall.retriever.backends.batching import Batcher
from treecall.retriever.backends.model_files import HubUnreachableError, ModelFiles, fingerprint
from treecall.retriever.backends.onnx_bert import OnnxBert
from treecall.retriever.backends.recent import RecentVectors
from treecall.retriever.backends.torch_model import TorchModel
from treecall.retriever.mix import Mix, mix_of

logger = logging.getLogger(__name__)

Floats = NDArray[np.float32]

_WORD = re.compile(r"[^\W\d_]+")
_MOST_UNKNOWN = 0.35
_FEW_TEXTS = 16
"""Only so many queries share a batch with other searches, since more would hold those up."""
# The E5 models were trained with these prefixes, but their files do not say so.
_E5 = re.compile(r"(?:^|[/-])e5-(?:small|base|large)(?!.*instruct)")
_E5_PROMPTS = {"query": "query: ", "document": "passage: "}

_loading: dict[str, threading.Lock] = {}


class Embedder(Protocol):
    """An embedder is an encoder in this process, or one on a server."""

    name: str
    mix: Mix

    @property
    def fingerprint(self) -> str: ...

    def reads(self, text: str) -> bool: ...

    def encode_tools(self, texts: Sequence[str]) -> Floats: ...

    def encode_queries(self, texts: Sequence[str]) -> Floats: ...


def usual_prompts(name: str) -> dict[str, str]:
    return dict(_E5_PROMPTS) if _E5.search(name) else {}


def load_encoder(name: str) -> "Encoder":
    """Gives the process's shared encoder of this name, which is reloaded only when its files change."""
    # A lock for each name, so that one model's download does not hold up the users of another.
    with _loading.setdefault(name, threading.Lock()):
        encoder = _loaded(name)
        if encoder.fingerprint != fingerprint(name):
            _loaded.cache_clear()
            encoder = _loaded(name)
        return encoder


@lru_cache(maxsize=3)
def _loaded(name: str) -> "Encoder":
    return Encoder(name)


class Encoder:
    """An encoder runs a model in this process. Threads may share one."""

    def __init__(self, name: str) -> None:
        """Loads the model, and asks the network only when it is not on disk."""
        self.name = name
        self.mix = mix_of(name)
        try:
            self._backend = self._load()
        except Exception as error:  # The hub, torch and safetensors share no base class.
            cause = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
            raise ConfigError(
                f"Cannot load the encoder {name!r} ({cause}): "
                "set retrieval.encoder, or multilingual_encoder, to a sentence-transformers "
                "model's name or folder."
            ) from error
        self.fingerprint = fingerprint(name)
        self._few = RecentVectors(Batcher(partial(self._backend.encode, role="query")))

    def reads(self, text: str) -> bool:
        """Says whether an English encoder can read a text: its vocabulary must have most words whole."""
        said = _WORD.findall(text.lower())
        unknown = [word for word in said if not word.isascii() or self._backend.count_pieces(word) > 1]
        # One odd word in a short request is more often a name.
        is_name = len(unknown) == 1 and unknown[0].isascii()
        return is_name or len(unknown) <= _MOST_UNKNOWN * len(said)

    def encode_tools(self, texts: Sequence[str]) -> Floats:
        return self._backend.encode(texts, "document")

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        return self._few(texts) if len(texts) <= _FEW_TEXTS else self._backend.encode(texts, "query")

    def _load(self) -> OnnxBert | TorchModel:
        prompts = usual_prompts(self.name)
        try:
            return OnnxBert(ModelFiles(self.name), prompts)
        except HubUnreachableError:
            raise
        except Exception as error:  # sentence-transformers may know better, or else will say what is wrong.
            logger.debug("The encoder %s is left to sentence-transformers: %r", self.name, error)
            if not isinstance(error, OSError):  # A misspelt name is no reason to install anything.
                require("torch", f"ONNX Runtime cannot run it, because of {error}, and so it")
            elif not is_installed("torch"):
                raise
        return TorchModel(self.name, prompts)
