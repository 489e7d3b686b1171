"""Makes a call's result, from a refusal or a reply. A reply is kept if the model will not see all of it."""

import asyncio
import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from treecall.compression import READ_REPLY, Focus, Observation
from treecall.isolation import TooHeavy
from treecall.models.dialects.dialect import Call
from treecall.parsing import wire
from treecall.runtime.calls.observer import MOST_BYTES_IN_PROCESS, Observer
from treecall.runtime.log.events import Preview
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.store import Kept
from treecall.runtime.run_files import RunFiles
from treecall.runtime.tree import Fault, Result
from treecall.tools import Catalog, Reply, Request, Tool
from treecall.tools.auth.masks import masked_fields, notice_of_masks
from treecall.tools.auth.redaction import MASK
from treecall.tools.formats.documents import names_any
from treecall.tools.http.paging.scheme import paging_of
from treecall.tools.http.paging.walk import note_on_more, shortfall_of_a_write

MAX_CALLS_PER_TURN = 64
_ERROR_TOKENS = 128
_GIST_BYTES = 200


@dataclass(frozen=True, slots=True)
class Place:
    """A place is a call together with where it stands in the tree."""

    node: int
    index: int
    call: Call
    focus: Focus
    earlier: Sequence[Result]
    """These are the results that come before the call on its path."""
    repeated_turn: bool
    """The call's turn is the same as the last turn that wrote."""
    step: int = 0
    """This numbers the calls of a program from 1, and is 0 for a call that the model makes itself."""
    preview: Preview | None = None
    """A statement's write brings its own preview."""
    rows_after: int = 0
    """The call's statement has this many writes after it."""

    @property
    def handle(self) -> str:
        """Gives the name under which the call's reply is kept."""
        return handle_at(self.node, self.index, self.step)


def handle_at(node: int, index: int, step: int) -> str:
    return "r" + ".".join(map(str, (node, index, step)[: 3 if step else 2 if index else 1]))


class Outcomes:
    def __init__(self, journal: Journal, catalog: Catalog, observer: Observer, files: RunFiles) -> None:
        self.files = files
        self._journal = journal
        self._catalog = catalog
        self._observer = observer
        self._tables = catalog.tables(journal.task.access.allows, journal.task.access.scope)
        self._limit = journal.task.budget.observation_tokens

    async def observed(self, request: Request | None, reply: Reply, place: Place, note: str = "") -> Result:
        """Makes a call's result from its reply.

        A program gets the whole reply, so the text of its result is only for people, or the message of an
        exception.
        """
        handle, fields = place.handle, self._catalog.field_lists(place.call.name)
        may_read, as_sent, file = self._observer.may_read and not place.step, reply, None
        focus, tool = place.focus, self._catalog.tools.get(place.call.name) if request else None
        if tool:
            focus = replace(focus.on(tool, self._tables), is_write=tool.is_write)
        if request:
            reply, file = await self.files.taken_from(reply, request, place.call.name)
        if file and file.is_text and not place.step:
            note = f"This is the file {file.id}: {file}. {note}".strip()
        limit = _ERROR_TOKENS if place.step else max(self._limit - len(note) // 2, self._limit // 2)
        if place.step and reply.ok:
            seen = Observation("" if fields.drop else reply.body[:_GIST_BYTES].decode(errors="ignore"), False)
        else:
            seen = await self._observer.observe(
                reply,
                limit=limit,
                focus=focus,
                fields=fields,
                handle=handle if may_read else None,
            )
        kept = bool(reply.body) and not seen.whole
        if file and not file.is_text and not place.step:
            kept, may_read, reply = True, False, as_sent  # A client can fetch it as the whole reply, too.
        whole = Kept(handle, Reply(reply.status, reply.body, reply.content_type), fields.drop)
        # A program resumes over its replies, so those have to be stored together with their events.
        if kept and len(reply.body) > MOST_BYTES_IN_PROCESS and not place.step and not focus.is_write:
            await self._journal.store.keep(self._journal.run, whole)
        elif kept or (focus.is_write and reply.ok and reply.body):  # Undo compares records with it.
            self._journal.keep(whole)
        shortfall = ""
        if place.step and focus.is_write:
            with suppress(TooHeavy):
                shortfall = await self._observer.on_reply(as_sent, partial(shortfall_of_a_write, as_sent))
        notice, masked = "", tuple[str, ...]()
        # A model that is shown a whole reply sees its masks, and nothing is computed from them.
        if tool and reply.ok and not tool.is_write and not seen.whole and MASK in reply.body:
            notice, masked = await asyncio.to_thread(self._masks_in, reply, place)
        return Result(
            await self.fitted(f"{seen.text}\n[{note}]") if note else seen.text,
            reply.ok,
            reply.status,
            request,
            "api" if request else "client",
            digest=digest_of(as_sent),
            headers=reply.headers if place.step or focus.is_write else (),
            shortfall=shortfall,
            masked=masked,
            notice=notice,
            reply=handle if kept else None,
            adds=(READ_REPLY.name,) if kept and may_read else (),
        )

    def _masks_in(self, reply: Reply, place: Place) -> tuple[str, tuple[str, ...]]:
        """Gives a notice if a mask hides data, or else the fields that a program may yet depend on."""
        paths = None
        with suppress(ValueError):
            paths = list(masked_fields(wire.load(reply.body)))
        drop = self._catalog.field_lists(place.call.name).drop
        if paths and all(any(names_any(name, drop) for name in path) for path in paths):
            return "", ()
        if self._catalog.redactor.hides_data(reply.body):
            return notice_of_masks(place.call.name), ()
        return "", tuple(dict.fromkeys(path[-1] for path in paths or () if path and place.step))

    async def note_on_more(
        self, tool: Tool, arguments: dict[str, Any], request: Request, reply: Reply
    ) -> str:
        if reply.ok and (paging := paging_of(tool)) and paging.positions:
            with suppress(TooHeavy):
                return await self._observer.on_reply(
                    reply, partial(note_on_more, paging, arguments, request, reply)
                )
        return ""

    async def unsent(
        self,
        reason: str,
        request: Request | None = None,
        same_as: str = "",
        *,
        fault: Fault | None = None,
        is_write: bool = False,
    ) -> Result:
        """Makes the result of a call that was not sent.

        `same_as` is the digest of a result that it repeats.
        """
        return Result(
            await self.fitted(f"Not sent. {reason}"),
            request=request,
            digest=same_as or digest(reason),
            fault=fault,
            is_write=is_write,
        )

    @property
    def out_of_requests(self) -> str:
        return f"The run has made all of its {self._journal.task.budget.tool_calls:,} requests."

    async def fitted(self, text: str) -> str:
        return await self._observer.fit(text, limit=self._limit)


def digest_of(reply: Reply) -> str:
    return digest(f"{reply.status} {reply.error}", reply.body)


def digest(text: str, data: bytes = b"") -> str:
    hashed = hashlib.blake2b(text.encode(), digest_size=12)
    hashed.update(data)
    return hashed.hexdigest()
