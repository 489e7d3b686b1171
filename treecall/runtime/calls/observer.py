"""Turns a reply into the text that the model sees, counted in the model's own tokens."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal, TypeVar

from treecall.compression import Focus, Observation, compress, read
from treecall.compression.focus import Likeness
from treecall.compression.rendering.sizes import Ruler
from treecall.config.sources import FieldLists
from treecall.errors import InvalidCall, ModelError
from treecall.isolation import AtHome, TooHeavy, Workers
from treecall.models.engines.engine import Engine, TokenCounter
from treecall.models.tokens import ServerCounter, estimate_tokens
from treecall.runtime.log.store import Kept
from treecall.tools import Reply

T = TypeVar("T")
logger = logging.getLogger(__name__)

MOST_BYTES_IN_PROCESS = 128 * 1024
MOST_SECONDS = 60
_BYTES_PER_TOKEN = 2.5
_MOST_BYTES_ON_LOOP = 4096
_PAGE_SHARES = (1.5, 0.75, 0.4, 0)
"""`read_reply` tries these shares of the limit in turn for a page.

As a table, more than the limit may fit.
"""
_NO_FOCUS, _NO_LISTS = Focus(), FieldLists()


class Observer:
    def __init__(
        self,
        engine: Engine,
        method: Literal["relevance", "truncate"],
        workers: Workers,
        likeness: Likeness | None = None,
        *,
        may_read: bool = True,
    ) -> None:
        self.may_read = may_read
        """The model is offered `read_reply` for what is left out."""
        self.workers = workers
        self._engine = engine
        self._method = method
        self._likeness = likeness and AtHome(likeness)
        self._rulers: dict[TokenCounter, Ruler] = {}

    async def on_reply(self, reply: Reply, work: Callable[[], T]) -> T:
        """Does work that grows with a reply where it stalls nobody else. Raises `TooHeavy`."""
        if len(reply.body) > MOST_BYTES_IN_PROCESS:
            return await self.workers.run(work, MOST_SECONDS)
        return work() if len(reply.body) <= _MOST_BYTES_ON_LOOP else await asyncio.to_thread(work)

    async def observe(
        self,
        reply: Reply,
        *,
        limit: int,
        focus: Focus = _NO_FOCUS,
        fields: FieldLists = _NO_LISTS,
        handle: str | None = None,
    ) -> Observation:
        count, size = await self._counter(), len(reply.body)
        ruler = await self._ruler(count)
        work = partial(
            compress,
            limit=limit,
            count=AtHome(count) if size > MOST_BYTES_IN_PROCESS else count,
            focus=focus,
            keep=fields.keep,
            drop=fields.drop,
            method=self._method,
            handle=handle,
        )
        # For a reply that will most likely fit as it is, changing threads costs more than the work.
        if size <= min(_BYTES_PER_TOKEN * limit, _MOST_BYTES_ON_LOOP) and not isinstance(
            count, ServerCounter
        ):
            with suppress(_NeedsEncoder):
                return work(reply, likeness=_not_on_the_loop, ruler=ruler)
        work = partial(work, likeness=self._likeness, ruler=ruler)
        if size <= MOST_BYTES_IN_PROCESS:
            return await asyncio.to_thread(work, reply)
        try:
            return await self.workers.run(partial(work, reply), MOST_SECONDS)
        except TooHeavy:
            logger.warning("A reply of %d bytes was too heavy to read whole", size)
            start = b"" if fields.drop else reply.body[: MOST_BYTES_IN_PROCESS // 2]
            lead = f"(This reply of {size:,} bytes is too heavy to read whole.)\n".encode()
            seen = await asyncio.to_thread(
                work, replace(reply, body=lead + start), method="truncate", handle=None
            )
            return replace(seen, whole=False)

    async def read_part(self, kept: Kept, query: Mapping[str, Any], limit: int, focus: Focus) -> str:
        """Gives the page of a kept reply that a `read_reply` query asks for.

        It tries ever smaller pages, since one that had to be cut would give a `next_offset` beyond what the
        model has seen.
        """
        ruler = await self._ruler(await self._counter())
        for share in _PAGE_SHARES:
            work = partial(read, kept.reply, dict(query), drop=kept.drop, room=share * limit, ruler=ruler)
            work = partial(work, is_page=focus.is_page)
            try:
                part = await self.on_reply(kept.reply, work)
            except TooHeavy:
                raise InvalidCall("That reply is too heavy to read. Ask the API for less.") from None
            seen = await self.observe(part, limit=limit, focus=focus, handle=kept.handle)
            if seen.whole or not part.body.startswith((b'{"path":', b'{"total', b'{"passages":')):
                break
        return seen.text

    async def fit(self, text: str, *, limit: int, focus: Focus = _NO_FOCUS) -> str:
        """Fits a text that is already meant for the model into `limit` tokens."""
        data = text.encode()
        if len(data) <= limit:  # No tokenizer needs more than a token a byte.
            return text
        return (await self.observe(Reply(200, data), limit=limit, focus=focus)).text

    async def count(self, text: str) -> int:
        return await asyncio.to_thread(await self._counter(), text)

    async def _ruler(self, count: TokenCounter) -> Ruler:
        if count not in self._rulers:
            self._rulers[count] = await asyncio.to_thread(Ruler.for_tokenizer, count)
        return self._rulers[count]

    async def _counter(self) -> TokenCounter:
        try:
            return await self._engine.token_counter()
        except ModelError:  # Tools can be called while the model is away.
            return estimate_tokens


class _NeedsEncoder(Exception):
    pass


def _not_on_the_loop(*_: object) -> list[float]:
    raise _NeedsEncoder
