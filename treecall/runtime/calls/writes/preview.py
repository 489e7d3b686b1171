"""Previews the writes that wait for a person: the names of their records, and the values before and after.

It goes by the replies that the conversation has had, and reads the records that those do not show.
"""

import asyncio
import json
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from treecall.compression.formats.tables import untabulated
from treecall.errors import InvalidCall
from treecall.runtime.calls.writes.addresses import Address, Located, getter_of
from treecall.runtime.calls.writes.basis import basis_of
from treecall.runtime.calls.writes.changes import UpdateComparison, fields_set_by, leaves, shortened
from treecall.runtime.calls.writes.reads import OwnRead, is_unavailable
from treecall.runtime.calls.writes.seen import SeenRecords
from treecall.runtime.log.events import Basis, Change, Named, Preview, PreviewRead
from treecall.runtime.log.journal import Journal
from treecall.runtime.log.report import CallReport, Run
from treecall.tools import Catalog, Reply, Request, Tool
from treecall.tools.formats.decoding import decode
from treecall.tools.formats.documents import Document, shown_value
from treecall.tools.resources import conventions
from treecall.tools.resources.records import Record
from treecall.tools.schema.arguments import checked

_MOST_REPLIES = 200
_MOST_BYTES = 8 * 2**20
_MOST_NOTES = 50
_READS_AT_ONCE = 4
"""This is fewer than the failures that open a circuit breaker, which would hold the writes back too."""


class Sent(NamedTuple):
    """Holds a call that has been sent or is waiting to be."""

    tool: Tool
    request: Request
    arguments: Mapping[str, Any]


class _Answer(NamedTuple):
    call: Sent
    reply: Reply
    drop: tuple[str, ...]


class Previewer:
    """Previews one batch of writes to one source. `spared` requests are left for the run to go on with."""

    def __init__(self, journal: Journal, catalog: Catalog, source: str, spared: int) -> None:
        self._journal = journal
        self._catalog = catalog
        self._source = source
        self._spared = spared
        self._access = journal.task.access
        self._deadline = time.monotonic() + journal.seconds_left / 2
        self._requests = 0
        self._is_unavailable = False

    async def previews(self, writes: Sequence[Sent], other_runs: Sequence[Run]) -> list[Preview]:
        """Gives a preview of each write. The writes come in the order in which they would be sent."""
        seen = await self._seen(other_runs)
        plan = await asyncio.to_thread(_Plan, seen, writes)
        tried: set[Address] = set()
        try:
            # One record may show which field of a list is the key, and then the others need no read.
            for most in (1, None):
                unseen = await asyncio.to_thread(plan.unseen)
                wanted = [one for one in unseen if one not in tried][:most]
                if not wanted:
                    break
                tried.update(wanted)
                await asyncio.to_thread(_take, seen, await self._read_all(wanted))
        finally:
            if self._requests:
                self._journal.record(PreviewRead(self._requests))
        return await asyncio.to_thread(plan.previews)

    async def _seen(self, other_runs: Sequence[Run]) -> SeenRecords:
        journal, room = self._journal, _MOST_BYTES
        await journal.stored()
        own = await asyncio.to_thread(Run.of, journal.run, journal.entries)
        calls = [(run, call) for run in (*other_runs, own) for call in _answered(run, self._source)]
        earlier: list[_Answer] = []
        current: list[_Answer] = []
        for run, call in calls[::-1][:_MOST_REPLIES]:
            if call.request is None or (tool := self._catalog.tools.get(call.name)) is None:
                continue
            kept = await journal.store.kept(run.id, call.reply) if call.reply and call.ok else None
            reply = kept.reply if kept else Reply(body=(call.observation or "").encode() if call.ok else b"")
            if (room := room - len(reply.body)) < 0:
                break
            answer = _Answer(Sent(tool, call.request, call.arguments), reply, kept.drop if kept else ())
            (current if run is own else earlier).append(answer)

        def in_order() -> SeenRecords:
            tables = self._catalog.tables(self._access.allows, self._access.scope)
            seen = SeenRecords(self._catalog.resources, self._source, tables)
            _take(seen, earlier[::-1])
            seen.age()
            _take(seen, current[::-1])
            return seen

        return await asyncio.to_thread(in_order)

    async def _read_all(self, addresses: Sequence[Address]) -> list[_Answer]:
        waiting, answers = iter(addresses), []

        async def work() -> None:
            for address in waiting:
                is_affordable = self._journal.requests_left > self._spared
                if self._is_unavailable or not is_affordable or time.monotonic() >= self._deadline:
                    return
                if answer := await self._read(address):
                    answers.append(answer)

        await asyncio.gather(*(work() for _ in range(_READS_AT_ONCE)))
        return answers

    async def _read(self, address: Address) -> _Answer | None:
        if (read := OwnRead.of(address, self._catalog, self._access)) is None:
            return None
        self._journal.requests_left -= 1
        self._requests += 1
        reply = await read.send(self._deadline - time.monotonic())
        self._is_unavailable |= is_unavailable(reply)
        if not reply.ok or len(reply.body) > _MOST_BYTES:
            return None
        return _Answer(Sent(read.tool, read.request, read.arguments), await read.decoded(reply), read.drop)


class _Plan:
    """Holds the writes of a batch against the records that have been seen. Its methods block."""

    def __init__(self, seen: SeenRecords, writes: Sequence[Sent]) -> None:
        self._seen = seen
        self._writes = [(seen.addresses.locate(*_as_checked(one)), one.request) for one in writes]

    def unseen(self) -> list[Address]:
        """Gives the records that a read could say more about."""
        found = []
        for write, request in self._writes:
            if write.own is None:
                continue
            known, resource = self._seen.known(write.own), write.own.resource
            if resource.is_single:  # It is known by the record that it belongs to.
                found += [one for one in write.above[-1:] if self._lacks_name(one)]
            elif self._lacks_name(write.own):
                found.append(write.own)
            if write.is_update and not (known.is_current and known.is_whole):
                is_current = known.is_current and known.fields is not None
                if not (is_current and self._comparison(write, request).is_covered_by(known.fields or {})):
                    found.append(write.own)
            elif write.use and write.use.role == "delete" and not known.is_current:
                found.append(write.own)
        return [one for one in dict.fromkeys(found) if getter_of(one.resource)]

    def previews(self) -> list[Preview]:
        """Gives a preview of each write.

        A second update of a record is compared with what the first would leave.
        """
        planned: dict[Address, Record] = {}
        previews = []
        for write, request in self._writes:
            changes: list[Change] = []
            if write.own and write.is_update:
                record = planned.get(write.own) or self._seen.known(write.own).fields
                if record is not None:
                    changes, planned[write.own] = self._comparison(write, request).with_record(record)
            names = [one for one in dict.fromkeys(self._names(write)) if one.name not in ("", one.id)]
            previews.append(
                Preview(tuple(names[:_MOST_NOTES]), tuple(changes[:_MOST_NOTES]), self._basis(write))
            )
        return previews

    def _basis(self, write: Located) -> Basis | None:
        if write.own is None or (known := self._seen.known(write.own)).fields is None:
            return None
        table = self._seen.table(write.own.resource)
        return basis_of(known.fields, table, write.tool, fields_set_by(write), is_whole=known.is_whole)

    def _lacks_name(self, address: Address) -> bool:
        known, table = self._seen.known(address), self._seen.table(address.resource)
        if known.is_current and (known.name or known.is_whole):
            return False
        is_documented = bool(address.resource.details)
        is_key_the_name = bool(table.names) and table.key == (table.names[:1],)
        return not is_key_the_name and (bool(table.names) or not is_documented)

    def _comparison(self, write: Located, request: Request) -> UpdateComparison:
        assert write.own is not None
        name_behind = partial(self._seen.names.of, write=write)
        return UpdateComparison(write, request, self._seen.table(write.own.resource), name_behind)

    def _names(self, write: Located) -> Iterator[Named]:
        arguments, others = list(write.path), dict(write.path)
        for address in filter(None, (*write.above, write.own)):
            if not address.resource.is_single:
                parts = len(address.resource.key_arguments)
                own = arguments[: len(address.values)][-parts:]
                others = {name: value for name, value in others.items() if name not in own}
                key = "/".join(address.values[-parts:])
                yield Named("/".join(own), shortened(key), shortened(self._seen.known(address).name))
        rest = {name: value for name, value in write.arguments.items() if name not in write.path}
        for field, value in leaves({name: _by_field(one) for name, one in (others | rest).items()}):
            if name := self._seen.names.of(field, value, write):
                yield Named(field, shortened(str(value)), shortened(name))


def _by_field(value: Any) -> Any:
    """Puts the id in place of an object that holds nothing else, as in `{"milestone": {"id": 2}}`."""
    if isinstance(value, list):
        return list(map(_by_field, value))
    if not isinstance(value, dict):
        return value
    fields = {name: _by_field(one) for name, one in value.items()}
    own_id = conventions.id_field(value) if len(value) == 1 else None
    return fields[own_id] if own_id else fields


def _as_checked(write: Sent) -> Sent:
    """Gives the arguments as the request has them: coerced, and without the read-only ones."""
    with suppress(InvalidCall):
        return write._replace(arguments=checked(write.tool, write.arguments))
    return write


def _answered(run: Run, source: str) -> Iterator[CallReport]:
    """Gives the calls that have shown something, or may have changed something."""
    for call in (call for node in run.nodes for made in node.calls for call in made.tool_calls):
        is_news = (call.ok and not call.repeats) or call.effect in ("succeeded", "unknown")
        if is_news and call.request and call.request.source == source:
            yield call


def _take(seen: SeenRecords, answers: Sequence[_Answer]) -> None:
    for call, reply, drop in answers:
        seen.take(seen.addresses.locate(*call), value_in(reply, drop))


def value_in(reply: Reply, drop: tuple[str, ...]) -> Any:
    """Gives the JSON value in a reply, or None.

    A reply with no status is an observation, which may have tables, and has notes after its JSON.
    """
    text = decode(reply.body, reply.content_type) or ""
    with suppress(ValueError, RecursionError):
        value = json.JSONDecoder(strict=False).raw_decode(text.lstrip())[0]
        return shown_value(Document("json", value if reply.status else untabulated(value)), drop)
    return None
