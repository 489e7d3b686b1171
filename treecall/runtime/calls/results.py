"""Makes a call's result, from a refusal or a reply. A reply is kept if the model will not see all of it."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from treecall.compression import READ_REPLY, Focus
from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.observer import Observer
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Kept
from treecall.runtime.tree import Fault, Result
from treecall.tools import Catalog, Reply, Request

MAX_CALLS_PER_TURN = 64


@dataclass(frozen=True, slots=True)
class Place:
    """A call, and where it stands in the tree."""

    node: int
    index: int
    call: Call
    focus: Focus
    earlier: Sequence[Result]
    """The results on its path."""
    repeated_turn: bool
    """Its turn is the same as the last one that wrote."""


class Outcomes:
    def __init__(self, journal: Journal, catalog: Catalog, observer: Observer) -> None:
        self._journal = journal
        self._catalog = catalog
        self._observer = observer
        self._limit = journal.task.budget.observation_tokens

    async def observed(self, request: Request | None, reply: Reply, place: Place) -> Result:
        handle = f"r{place.node}.{place.index}" if place.index else f"r{place.node}"
        fields = self._catalog.field_lists(place.call.name)
        may_read = self._observer.may_read
        seen = await self._observer.observe(
            reply, limit=self._limit, focus=place.focus, fields=fields, handle=handle if may_read else None
        )
        kept = bool(reply.body) and not seen.whole
        if kept:
            self._journal.keep(Kept(handle, Reply(reply.status, reply.body, reply.content_type), fields.drop))
        return Result(
            seen.text,
            reply.ok,
            reply.status,
            request,
            "api" if request else "client",
            digest=digest(f"{reply.status} {reply.error}", reply.body),
            reply=handle if kept else None,
            adds=(READ_REPLY.name,) if kept and may_read else (),
        )

    async def unsent(
        self,
        reason: str,
        request: Request | None = None,
        same_as: str = "",
        *,
        fault: Fault | None = None,
        is_write: bool = False,
    ) -> Result:
        """`same_as` is the digest of a result that this one counts as repeating."""
        return Result(
            await self.fitted(f"Not sent. {reason}"),
            request=request,
            digest=same_as or digest(reason),
            fault=fault,
            is_write=is_write,
        )

    async def fitted(self, text: str) -> str:
        return await self._observer.fit(text, limit=self._limit)


def digest(text: str, data: bytes = b"") -> str:
    hashed = hashlib.blake2b(text.encode(), digest_size=12)
    hashed.update(data)
    return hashed.hexdigest()
