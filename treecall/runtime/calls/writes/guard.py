"""Reads a record just before a write changes it: to keep its old values, and to notice an edit meanwhile."""

import asyncio
import copy
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.calls.results import Place
from treecall.runtime.calls.writes.addresses import Address, Addresses, Located
from treecall.runtime.calls.writes.basis import basis_of, by_keys, changed_since, digest_of
from treecall.runtime.calls.writes.changes import Comparison, fields_set_by
from treecall.runtime.calls.writes.preview import value_in
from treecall.runtime.calls.writes.reads import OwnRead, is_unavailable
from treecall.runtime.log.events import (
    Basis,
    Brief,
    CallFinished,
    NodeAdded,
    ProgramCalled,
    RecordRead,
    WriteIntended,
)
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.mending import path_of
from treecall.runtime.log.store import Kept
from treecall.tools import Catalog, Reply, Request
from treecall.tools.resources.inputs import kinds_of
from treecall.tools.resources.records import Record, at, record_in
from treecall.tools.resources.table import Table

_GONE = (404, 410)
_ANY_FIELD = "*"
_MOST_BYTES_ON_LOOP = 2**16


@dataclass(frozen=True, slots=True)
class Stale:
    """The record is no longer as the write's author, or its approver, saw it."""

    warning: str
    brief: Brief
    request: Request
    """It has the new values of the fields that it only sends back."""
    arguments: dict[str, Any]
    overwrites: bool
    """It would still undo or destroy somebody's change."""


@dataclass(frozen=True, slots=True)
class Look:
    etag: str = ""
    stale: Stale | None = None
    obstacle: str = ""
    """Why the write must not be sent."""


class Guard:
    def __init__(self, journal: Journal, catalog: Catalog) -> None:
        self._journal = journal
        self._catalog = catalog
        self._access = access = journal.task.access
        self._tables = catalog.tables(access.allows, access.scope)
        self._addresses: dict[str, Addresses] = {}
        self._unavailable: set[str] = set()
        self._own = _OwnChanges(journal)

    async def look(self, intent: WriteIntended, place: Place, seconds: float) -> Look:
        request, tool = intent.request, self._catalog.tools.get(intent.tool)
        if tool is None:
            return Look()
        if request.source not in self._addresses:
            self._addresses[request.source] = Addresses(self._catalog.resources, request.source)
        write = self._addresses[request.source].locate(tool, request, intent.rebased or place.call.as_written)
        address = self._subject(write)
        if address is None or (read := OwnRead.of(address, self._catalog, self._access)) is None:
            return Look()
        basis = _basis(intent, place)
        would_replace = basis is not None and tool.method == "PUT"
        if request.source in self._unavailable and not would_replace:
            return Look()
        reply = await self._read(read, intent, place, seconds)
        brief = intent.brief or Brief(names=place.preview.names if place.preview else ())
        if would_replace and reply.status in _GONE:
            warning = "The record has been deleted meanwhile, and this may create it again."
            anew = replace(brief, changes=(), basis=None)
            return Look(stale=Stale(warning, anew, request, dict(write.arguments), overwrites=True))
        if would_replace and is_unavailable(reply):
            return Look(
                obstacle="The record could not be read again, so an edit meanwhile might be overwritten."
            )
        if not reply.ok:
            return Look()
        if basis and (stale := await self._staleness(write, address, request, brief, basis, read, reply)):
            return Look(stale=stale)
        return Look(_tag_for(request, read.request, reply))

    def _subject(self, write: Located) -> Address | None:
        """Gives the record that a write changes or deletes, makes at its own path, or edits a list of."""
        if edited := write.edited_list(self._tables):
            return edited[0]
        if write.use is None or write.is_update or write.use.role == "delete":
            return write.own
        resource, addresses = write.use.resource, self._addresses[write.tool.source]
        if (
            write.use.role == "create"
            and len(write.path) > len(resource.scope)
            and resource in addresses.homes
        ):
            return addresses.address(resource, tuple(write.path.values()), write.arguments)
        return None

    async def _read(self, read: OwnRead, intent: WriteIntended, place: Place, seconds: float) -> Reply:
        reply, handle = await read.send(seconds), f"{place.handle}-before-{len(self._journal.entries)}"
        if is_unavailable(reply):
            self._unavailable.add(intent.request.source)
        if reply.ok:
            self._journal.keep(Kept(handle, Reply(reply.status, reply.body, reply.content_type), read.drop))
        if reply.sent:
            call = Call(read.tool.name, read.arguments)
            self._journal.record(RecordRead(intent.id, call, reply.status, handle if reply.ok else None))
        return reply

    async def _staleness(
        self,
        write: Located,
        address: Address,
        request: Request,
        brief: Brief,
        basis: Basis,
        read: OwnRead,
        reply: Reply,
    ) -> Stale | None:
        own = self._own.at(read.request)
        if _ANY_FIELD in own or (record := await _record(address, reply, read.drop)) is None:
            return None
        changed = changed_since(basis, record) - own
        if changed and (decoded := await read.decoded(reply)) is not reply:
            changed &= changed_since(basis, await _record(address, decoded, read.drop) or {})
        if not changed:
            return None
        table, rebased = self._tables.of(address.resource), set[str]()
        with suppress(InvalidCall):
            arguments, kept = _with_new_values(write, table, record, basis, changed)
            if kept:
                request, rebased = self._catalog.prepare(write.tool, arguments), kept
                write = replace(write, arguments=arguments)
        changes = brief.changes
        if write.is_update:
            changes = tuple(Comparison(write, request, table, lambda *_: "").with_record(record)[0])
        basis_now = basis_of(record, table, write.tool, fields_set_by(write), is_whole=True)
        warning = f"The record has been edited meanwhile, in: {', '.join(sorted(changed))}."
        warning += (
            f" The request now keeps the new value of: {', '.join(sorted(rebased))}." if rebased else ""
        )
        anew = replace(brief, changes=changes, basis=basis_now)
        return Stale(warning, anew, request, dict(write.arguments), overwrites=changed != rebased)


class _OwnChanges:
    """The fields that the open turn's own writes have changed, by the path of their record."""

    def __init__(self, journal: Journal) -> None:
        self._entries = journal.entries
        self._read_to = 0
        self._latest: WriteIntended | None = None
        self._fields = defaultdict[str, set[str]](set)

    def at(self, request: Request) -> set[str]:
        for entry in self._entries[self._read_to :]:
            match entry.event:
                case NodeAdded():
                    self._fields.clear()
                case WriteIntended():
                    self._latest = entry.event
                case ProgramCalled(result=result) | CallFinished(result=result) if (
                    result.effect and self._latest
                ):
                    if result.changed_the_world:
                        self._note(self._latest)
        self._read_to = len(self._entries)
        return self._fields[path_of(request)]

    def _note(self, intent: WriteIntended) -> None:
        path, changes = path_of(intent.request), intent.brief.changes if intent.brief else ()
        fields = {one.field.partition(".")[0] for one in changes}
        while path.count("/") > 2:
            self._fields[path] |= fields or {_ANY_FIELD}
            path = path.rpartition("/")[0]


def _basis(intent: WriteIntended, place: Place) -> Basis | None:
    """With no wait for a person, a difference from a list's row is likelier to be one of form."""
    if intent.brief:
        return intent.brief.basis
    basis = place.preview.basis if place.preview else None
    return basis if basis and basis.is_whole else None


async def _record(address: Address, reply: Reply, drop: tuple[str, ...]) -> Record | None:
    is_large = len(reply.body) > _MOST_BYTES_ON_LOOP
    value = await asyncio.to_thread(value_in, reply, drop) if is_large else value_in(reply, drop)
    return record_in(address.resource, value)


def _with_new_values(
    write: Located, table: Table, record: Record, basis: Basis, changed: Collection[str]
) -> tuple[dict[str, Any], set[str]]:
    """Renews the fields that an update sends back as they were, and says which those are."""
    arguments, renewed = copy.deepcopy(dict(write.arguments)), set()
    for name in changed if write.is_update else ():
        field = table.input_for(name, write.tool)
        holder = at(arguments, field.place[:-1]) if field else None
        if field is None or not isinstance(holder, dict):
            continue
        sent = holder.get(field.place[-1])
        is_only_sent_back = write.tool.method == "PUT" or field.is_required
        if is_only_sent_back and digest_of(sent) == basis.digests[name]:
            takes_records = by_keys(sent) != sent or (
                not sent and kinds_of(field.schema, write.tool) <= {"object"}
            )
            holder[field.place[-1]] = record[name] if takes_records else by_keys(record[name])
            renewed.add(name)
    return arguments, renewed


def _tag_for(write: Request, read: Request, reply: Reply) -> str:
    """`If-Match` takes only a strong tag, and only at the address that gave it."""
    tag, has_its_own = dict(reply.headers).get("etag", ""), "if-match" in map(str.lower, write.headers)
    return tag if tag.startswith('"') and path_of(write) == path_of(read) and not has_its_own else ""
