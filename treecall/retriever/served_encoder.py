"""Calls an encoder behind an OpenAI-compatible /v1/embeddings. Everything here blocks."""

import hashlib
from collections.abc import Sequence
from functools import cached_property

import httpx
import numpy as np

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.models.engines.remote.chat_wire import Complaint
from treecall.retriever.encoder import Floats, usual_prompts
from treecall.retriever.mix import Mix
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.transport import tls_context

_BATCH = 32
"""Text Embeddings Inference takes at most this many texts at once, by default."""
_SECONDS_FOR_TOOLS, _SECONDS_FOR_QUERIES = 300, 20
_SHORTEST_CHARS = 128
# For a text beyond the model's context, vLLM answers 400, TEI 413 or 422, and llama.cpp 500.
_PERHAPS_TOO_LONG = (400, 413, 422, 500)


class ServedEncoder:
    """Encodes texts on a server, and raises `ConfigError` for every failure."""

    def __init__(self, config: RetrievalConfig) -> None:
        self.name = config.encoder
        self.mix = Mix()
        self._url = f"{config.encoder_url}/embeddings"
        self._prompts = usual_prompts(self.name) | {str(k): v for k, v in config.encoder_prompts.items()}
        self._redactor = Redactor.of([config])
        key = config.encoder_api_key
        self._headers = {"Authorization": f"Bearer {key.get_secret_value().strip()}"} if key else {}

    @cached_property
    def fingerprint(self) -> str:
        width = self.encode_tools(["width"]).shape[1]
        return hashlib.sha256(ascii((self._url, self.name, self._prompts, width)).encode()).hexdigest()[:32]

    def reads(self, text: str) -> bool:
        """Takes every text to be readable, since a server's vocabulary is not at hand."""
        return True

    def encode_tools(self, texts: Sequence[str]) -> Floats:
        return self._encode(texts, "document", _SECONDS_FOR_TOOLS)

    def encode_queries(self, texts: Sequence[str]) -> Floats:
        return self._encode(texts, "query", _SECONDS_FOR_QUERIES)

    def _encode(self, texts: Sequence[str], role: str, seconds: float) -> Floats:
        texts = [self._prompts.get(role, "") + text or " " for text in texts]  # An empty one is refused.
        try:
            with httpx.Client(timeout=seconds, verify=tls_context(), trust_env=False) as client:
                batches = [self._ask(client, texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)]
        except (httpx.HTTPError, UnicodeError) as error:
            raise self._failure(f"cannot be reached ({type(error).__name__})") from None
        vectors = np.concatenate(batches)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), np.float32)

    def _ask(self, client: httpx.Client, texts: Sequence[str]) -> Floats:
        reply = client.post(self._url, json={"model": self.name, "input": texts}, headers=self._headers)
        if reply.status_code in _PERHAPS_TOO_LONG and (longest := max(map(len, texts))) > _SHORTEST_CHARS:
            # Only a text that fails by itself is shortened.
            if half := len(texts) // 2:
                return np.concatenate([self._ask(client, texts[:half]), self._ask(client, texts[half:])])
            return self._ask(client, [texts[0][: longest // 2]])
        if not reply.is_success:
            said = " ".join(self._redactor.text(Complaint.read(reply.content).message)[:200].split())
            raise self._failure(f"answered {reply.status_code} ({said})")
        try:
            rows = sorted(reply.json()["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], np.float32)
        except (ValueError, LookupError, TypeError, AttributeError):
            vectors = np.empty(0, np.float32)
        is_whole = vectors.ndim == 2 and len(vectors) == len(texts)
        if not (is_whole and np.isfinite(vectors).all() and vectors.any(axis=1).all()):
            raise self._failure("did not send one vector for each text")
        return vectors

    def _failure(self, what: str) -> ConfigError:
        return ConfigError(
            f"The encoder at {self._url} {what}: check retrieval.encoder, encoder_url and encoder_api_key."
        )
