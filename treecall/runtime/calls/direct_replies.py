"""Keeps the whole replies of calls that were made outside any run, in memory and for a while."""

import secrets
from collections import OrderedDict
from collections.abc import Mapping
from typing import Any

from treecall.compression import Focus
from treecall.errors import NotFound
from treecall.runtime.access import Access
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.store import Kept

MOST_BYTES = 256 * 2**20
MOST_REPLIES = 10_000


class KeptReplies:
    def __init__(self, observer: Observer, limit: int) -> None:
        self._observer = observer
        self._limit = limit
        self._kept: OrderedDict[tuple[Access, str], tuple[Kept, Focus]] = OrderedDict()
        self._bytes = 0

    def new_handle(self) -> str:
        return f"r{secrets.token_hex(5)}"

    def put(self, access: Access, kept: Kept, focus: Focus) -> None:
        self._kept[access, kept.handle] = kept, Focus(identity=focus.identity, is_page=focus.is_page)
        self._bytes += len(kept.reply.body)
        while len(self._kept) > MOST_REPLIES or (self._bytes > MOST_BYTES and len(self._kept) > 1):
            self._bytes -= len(self._kept.popitem(last=False)[1][0].reply.body)

    async def read(self, access: Access, handle: str, query: Mapping[str, Any]) -> str:
        if (access, handle) not in self._kept:
            raise NotFound(f"The reply {handle[:40]!r} is not kept here, or no longer; make the call again.")
        self._kept.move_to_end((access, handle))
        kept, focus = self._kept[access, handle]
        return await self._observer.read_part(kept, query, self._limit, focus)
