"""Builds a catalog's indexes in the background, and answers from whichever are ready."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Literal
from weakref import WeakValueDictionary

import numpy as np

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.progress import showing_progress
from treecall.retriever.dense import DenseIndex, Mask
from treecall.retriever.encoder import Encoder, fingerprint, load_encoder
from treecall.retriever.ranking import Hit, Limit, Ranker
from treecall.retriever.saved import ranker_for
from treecall.retriever.vectors import VectorStore
from treecall.tools import Tool

logger = logging.getLogger(__name__)

_WORTH_WAITING_FOR = 300
"""With no more tools than this to embed, a search waits for the whole index."""
_PATIENCE_SECONDS = 60
# A thread cannot be cancelled, so this bounds how long a shutdown waits, and what an interruption loses.
_BATCH = 64

# After a reload, the new catalog's build waits for the old one's vectors rather than making them again.
_turns: WeakValueDictionary[tuple[asyncio.AbstractEventLoop, Path], asyncio.Lock] = WeakValueDictionary()


class Retriever:
    def __init__(self, tools: Sequence[Tool], config: RetrievalConfig, cache_dir: Path) -> None:
        self._tools = tuple(tools)
        self._config = config
        self._cache_dir = cache_dir
        self._offers_all = len(self._tools) <= config.k
        self._state: Literal["building", "ready", "lexical"] = "building"
        self._ranker: asyncio.Task[Ranker] | None = None
        self._building: asyncio.Task[None] | None = None
        self._stop_waiting = asyncio.Event()
        self._masks: dict[Limit, Mask] = {}

    @property
    def state(self) -> Literal["building", "ready", "lexical"]:
        """`lexical` when the encoder could not be loaded."""
        return "ready" if self._offers_all else self._state

    async def build(self) -> None:
        """Builds or loads the whole index, once.

        Runs need no index of a catalog that is offered whole, so its first `search` builds that one.
        """
        if not self._offers_all:
            # One caller that is cancelled must not stop the build that others wait for.
            await asyncio.shield(self._started()[1])

    async def search(self, query: str, k: int, limit: Limit | None = None) -> list[Hit]:
        """The best `k` tools, best first."""
        return await self._rank([query], k, limit)

    async def select(self, conversation: Sequence[str], limit: Limit | None = None) -> list[Tool]:
        """The tools to offer, given the user's messages, oldest first.

        The best come first, except that a prerequisite comes before the tool that needs it.
        """
        if self._offers_all:
            return [tool for tool in self._tools if limit is None or limit.allows(tool)]
        return _prerequisites_first(await self._rank(conversation, self._config.k, limit))

    async def _rank(self, messages: Sequence[str], k: int, limit: Limit | None) -> list[Hit]:
        if limit and limit not in self._masks:
            self._masks[limit] = np.array([limit.allows(tool) for tool in self._tools], bool)
        allowed = self._masks[limit] if limit else None
        if not self._tools or k < 1 or (allowed is not None and not allowed.any()):
            return []
        ranker = await asyncio.shield(self._started()[0])
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._stop_waiting.wait()
        self._stop_waiting.set()  # A download that hangs holds up only the first searches.
        return await asyncio.to_thread(ranker.rank, messages, k, allowed)

    def _started(self) -> tuple[asyncio.Task[Ranker], asyncio.Task[None]]:
        if self._ranker is None or self._building is None:
            self._ranker = asyncio.create_task(asyncio.to_thread(ranker_for, self._tools, self._cache_dir))
            self._building = asyncio.create_task(self._add_meaning(self._ranker))
        return self._ranker, self._building

    async def _add_meaning(self, lexical: asyncio.Task[Ranker]) -> None:
        try:
            ranker = await lexical
            ranker.dense = await self._dense_index(ranker.texts)
        except ConfigError as error:
            logger.warning("Tools are searched by words alone. %s", error)
        else:
            self._state = "ready"
        finally:
            if self._state != "ready":
                self._state = "lexical"
            self._stop_waiting.set()

    async def _dense_index(self, texts: Sequence[str]) -> DenseIndex:
        expected = await asyncio.to_thread(fingerprint, self._config.encoder)
        store = VectorStore(self._cache_dir, expected)
        if len(await asyncio.to_thread(store.missing, texts)) > _WORTH_WAITING_FOR:
            self._stop_waiting.set()
        encoder = await asyncio.to_thread(load_encoder, self._config.encoder)
        if encoder.fingerprint != expected:  # It has just been downloaded.
            store = VectorStore(self._cache_dir, encoder.fingerprint)
        async with _turns.setdefault((asyncio.get_running_loop(), self._cache_dir), asyncio.Lock()):
            await _embed(await asyncio.to_thread(store.missing, texts), encoder, store)
            await asyncio.to_thread(store.tidy, texts)
        return await asyncio.to_thread(lambda: DenseIndex(encoder, store.matrix(texts)))


async def _embed(texts: list[str], encoder: Encoder, store: VectorStore) -> None:
    texts.sort(key=len)  # A batch is padded to its longest text.
    if is_long := len(texts) > _WORTH_WAITING_FOR:
        logger.info("Embedding %d tools; until that is done, searches go by words alone", len(texts))
    with showing_progress("Embedding tools", len(texts)) if is_long else nullcontext() as report:
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            await asyncio.to_thread(store.add, batch, await asyncio.to_thread(encoder.encode_tools, batch))
            if report:
                report(start + len(batch))


def _prerequisites_first(hits: Sequence[Hit]) -> list[Tool]:
    ordered: list[Tool] = []
    seen: set[Tool] = set()

    def place(tool: Tool) -> None:
        if tool not in seen:
            seen.add(tool)
            for hit in hits:
                if tool.name in hit.needed_by:
                    place(hit.tool)
            ordered.append(tool)

    for hit in hits:
        place(hit.tool)
    return ordered
