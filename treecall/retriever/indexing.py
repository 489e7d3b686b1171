"""Embeds a catalog with one encoder in the background, or loads what was embedded before."""

import asyncio
import logging
from contextlib import nullcontext, suppress
from pathlib import Path
from weakref import WeakValueDictionary

from treecall.errors import ConfigError
from treecall.progress import showing_progress
from treecall.retriever.backends.model_files import fingerprint
from treecall.retriever.dense import DenseIndex, blended
from treecall.retriever.encoder import Embedder, load_encoder
from treecall.retriever.saved import SavedIndexes
from treecall.retriever.served_encoder import ServedEncoder
from treecall.retriever.text import VIEWS, all_views
from treecall.retriever.vectors import VectorStore

logger = logging.getLogger(__name__)

_PATIENCE_SECONDS = 60
_LONG_FROM = 300 * VIEWS
# A thread cannot be cancelled, so this bounds how long a shutdown waits, and what an interruption loses.
_BATCH = 64

# After a reload, the new catalog's build waits for the old one's vectors rather than making them again.
_turns: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, Path], asyncio.Lock] = WeakValueDictionary()


class Indexing:
    """Builds a dense index right away. A search waits for it if at most `worth_waiting_for` tools are new."""

    def __init__(self, saved: SavedIndexes, encoder: str | ServedEncoder, worth_waiting_for: int) -> None:
        self._saved = saved
        self._named = encoder
        self._worth_waiting_for = worth_waiting_for
        self._index: DenseIndex | None = None
        self._stop_waiting = asyncio.Event()
        self.task = asyncio.create_task(self._build())

    @property
    def is_ready(self) -> bool:
        return self._index is not None

    async def index(self) -> DenseIndex | None:
        """Gives the index, or None while a long build goes on or if the encoder could not be loaded."""
        if not self._stop_waiting.is_set():
            with suppress(TimeoutError):
                async with asyncio.timeout(_PATIENCE_SECONDS):
                    await self._stop_waiting.wait()
            self._stop_waiting.set()  # A download that hangs holds up only the first searches.
        return self._index

    async def _build(self) -> None:
        named = self._named
        try:
            expected = await asyncio.to_thread(
                lambda: fingerprint(named) if isinstance(named, str) else named.fingerprint
            )
            self._index = await asyncio.to_thread(self._loaded, expected) or await self._embedded(expected)
        except ConfigError as error:
            logger.warning("Tools are searched without an encoder that would help. %s", error)
        finally:
            self._stop_waiting.set()

    def _encoder(self) -> Embedder:
        return load_encoder(self._named) if isinstance(self._named, str) else self._named

    def _loaded(self, expected: str) -> DenseIndex | None:
        vectors = self._saved.dense(expected)
        if vectors is not None and (encoder := self._encoder()).fingerprint == expected:
            return DenseIndex(encoder, vectors, actions=self._saved.actions(encoder))
        return None

    async def _embedded(self, expected: str) -> DenseIndex:
        cache_dir = self._saved.cache_dir
        texts = await asyncio.to_thread(all_views, self._saved.tools)
        store = VectorStore(cache_dir, expected)
        if len(await asyncio.to_thread(store.missing, texts)) > self._worth_waiting_for * VIEWS:
            self._stop_waiting.set()
        encoder = await asyncio.to_thread(self._encoder)
        if encoder.fingerprint != expected:  # It has just been downloaded.
            store = VectorStore(cache_dir, encoder.fingerprint)
        async with _turns.setdefault((asyncio.get_running_loop(), cache_dir), asyncio.Lock()):
            await _embed(await asyncio.to_thread(store.missing, texts), encoder, store)
            await asyncio.to_thread(store.tidy, texts)
        vectors = await asyncio.to_thread(lambda: blended(store.matrix(texts)))
        actions = await asyncio.to_thread(self._saved.actions, encoder)
        await asyncio.to_thread(self._saved.save_dense, encoder.fingerprint, vectors)
        return await asyncio.to_thread(DenseIndex, encoder, vectors, actions=actions)


async def _embed(texts: list[str], encoder: Embedder, store: VectorStore) -> None:
    texts.sort(key=len)  # Some encoders pad a batch to its longest text.
    if is_long := len(texts) > _LONG_FROM:
        logger.info(
            "Embedding the tools with %s; until that is done, searches may do without it", encoder.name
        )
    with showing_progress("Embedding tools", len(texts)) if is_long else nullcontext() as report:
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            await asyncio.to_thread(store.add, batch, await asyncio.to_thread(encoder.encode_tools, batch))
            if report:
                report(start + len(batch))
