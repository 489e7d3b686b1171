"""The asynchronous face of the embedded model. Importing it does not import torch."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from treecall.config import EMBEDDED_MODEL, ModelConfig
from treecall.errors import ModelError, TreecallError
from treecall.models.embedded.sampling import Sampling
from treecall.models.engine import Completion, Prompt, TokenCounter
from treecall.models.loading import TRANSFORMERS

if TYPE_CHECKING:
    from treecall.models.embedded.generator import Generator

T = TypeVar("T")
_LOADING_FIX = "; set model.name to a chat model with safetensors weights and a tokenizer.json"


class EmbeddedEngine:
    """Serves one prompt at a time, on a thread of its own, since a single one keeps every core busy."""

    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._name = config.name or EMBEDDED_MODEL
        self._worker: ThreadPoolExecutor | None = None
        self._generator: Generator | None = None
        self._counter: TokenCounter | None = None
        self._jobs: set[threading.Event] = set()

    async def start(self) -> None:
        if self._generator is None:
            await self._on_worker(lambda _: self._load())

    async def check(self) -> None:
        await self.start()

    async def token_counter(self) -> TokenCounter:
        if self._counter is None:
            self._counter = await asyncio.to_thread(self._load_counter)
        return self._counter

    async def complete(self, prompt: Prompt) -> Completion:
        sampling = Sampling.parse({**self._config.sampling, **prompt.sampling})
        max_tokens = prompt.max_tokens or self._config.max_tokens
        if tell := prompt.on_text:
            loop = asyncio.get_running_loop()

            def from_worker(text: str) -> None:
                loop.call_soon_threadsafe(tell, text)

            prompt = replace(prompt, on_text=from_worker)

        def generate(cancelled: threading.Event) -> Completion:
            with _as_model_error(f"the model {self._name} failed"):
                return self._load().complete(prompt, sampling, max_tokens, cancelled)

        return await self._on_worker(generate)

    async def aclose(self) -> None:
        for cancelled in self._jobs:
            cancelled.set()
        if worker := self._worker:
            self._worker = None
            await asyncio.to_thread(worker.shutdown)
        self._generator = None

    async def _on_worker(self, job: Callable[[threading.Event], T]) -> T:
        self._worker = self._worker or ThreadPoolExecutor(1, thread_name_prefix="embedded-model")
        cancelled = threading.Event()
        self._jobs.add(cancelled)
        try:
            return await asyncio.wrap_future(self._worker.submit(job, cancelled))
        finally:
            cancelled.set()
            self._jobs.remove(cancelled)

    def _load(self) -> "Generator":
        if self._generator is None:
            with _as_model_error(f"cannot load the model {self._name}", _LOADING_FIX):
                from treecall.models.embedded.files import model_folder

                folder, adapter = model_folder(self._name), self._config.adapter
                with TRANSFORMERS:
                    from treecall.models.embedded.generator import Generator

                    self._generator = Generator.load(folder, Path(adapter) if adapter else None)
        return self._generator

    def _load_counter(self) -> TokenCounter:
        with _as_model_error(f"cannot load the tokenizer of {self._name}", _LOADING_FIX):
            from treecall.models.embedded.chat import TextEncoder
            from treecall.models.embedded.files import tokenizer_file

            encoder = TextEncoder(tokenizer_file(self._name).read_text(encoding="utf-8"))
        return lambda text: len(encoder.encode(text))


@contextmanager
def _as_model_error(what: str, fix: str = "") -> Iterator[None]:
    """The libraries below share no base error (tokenizers raises a bare Exception), and write paragraphs."""
    try:
        yield
    except TreecallError:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:300].rstrip(".") or type(error).__name__
        raise ModelError(f"{what}: {cause}{fix}") from error
