"""Sees to it that llama.cpp has a prompt's fixed prefix before it starts on the prompt.

Its own cache in memory does not do that. It drops the oldest state first, is not searched while half of
the slot fits the prompt, and passes over a state of which less than a quarter fits. So a prefix comes from
disk, and that cache is left to hold the histories of runs.
"""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

from treecall.models.engines.embedded.chat import shared_length
from treecall.models.engines.embedded.llamacpp.prefixes import Prefixes, Weights
from treecall.models.engines.embedded.llamacpp.server import Server

_UNKNOWN = -1
"""It stands for a token that the model wrote."""
_MOST_STATES = 64
_DEFAULT_CACHE_MIB = 8192


class OneSlot:
    """Loads a prefix whenever the slot changes over to it, unless the prompt continues a cached history."""

    def __init__(self, server: Server, settings: Mapping[str, Any]) -> None:
        self._server = server
        self._prefixes = Prefixes(server, settings)
        self._room = settings.get("cache_ram_mib", _DEFAULT_CACHE_MIB) * 2**20
        self._turn = asyncio.Lock()
        self._held: list[int] = []
        self._weights: Weights = {}
        self._is_history = False
        self._cached: list[list[int]] = []
        """llama.cpp does not say what its cache holds, so this follows its rules. The oldest is first."""
        self._lately_cached: deque[list[int]] = deque(maxlen=_MOST_STATES)
        """Sizes are estimates, so llama.cpp may still have a state that has left `_cached`."""

    @asynccontextmanager
    async def ready_for(
        self, tokens: list[int], fixed: int, weights: Weights, *, is_history: bool
    ) -> AsyncIterator[int]:
        """Gives how many of the first `fixed` tokens had to be read. A history may be continued later."""
        async with self._turn:
            read, prefix = 0, tokens[:fixed]
            if weights != self._weights:
                await self._vacate()
                await self._prefixes.switch(0, weights)
                self._weights = weights
            if self._held[:fixed] != prefix and self._prefixes.can_keep(prefix, weights):
                await self._vacate()
                if not self._is_cached_beyond(tokens, fixed):
                    read = await self._fill(prefix, weights)
            self._follow(tokens)
            self._is_history = is_history
            yield read

    def wrote(self, count: int) -> None:
        self._held += [_UNKNOWN] * count

    async def _vacate(self) -> None:
        """Loading overwrites the slot, so a history is first moved to the cache."""
        if self._held and self._is_history:
            unrelated = [int(self._held[0] == 0)]  # Nothing but another prompt makes llama.cpp save a slot.
            self._follow(unrelated)
            self._is_history = False
            await self._server.ask("/completion", {"prompt": unrelated, "n_predict": 0, **self._weights})
        self._held = []
        await self._server.ask("/slots/0?action=erase", {})

    async def _fill(self, prefix: list[int], weights: Weights) -> int:
        if await self._prefixes.load(prefix, 0, weights):
            self._held = prefix
            return 0
        read = await self._prefixes.read(prefix, 0, weights)
        self._follow(prefix)
        return read

    def _is_cached_beyond(self, tokens: list[int], fixed: int) -> bool:
        """llama.cpp favours the state of which most fits, and that must not be one without the prefix."""
        found = self._best_cached(tokens)
        if found is None or (shared := shared_length(found, tokens)) <= fixed:
            return False
        rivals = (state for state in self._lately_cached if state[:fixed] != tokens[:fixed])
        return all(shared_length(state, tokens) / len(state) < shared / len(found) for state in rivals)

    def _follow(self, tokens: list[int]) -> None:
        """Notes what llama.cpp does with its slot and its cache when it is given these tokens."""
        shared = shared_length(self._held, tokens)
        if shared <= len(tokens) / 10 or shared < len(self._held) / 2:
            held = self._held
            # Of two states of which one begins with the other, it keeps the longer.
            if held and not any(state[: len(held)] == held for state in self._cached):
                self._cached = [*(state for state in self._cached if held[: len(state)] != state), held]
                self._lately_cached.append(held)
            if found := self._best_cached(tokens):
                self._cached.remove(found)
        self._held = list(tokens)

    def _best_cached(self, tokens: list[int]) -> list[int] | None:
        """Gives the state that llama.cpp would take out of its cache for these tokens."""
        del self._cached[:-_MOST_STATES]
        while sum(map(len, self._cached)) * self._prefixes.bytes_per_token > self._room:
            del self._cached[0]
        best, most = None, shared_length(self._held, tokens)
        best_share = most / len(self._held) if self._held else 0.0
        for state in self._cached:
            shared = shared_length(state, tokens)
            if (share := shared / len(state)) >= 0.25 and share > best_share and shared > most:
                best, most, best_share = state, shared, share
        return best


class SeveralSlots:
    """Loads each prefix once, into the slots in turn. From then on, llama.cpp chooses what stays where."""

    def __init__(self, server: Server, settings: Mapping[str, Any]) -> None:
        self._prefixes = Prefixes(server, settings)
        self._count = settings["n_parallel"]
        self._loading = asyncio.Lock()
        self._loaded: set[tuple[int, ...]] = set()

    @asynccontextmanager
    async def ready_for(
        self, tokens: list[int], fixed: int, weights: Weights, *, is_history: bool
    ) -> AsyncIterator[int]:
        """Gives how many of the first `fixed` tokens had to be read."""
        read, prefix = 0, tuple(tokens[:fixed])
        async with self._loading:
            if prefix and prefix not in self._loaded:
                slot = len(self._loaded) % self._count
                if not await self._prefixes.load(prefix, slot, weights):
                    read = await self._prefixes.read(prefix, slot, weights)
                self._loaded.add(prefix)
        yield read

    def wrote(self, count: int) -> None:
        """What the slots hold is not followed."""
