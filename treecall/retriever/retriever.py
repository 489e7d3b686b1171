"""Builds a catalog's indexes in the background, and answers from whichever are ready."""

import asyncio
import logging
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from treecall.config import RetrievalConfig
from treecall.errors import ConfigError
from treecall.models.engines.engine import Prompt
from treecall.retriever.apis import api_of
from treecall.retriever.dense import DenseIndex, Mask
from treecall.retriever.guesses import Guess, guess_prompt, resource_map
from treecall.retriever.indexing import Indexing
from treecall.retriever.intents import read_intents
from treecall.retriever.ranking import Hit, Limit, Ranker
from treecall.retriever.saved import SavedIndexes
from treecall.retriever.served_encoder import ServedEncoder
from treecall.retriever.wishes import Wishes
from treecall.tools import Tool
from treecall.tools.resources.index import Resources

logger = logging.getLogger(__name__)

_WORTH_WAITING_FOR = 300
_WORTH_WAITING_FOR_IN_ANOTHER_LANGUAGE = 1500
"""A search in another language waits for more tools, because words alone find next to nothing there."""
_ONE_MAP_UP_TO = 2000
_SECONDS_BETWEEN_TRIES = 30


class Retriever:
    def __init__(
        self,
        tools: Sequence[Tool],
        config: RetrievalConfig,
        cache_dir: Path,
        resources: Resources | None = None,
    ) -> None:
        """Sets up the search of these tools.

        Without `resources`, tools are known only by their text, their method and their arguments.
        """
        self._tools = tuple(tools)
        self._config = config
        self._saved = SavedIndexes(self._tools, cache_dir, resources)
        self.wishes = Wishes(config, self._saved)
        self._offers_all = len(self._tools) <= config.k
        self._ranker: asyncio.Task[Ranker] | None = None
        self._indexing: Indexing | None = None
        self._multilingual: Indexing | None = None
        self._masks: dict[Limit, Mask] = {}
        self._maps: dict[object, str] = {}
        self._next_try = 0.0

    @property
    def state(self) -> Literal["building", "ready", "lexical"]:
        """Says how far the index is. The state is `lexical` if the encoder could not be loaded."""
        if self._offers_all:
            return "ready"
        if not self._ranker or not self._indexing or not (self._ranker.done() and self._indexing.task.done()):
            return "building"
        return "ready" if self._indexing.is_ready else "lexical"

    async def build(self) -> None:
        """Builds or loads the whole index, once.

        Runs need no index of a catalog that is offered whole, so its first `search` builds that one.
        """
        if not self._offers_all:
            # One caller that is cancelled must not stop the build that others wait for.
            ranker, indexing = self._started()
            await asyncio.shield(asyncio.gather(ranker, indexing.task))

    async def search(
        self, query: str, k: int, limit: Limit | None = None, guess: Guess | None = None
    ) -> list[Hit]:
        """Finds the best `k` tools, best first."""
        return await self._rank([query], k, limit, guess, explains=True)

    async def ask_for_guess(self, conversation: Sequence[str], limit: Limit | None = None) -> Prompt | None:
        """Gives the prompt whose reply `Guess.read` takes, or None if the model is not to be asked."""
        mask = self._mask(limit)
        size = len(self._tools) if mask is None else int(mask.sum())
        if not self._config.ask_model or size <= self._config.k:
            return None
        # A map of many APIs would have room for little of each, so the best match chooses one.
        api = api_of((await self._rank(conversation, 1, limit))[0].tool) if size > _ONE_MAP_UP_TO else None
        if (limit, api) not in self._maps:
            tools = (
                t for t in self._tools if (not limit or limit.allows(t)) and (not api or api_of(t) == api)
            )
            self._maps[limit, api] = await asyncio.to_thread(resource_map, tools)
        return guess_prompt(conversation, self._maps[limit, api])

    async def select(
        self, conversation: Sequence[str], limit: Limit | None = None, guess: Guess | None = None
    ) -> list[Tool]:
        """Chooses the tools to offer, given the user's messages, oldest first.

        The best come first, except that a prerequisite comes before the tool that needs it.
        """
        if self._offers_all:
            return [tool for tool in self._tools if limit is None or limit.allows(tool)]
        return _prerequisites_first(await self._rank(conversation, self._config.k, limit, guess))

    async def _rank(
        self,
        messages: Sequence[str],
        k: int,
        limit: Limit | None,
        guess: Guess | None = None,
        *,
        explains: bool = False,
    ) -> list[Hit]:
        allowed = self._mask(limit)
        if not self._tools or k < 1 or (allowed is not None and not allowed.any()):
            return []
        ranker = await asyncio.shield(self._started()[0])

        def rank(for_task: DenseIndex | None, for_english: DenseIndex | None) -> list[Hit]:
            lead = ranker.lead(guess, for_english, allowed) if guess else None
            return ranker.rank(messages, k, for_task, allowed, lead, explains=explains)

        dense = await self._started()[1].index()
        other = self._config.encoder_for_other_languages

        def rank_if_read() -> list[Hit] | None:
            is_foreign = dense and other and not dense.encoder.reads(read_intents(messages)[0].gist)
            return None if is_foreign else rank(dense, dense)

        try:
            if (hits := await asyncio.to_thread(rank_if_read)) is not None:
                return hits
            return await asyncio.to_thread(rank, await self._multilingual_index() or dense, dense)
        except ConfigError as error:
            logger.warning("This search uses keywords alone. %s", error)
            return await asyncio.to_thread(rank, None, None)

    def _mask(self, limit: Limit | None) -> Mask | None:
        if limit and limit not in self._masks:
            self._masks[limit] = np.array([limit.allows(tool) for tool in self._tools], bool)
        return self._masks[limit] if limit else None

    async def _multilingual_index(self) -> DenseIndex | None:
        """Gives the index for other languages.

        Its encoder is large and worse at English, so it loads on demand.
        """
        if not self._multilingual and (name := self._config.encoder_for_other_languages):
            self._multilingual = Indexing(self._saved, name, _WORTH_WAITING_FOR_IN_ANOTHER_LANGUAGE)
        return await self._multilingual.index() if self._multilingual else None

    def _started(self) -> tuple[asyncio.Task[Ranker], Indexing]:
        config = self._config
        if self._ranker is None:
            self._ranker = asyncio.create_task(asyncio.to_thread(self._saved.ranker))
        # An encoder's server often starts after us.
        tries_again = config.encoder_url and self.state == "lexical" and time.monotonic() > self._next_try
        if self._indexing is None or tries_again:
            encoder = ServedEncoder(config) if config.encoder_url else config.encoder
            self._indexing = Indexing(self._saved, encoder, _WORTH_WAITING_FOR)
            self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES
        return self._ranker, self._indexing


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
