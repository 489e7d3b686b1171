"""The rest of a program, from its first write that needs approval: reads are real, and writes are held back.

Nothing of it is kept but the plan. After the approval, the program reads again, and so sees its writes.
"""

import asyncio
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.calls.results import Place
from treecall.runtime.calls.writes.review import Write
from treecall.runtime.programs.repeats import Repeats
from treecall.runtime.programs.requests import Requests
from treecall.runtime.programs.sandbox import HELD, Stopped
from treecall.runtime.programs.values import Decimals, value_of
from treecall.tools import Request, Tool

HELD_AS_TEXT = "_tc_Held"


class Rehearsal:
    def __init__(self, first: Write, requests: Requests, repeats: Repeats, decimals: Decimals) -> None:
        self._decimals = decimals
        self.writes = [first]
        """Those that would wait for a person."""
        self.reads = 0
        self.headers: tuple[tuple[str, str], ...] | None = None
        """Of the last call. None if that was held back."""
        self._requests = requests
        self._repeats = repeats
        self._held: dict[str, int] = {}
        """How many reads there had been when each write was held."""
        self._changed: set[str] = set()
        self._read_since_write: set[str] = set()
        self._writes_held = 0
        self._hold(first.request)

    async def call(self, tool: Tool, place: Place) -> Any:
        """Raises `Stopped` where what follows depends on a write."""
        # The reads will be made again, and the plan must not promise more than the budget can keep.
        is_affordable = self._writes_held + self.reads < self._requests.journal.requests_left
        if not is_affordable or tool.built_in or HELD_AS_TEXT in str(place.call):
            raise Stopped
        self.headers = None
        try:
            return self._write(tool, place) if tool.is_write else await self._read(tool, place)
        except InvalidCall:
            raise Stopped from None

    def _write(self, tool: Tool, place: Place) -> object:
        request, gate = self._requests.prepare(tool, place), self._requests.gate
        # A loop that reads until its writes have had their effect would never end here.
        if self._held.get(request.identity, self.reads) != self.reads:
            raise Stopped
        if gate.would_ask(tool.name, request):
            repeat = self._repeats.of(request)
            self.writes.append(Write(request, place, repeat.of if repeat else None, place.preview))
        elif gate.policy(tool.name) != "allow":
            raise Stopped
        self._hold(request)
        return HELD

    async def _read(self, tool: Tool, place: Place) -> Any:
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
