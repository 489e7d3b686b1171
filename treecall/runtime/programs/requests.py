"""Sends a program's calls as requests.

They take the road of any other call, and a list is read to its end.
"""

import asyncio
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace
from functools import cached_property

from treecall.errors import InvalidCall
from treecall.runtime.calls import polling
from treecall.runtime.calls.built_in_tools import BuiltIn
from treecall.runtime.calls.observer import Observer
from treecall.runtime.calls.offered_tools import Offer
from treecall.runtime.calls.results import Outcomes, Place
from treecall.runtime.calls.writes.gate import WriteGate
from treecall.runtime.log.journal import Journal
from treecall.runtime.tree import Result
from treecall.tools import Catalog, Reply, Request, Tool
from treecall.tools.http.paging.walk import Listing, Send, WantsMore, read_pages, whole_reply
from treecall.tools.resources.tables import Tables

_REPLIES_IN_A_TABLE = 8
"""A statement's rows need not fit into a sandbox, so its lists may be longer than a program's."""


class Requests:
    def __init__(
        self,
        journal: Journal,
        catalog: Catalog,
        offer: Offer,
        gate: WriteGate,
        outcomes: Outcomes,
        built_in: BuiltIn,
        observer: Observer,
    ) -> None:
        self.are_own = False
        """The requests are the runtime's own looks, which no model has asked for."""
        self.observer = observer
        self.journal = journal
        self.catalog = catalog
        self.outcomes = outcomes
        self.gate = gate
        self.offer = offer
        self.built_in = built_in

    @cached_property
    def tables(self) -> Tables:
        return self.catalog.tables(self.journal.task.may_use, self.journal.task.access.scope)

    def prepare(self, tool: Tool, place: Place) -> Request:
        """Makes the request for a call. Raises `InvalidCall` if the call cannot be made."""
        self._check(place)
        return self.catalog.prepare(tool, place.call.as_written)

    async def fetch(self, tool: Tool, place: Place) -> tuple[Reply, list[Request]]:
        """Gives a read's reply, with every row, and the requests that it took. Raises `InvalidCall`."""
        listing, sent = await self._all_pages(tool, place)
        return await whole_reply(listing), sent

    async def _all_pages(self, tool: Tool, place: Place) -> tuple[Listing, list[Request]]:
        self._check(place)
        sent: list[Request] = []
        send = self._sender(sent, nullcontext())
        return await read_pages(self.catalog, tool, place.call.as_written, send), sent

    async def pages(
        self, tool: Tool, place: Place, sent: list[Request], wants_more: WantsMore, turns: asyncio.Semaphore
    ) -> Listing:
        """Reads a list as far as it is wanted, and adds each request to `sent`. Raises `InvalidCall`."""
        self._check(place)
        most = _REPLIES_IN_A_TABLE * self.catalog.sources[tool.source].max_reply_bytes
        send = self._sender(sent, turns)
        return await read_pages(self.catalog, tool, place.call.as_written, send, wants_more, most)

    async def result_of(self, reply: Reply, sent: list[Request], place: Place) -> Result:
        if not sent:
            return await self.outcomes.unsent(self.outcomes.out_of_requests)
        return await self.outcomes.observed(sent[0], reply, place)

    async def read(self, tool: Tool, place: Place) -> tuple[Result, int]:
        try:
            if tool.built_in:
                known = self.offer.after(place.earlier)
                result = await self.built_in.call(tool, place.call.arguments, place.focus, known)
                return replace(result, ok=True), 0
            listing, sent = await self._all_pages(tool, place)
        except InvalidCall as error:
            return await self.invalid(tool, error), 0
        result = await self.result_of(await whole_reply(listing), sent, place)
        return replace(result, shortfall=listing.shortfall), len(sent)

    async def invalid(self, tool: Tool, error: InvalidCall) -> Result:
        return await self.outcomes.unsent(str(error), fault="arguments", is_write=tool.is_write)

    def _sender(self, sent: list[Request], turns: AbstractAsyncContextManager[object]) -> Send:
        async def send(request: Request) -> Reply:
            async with turns:
                if self.journal.requests_left <= 0:
                    return Reply(error=self.outcomes.out_of_requests, sent=False)
                reply, requests = await polling.read(self.journal, self.catalog, request, is_own=self.are_own)
            sent.extend([request] * requests)
            return reply

        return send

    def _check(self, place: Place) -> None:
        if place.call.name in self.offer.retired:
            raise InvalidCall(f"{place.call.name} is out of order. Use another tool.")
        if place.call.problem:
            raise InvalidCall(place.call.problem)
