"""Reads a record just before a write changes it: to keep its old values, and to notice an edit meanwhile."""

import asyncio
import copy
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.calls.results import Place
from treecall.runtime.calls.writes.addresses import Address, Addresses, Located
from treecall.runtime.calls.writes.basis import basis_of, by_keys, changed_since, digest_of
from treecall.runtime.calls.writes.changes import UpdateComparison, fields_set_by
from treecall.runtime.calls.writes.preview import value_in
from treecall.runtime.calls.writes.reads import OwnRead, is_unavailable
from treecall.runtime.calls.writes.trail import RecordTrail
from treecall.runtime.log.events import Basis, Brief, RecordRead, WriteIntended
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.mending import path_of
from treecall.runtime.log.store import Kept
from treecall.runtime.tree import NOT_THERE
from treecall.tools import Catalog, Reply, Request
from treecall.tools.resources.inputs import kinds_of
from treecall.tools.resources.records import Record, at, record_in
from treecall.tools.resources.table import Table

_MOST_FAILED_READS = 3
_MOST_BYTES_ON_LOOP = 2**16


@dataclass(frozen=True, slots=True)
class Stale:
    """A write is stale when its record is no longer as the write's author, or its approver, saw it."""

    warning: str
    brief: Brief
    request: Request
    """This is the write, with the new values of the fields that it only sends back."""
    arguments: dict[str, Any]
    overwrites: bool
    """The write would still undo or destroy somebody's change."""


@dataclass(frozen=True, slots=True)
class Look:
    etag: str = ""
    stale: Stale | None = None
    obstacle: str = ""
    """This says why the write must not be sent."""


class Guard:
    def __init__(self, journal: Journal, catalog: Catalog) -> None:
        self._journal = journal
        self._catalog = catalog
        self._access = access = journal.task.access
        self._tables = catalog.tables(access.allows, access.scope)
        self._addresses: dict[str, Addresses] = {}
        self._failed_reads = Counter[str]()
        """This counts the reads that have failed in a row, by source."""
        self._trail = RecordTrail(journal)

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
        basis = await self._basis(intent, place, write, address, read)
        would_replace = basis is not None and tool.method == "PUT"
        if self._failed_reads[request.source] >= _MOST_FAILED_READS and not would_replace:
            return Look()
        reply = await self._read(read, intent, place, seconds)
        brief = intent.brief or Brief(names=place.preview.names if place.preview else ())
        if would_replace and reply.status in NOT_THERE:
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

    async def _basis(
        self, intent: WriteIntended, place: Place, write: Located, address: Address, read: OwnRead
    ) -> Basis | None:
        """Gives what a write rests on, if that is known well enough to check.

        With no wait for a person, a difference from a list's row is likelier to be one of form, so only a
        whole record counts.
        """
        if intent.brief:
            return intent.brief.basis
        if place.preview:
            return basis if (basis := place.preview.basis) and basis.is_whole else None
        if write.tool.method != "PUT" or (earlier := self._trail.last_read(read.request)) is None:
            return None
        kept = await self._journal.kept(earlier.reply) if earlier.reply else None
        shown = kept.reply if kept else Reply(body=earlier.observation.encode())
        if (record := await _record(address, shown, read.drop)) is None:
            return None
        table = self._tables.of(address.resource)
        return basis_of(record, table, write.tool, fields_set_by(write), is_whole=True)

    async def _read(self, read: OwnRead, intent: WriteIntended, place: Place, seconds: float) -> Reply:
        reply, handle = await read.send(seconds), f"{place.handle}-before-{len(self._journal.entries)}"
        source = intent.request.source
        self._failed_reads[source] = self._failed_reads[source] + 1 if is_unavailable(reply) else 0
        if reply.ok:
            self._journal.keep(Kept(handle, Reply(reply.status, reply.body, reply.content_type), read.drop))
        if reply.sent:
            self._journal.record(RecordRead(intent.id, read.call, reply.status, handle if reply.ok else None))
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
        # A plan may archive or empty a record, and then delete it. Which fields that changes is not known.
        is_prepared = not write.is_update and self._trail.has_written_below(read.request)
        if is_prepared or (record := await _record(address, reply, read.drop)) is None:
            return None
        changed = changed_since(basis, record)
        changed -= self._trail.own_changes(str(read.call), record, changed)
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
            changes = tuple(UpdateComparison(write, request, table, lambda *_: "").with_record(record)[0])
        basis_now = basis_of(record, table, write.tool, fields_set_by(write), is_whole=True)
        warning = f"The record has been edited meanwhile, in: {', '.join(sorted(changed))}."
        warning += (
            f" The request now keeps the new value of: {', '.join(sorted(rebased))}." if rebased else ""
        )
        anew = replace(brief, changes=changes, basis=basis_now)
        return Stale(warning, anew, request, dict(write.arguments), overwrites=changed != rebased)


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
    """Gives the ETag for a write's `If-Match`, which takes only a strong tag from the same address."""
    tag, has_its_own = dict(reply.headers).get("etag", ""), "if-match" in map(str.lower, write.headers)
    return tag if tag.startswith('"') and path_of(write) == path_of(read) and not has_its_own else ""
