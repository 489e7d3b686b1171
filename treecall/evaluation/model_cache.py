"""Keeps the model's replies in a file, so that an evaluation never pays twice for the same prompt."""

from dataclasses import asdict, replace
from pathlib import Path

from pydantic import BaseModel

from treecall.evaluation.lines import Lines, digest
from treecall.models.engines.engine import Capabilities, Completion, Engine, Prompt, TokenCounter


class CachedReply(BaseModel):
    prompt: str
    """This is a digest of the model's settings and of all that it was given."""
    completion: Completion


class ModelCache:
    def __init__(self, path: Path) -> None:
        self._lines = Lines(path, CachedReply)
        self._replies = {reply.prompt: reply.completion for reply in self._lines.found}

    def get(self, key: str) -> Completion | None:
        return self._replies.get(key)

    async def put(self, key: str, completion: Completion) -> None:
        self._replies[key] = completion
        await self._lines.add(CachedReply(prompt=key, completion=completion))


class CachedEngine:
    """Wraps an engine with the cache. A cached reply comes back with the tokens that it cost at first."""

    def __init__(self, engine: Engine, cache: ModelCache, settings: object) -> None:
        self._engine = engine
        self._cache = cache
        self._settings = settings

    @property
    def capabilities(self) -> Capabilities:
        return self._engine.capabilities

    @property
    def name(self) -> str:
        return self._engine.name

    async def start(self) -> None:
        await self._engine.start()

    async def check(self) -> None:
        await self._engine.check()

    async def token_counter(self) -> TokenCounter:
        return await self._engine.token_counter()

    async def complete(self, prompt: Prompt) -> Completion:
        asked = asdict(replace(prompt, session="", on_text=None))
        if asked.pop("wants_adapter") and self.capabilities.table_adapter:
            asked["table_adapter"] = self.capabilities.table_adapter
        if not prompt.grammar:
            del asked["grammar"]  # Replies that were stored before there was such a field keep their keys.
        key = digest(self.name, self._settings, asked)
        if (completion := self._cache.get(key)) is None:
            await self._cache.put(key, completion := await self._engine.complete(prompt))
        return completion

    async def aclose(self) -> None:
        await self._engine.aclose()
