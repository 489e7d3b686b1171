"""Rehearses a program from its first write that needs approval: reads are real, and writes are held back.

Nothing of it is kept but the plan. After the approval, the program reads again, and so sees its writes.
"""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.calls.results import Place
from treecall.runtime.calls.writes.review import Write
from treecall.runtime.programs import placeholders
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.sandbox import HELD, Held, Stopped
from treecall.runtime.programs.values import Decimals, value_of
from treecall.runtime.tree import Result
from treecall.tools import Request, Tool


class Rehearsal:
    def __init__(
        self,
        first: Write,
        requests: Requests,
        decimals: Decimals,
        as_write: Callable[[Request, Place], Awaitable[Write]],
        value: Callable[[Result], Awaitable[Any]],
    ) -> None:
        self._decimals = decimals
        self.writes = [first]
        """These are the held writes that would wait for a person."""
        self.reads = 0
        self.headers: tuple[tuple[str, str], ...] | None = None
        """These are the headers of the last call's reply, or None if that call was held back."""
        self._requests = requests
        self._as_write = as_write
        self._value = value
        self._ids = [first.id]
        self._held: dict[str, int] = {}
        """This says how many reads there had been when each write was held."""
        self._changed: set[str] = set()
        self._read_since_write: set[str] = set()
        self._writes_held = 0
        self._hold(first.request)

    async def call(self, tool: Tool, place: Place) -> Any:
        """Makes a read, or holds a write back.

        Raises `Stopped` where the program's course depends on a write.
        """
        # The reads will be made again, and the plan must not promise more than the budget can keep.
        is_affordable = self._writes_held + self.reads < self._requests.journal.requests_left
        if not is_affordable or tool.built_in:
            raise Stopped
        self.headers = None
        try:
            return await (self._write(tool, place) if tool.is_write else self._read(tool, place))
        except InvalidCall:
            raise Stopped from None

    async def _write(self, tool: Tool, place: Place) -> Any:
        write, gate = await self._planned(tool, place), self._requests.gate
        # A loop that reads until its writes have had their effect would never end here.
        if self._held.get(write.request.identity, self.reads) != self.reads:
            raise Stopped
        if write.repeat and write.repeat.reply:
            return await self._value(write.repeat.reply)
        self._hold(write.request)
        if gate.joins(write, self.writes[0]):
            self.writes.append(write)
            self._ids.append(write.id)
            return Held(len(self.writes))
        if gate.policy(tool.name) != "allow" and not gate.was_left_out(write.request):
            raise Stopped
        return HELD

    async def _planned(self, tool: Tool, place: Place) -> Write:
        if not placeholders.is_held(place.call):
            return await self._as_write(self._requests.prepare(tool, place), place)
        if (needs := placeholders.needs_of(place.call, self._ids)) is None:
            raise Stopped
        request = placeholders.for_people(
            place.call, needs, lambda call: self._requests.prepare(tool, replace(place, call=call))
        )
        return Write(request, place, needs=needs)

    async def _read(self, tool: Tool, place: Place) -> Any:
        if placeholders.is_held(place.call):
            self._writes_held += 1
            return HELD
        if str(place.call) in self._read_since_write:  # It is polling.
            raise Stopped
        self._read_since_write.add(str(place.call))
        reply, sent = await self._requests.fetch(tool, place)
        self.reads += len(sent)
        if sent and _address(sent[0]) in self._changed:
            return HELD
        if not reply.ok:
            raise Stopped
        self.headers = reply.headers
        reply, _ = await self._requests.outcomes.files.taken_from(reply, sent[0], tool.name)
        drop = self._requests.catalog.field_lists(tool.name).drop
        return await asyncio.to_thread(value_of, reply, drop, self._decimals)

    def _hold(self, request: Request) -> None:
        self._held[request.identity] = self.reads
        self._changed.add(_address(request))
        self._read_since_write.clear()
        self._writes_held += 1


def _address(request: Request) -> str:
    return request.url.partition("?")[0]
