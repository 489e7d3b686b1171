"""Runs the embedded model on llama.cpp or on transformers. Importing this module imports neither."""

import asyncio
import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Protocol

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.errors import ModelError, TreecallError
from treecall.extras import require
from treecall.models.engines.embedded.sampling import Sampling
from treecall.models.engines.engine import Capabilities, Completion, Prompt, TokenCounter
from treecall.models.engines.table_adapter import to_embed
from treecall.models.tokens import estimate_tokens

logger = logging.getLogger(__name__)

_LOADING_FIX = "; set model.name to a chat model, as GGUF or as safetensors with a tokenizer.json"


class Backend(Protocol):
    counter: TokenCounter | None
    """This counts tokens for a model that has no `tokenizer.json`."""

    async def start(self) -> None:
        """Loads the model, or loads it again after a crash. The call is cheap while the model runs."""

    async def complete(self, prompt: Prompt, sampling: Sampling, max_tokens: int) -> Completion: ...

    async def aclose(self) -> None: ...


class EmbeddedEngine:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._backend: Backend | None = None
        self._starting: asyncio.Task[Backend] | None = None
        self._closed = threading.Event()
        self._counter: TokenCounter | None = None
        self._is_gguf = False

    @cached_property
    def capabilities(self) -> Capabilities:
        from treecall.models.engines.embedded.files import adapter_hash

        adapter = adapter_hash(to_embed(self._config)) or ""
        return Capabilities(
            loads_weights=True, parses_calls=False, slots=self._config.slots, table_adapter=adapter
        )

    @property
    def name(self) -> str:
        if self._config.adapter and not self._config.name:
            from treecall.models.engines.embedded.files import adapter_base

            return adapter_base(Path(self._config.adapter))
        return self._config.name or EMBEDDED_MODEL

    async def start(self) -> None:
        await self._started()

    async def check(self) -> None:
        await self._started()

    async def token_counter(self) -> TokenCounter:
        if self._counter is None and not self._is_gguf:
            self._counter = await asyncio.to_thread(self._load_counter)
            self._is_gguf = self._counter is None
        return self._counter or (self._backend and self._backend.counter) or estimate_tokens

    async def complete(self, prompt: Prompt) -> Completion:
        sampling = Sampling.parse({**self._config.sampling, **prompt.sampling})
        backend = await self._started()
        with _as_model_error(f"the model {self.name} failed"):
            return await backend.complete(prompt, sampling, prompt.max_tokens or self._config.max_tokens)

    async def aclose(self) -> None:
        self._closed.set()
        if self._starting:
            self._starting.cancel()
            await asyncio.gather(self._starting, return_exceptions=True)
        if self._backend:
            await self._backend.aclose()
        self._backend, self._starting, self._closed = None, None, threading.Event()

    async def _started(self) -> Backend:
        """Starts the backend if need be, and gives it.

        All callers wait for the same attempt, which goes on when one of them is cancelled.
        """
        if self._starting is None or self._starting.done():
            self._starting = asyncio.create_task(self._start())
            self._starting.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._starting)

    async def _start(self) -> Backend:
        with _as_model_error(f"cannot load the model {self.name}", _LOADING_FIX):
            backend = self._backend = self._backend or await asyncio.to_thread(self._choose, self._closed)
            try:
                await backend.start()
            except Exception:
                self._backend = None  # Its files may have been mended by the next attempt.
                await backend.aclose()
                raise
            return backend

    def _choose(self, closed: threading.Event) -> Backend:
        from treecall.models.engines.embedded.llamacpp.checkpoint import Unconvertible
        from treecall.models.engines.embedded.llamacpp.engine import LlamaCpp
        from treecall.models.engines.embedded.llamacpp.preparing import prepare

        config = self._config
        if config.engine == "transformers":
            require("torch", "model.engine: transformers")
        else:
            try:
                return LlamaCpp(prepare(self.name, config, closed), config)
            except Unconvertible as reason:
                cause = f"{self.name} cannot be converted for llama.cpp, since {reason}"
                if to_embed(config):
                    raise ModelError(f"{cause}; name a GGUF of it, or remove model.table_adapter") from None
                if config.engine == "llamacpp":
                    raise ModelError(
                        f"{cause}; name a GGUF of it, or set model.engine: transformers"
                    ) from None
                require("torch", f"{cause}. Name a GGUF of it, since running it as it is")
                logger.warning(
                    "%s. It runs on transformers, which is slower than a GGUF of it would be", cause
                )
        from treecall.models.engines.embedded.transformers_engine import Transformers

        return Transformers.load(self.name, config)

    def _load_counter(self) -> TokenCounter | None:
        with _as_model_error(f"cannot load the tokenizer of {self.name}", _LOADING_FIX):
            from treecall.models.engines.embedded.chat import TextEncoder
            from treecall.models.engines.embedded.files import tokenizer_file

            if (file := tokenizer_file(self.name)) is None:
                return None
            encoder = TextEncoder(file.read_text(encoding="utf-8"))
        return lambda text: len(encoder.encode(text))


@contextmanager
def _as_model_error(what: str, fix: str = "") -> Iterator[None]:
    """Turns a library's error into a `ModelError` of one line.

    The libraries share no base error (tokenizers raises a bare Exception), and write paragraphs.
    """
    try:
        yield
    except TreecallError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
        raise ModelError(f"{what}: {cause}{fix}") from error
