"""Turns a reply into the text that the model sees, counted in the model's own tokens."""

import asyncio
from functools import partial
from typing import Literal

from treecall.compression import Focus, Observation, compress
from treecall.config.sources import FieldLists
from treecall.errors import ModelError
from treecall.models.engines.engine import Engine, TokenCounter
from treecall.models.tokens import ServerCounter, estimate_tokens
from treecall.tools import Reply

_BYTES_PER_TOKEN = 2.5
_MOST_BYTES_ON_LOOP = 4096
_NO_FOCUS, _NO_LISTS = Focus(), FieldLists()


class Observer:
    def __init__(
        self, engine: Engine, method: Literal["relevance", "truncate"], *, may_read: bool = True
    ) -> None:
        self.may_read = may_read
        """The model is offered `read_reply` for what is left out."""
        self._engine = engine
        self._method = method

    async def observe(
        self,
        reply: Reply,
        *,
        limit: int,
        focus: Focus = _NO_FOCUS,
        fields: FieldLists = _NO_LISTS,
        handle: str | None = None,
    ) -> Observation:
        count = await self._counter()
        work = partial(
            compress,
            reply,
            limit=limit,
            count=count,
            focus=focus,
            keep=fields.keep,
            drop=fields.drop,
            method=self._method,
            handle=handle,
        )
        # For a reply that will most likely fit as it is, changing threads costs more than the work.
        brief = len(reply.body) <= min(_BYTES_PER_TOKEN * limit, _MOST_BYTES_ON_LOOP)
        return work() if brief and not isinstance(count, ServerCounter) else await asyncio.to_thread(work)

    async def fit(self, text: str, *, limit: int, focus: Focus = _NO_FOCUS) -> str:
        """Fit text that is already meant for the model."""
        data = text.encode()
        if len(data) <= limit:  # No tokenizer needs more than a token a byte.
            return text
        return (await self.observe(Reply(200, data), limit=limit, focus=focus)).text

    async def count(self, text: str) -> int:
        return await asyncio.to_thread(await self._counter(), text)

    async def _counter(self) -> TokenCounter:
        try:
            return await self._engine.token_counter()
        except ModelError:  # Tools can be called while the model is away.
            return estimate_tokens
