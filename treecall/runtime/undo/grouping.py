"""Sorts a run's writes by the record that each was for, and follows records that were renamed."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from treecall.errors import InvalidCall
from treecall.runtime.calls.writes.addresses import Address, Addresses, Located
from treecall.runtime.calls.writes.changes import fields_set_by
from treecall.runtime.tables.cells import Values, alike
from treecall.runtime.tables.listing import all_of
from treecall.runtime.tables.values import as_list
from treecall.runtime.undo.finding import Finder, places_of
from treecall.runtime.undo.histories import RecordHistory, as_fields
from treecall.runtime.undo.sameness import is_another
from treecall.runtime.undo.sent import SentWrite, record_of
from treecall.tools.resources.columns import Column
from treecall.tools.resources.records import Record, at
from treecall.tools.resources.resource import Resource

_CREATED = 201


class Grouping:
    def __init__(self, finder: Finder) -> None:
        self.histories: list[RecordHistory] = []
        self.obstacles: dict[SentWrite, str] = {}
        """This says why each write that belongs to no history cannot be undone."""
        self.idle: dict[SentWrite, str] = {}
        """This says why each of the other writes that belong to none needs no undoing."""
        self._finder = finder
        self._tables = finder.tables
        self._by_address: dict[Address, RecordHistory] = {}
        self._addresses: dict[str, Addresses] = {}
        self._seen_at: dict[Address, list[SentWrite]] = {}

    async def take(self, writes: Sequence[SentWrite]) -> None:
        for write in writes:
            if write.call and write.before:
                for address in filter(None, (write.call.own, *write.call.above[-1:])):
                    self._seen_at.setdefault(address, []).append(write)
        places = await all_of([self._place_of_new(write) for write in writes])
        for write, place in zip(writes, places, strict=True):
            try:
                await self._take(write, place)
            except InvalidCall as error:
                self.obstacles[write] = str(error)

    async def _take(self, write: SentWrite, place: Address | None) -> None:
        call = write.call
        if call is None:
            raise InvalidCall(f"The operation {write.tool} is no longer on offer.")
        if edit := call.edited_list(self._tables):
            address, column, role = edit
            self._history(address, call).edit_list(write, column, role, _items(call, address, column))
        elif call.use is None:
            raise InvalidCall(f"It is not known which records {write.tool} changes.")
        elif call.use.role == "action":
            raise InvalidCall(f"{write.tool} is an action, and it is not known what would reverse it.")
        elif call.own and call.use.role == "delete":
            if write.was_missing:
                self.idle[write] = "There was no such record."
            else:
                self._history(call.own, call).delete(write)
        elif call.own and call.is_update and not _made_it(write, call):
            history = self._history(call.own, call)
            self._learn(history, record_of(write.before, call.use.resource))
            history.update(write, call)
            self._follow(history, write)
        elif call.use.role == "create" or call.own:
            await self._take_creation(write, call, call.use.resource, place)
        else:
            raise InvalidCall(f"It is not known which record {write.tool} changed.")

    async def _take_creation(
        self, write: SentWrite, call: Located, resource: Resource, place: Address | None
    ) -> None:
        table = self._tables.of(resource)
        given = as_fields(call, table)
        if call.own or len(call.path) > len(resource.scope):
            if write.before:
                self.idle[write] = "The record was there before."
                return
            if not _made_it(write, call):
                raise InvalidCall("It is not known whether the record was there before.")
            place = call.own or self._collection(call, resource, len(call.path))
        if place is None and write.is_sure and resource.delete is None:
            raise InvalidCall(f"The API has no operation to delete a row of {table.name}.")
        if place is None:
            alike_rows = await self._finder.listed(table, _scope(call, resource), given)
            if not alike_rows and not write.is_sure:
                self.idle[write] = "Its outcome was unknown, and the API has no such record."
                return
            cause = "its reply does not lead to it" if write.is_sure else "the write got no sure reply"
            raise InvalidCall(f"It is not certain which record this created, since {cause}.")
        known = self._by_address.get(place)
        if known and known.deletion is None:  # The API has answered with a record that it had already.
            raise InvalidCall("The reply has a record that was there before.")
        history = self._history(place, call)
        self._learn(history, reply := record_of(write.reply, resource))
        history.create(write, call, given | reply)

    async def _place_of_new(self, write: SentWrite) -> Address | None:
        """Gives the address of the record that a write has added to a collection."""
        call = write.call
        if not (call and call.use and call.use.role == "create" and write.is_sure) or call.own:
            return None
        resource, record = call.use.resource, record_of(write.reply, call.use.resource)
        if resource not in self._of(resource.source).homes or call.edited_list(self._tables):
            return None
        self._tables.learn_from(resource, [record] if record else [], are_details=True)
        table = self._tables.of(resource)
        collection = self._collection(call, resource, resource.shared_scope)
        places = places_of(collection, table, as_fields(call, table) | record, write.location)
        for place in places:
            for later in self._seen_at.get(place, ()):
                if not is_another(record, record_of(later.before, resource), resource.noun):
                    return place
        with suppress(InvalidCall):
            return await self._finder.proved(places, record, _scope(call, resource)) if places else None
        return None

    def _history(self, address: Address, call: Located) -> RecordHistory:
        if address not in self._by_address:
            resource = address.resource
            is_own = call.use is not None and call.use.resource is resource
            shared = address.values[: len(address.values) if resource.is_single else resource.shared_scope]
            given = _scope(call, resource) if is_own else (None,) * len(resource.scope)
            history = RecordHistory(self._tables.of(resource), address, (*shared, *given[len(shared) :]))
            self.histories.append(history)
            self._by_address[address] = history
        return self._by_address[address]

    def _learn(self, history: RecordHistory, record: Record) -> None:
        self._tables.learn_from(history.table.resource, [record] if record else [], are_details=True)
        history.table = self._tables.of(history.table.resource)

    def _follow(self, history: RecordHistory, write: SentWrite) -> None:
        """Moves a record, and all that is under it, after an update of a field that fills its path."""
        old, key = history.address, _key_in_path(history, write)
        parts = list(old.values)
        for place, path in enumerate(key, len(parts) - len(key)):
            if (change := history.changes.get(path[0])) and write.is_sure:
                after = at({path[0]: change.afters[0]}, path)
                parts[place] = parts[place] if after is None else alike(after)
        if tuple(parts) == old.values:
            return
        history.has_moved = True
        for one in self.histories:
            if one is history or is_under(one.address, old):
                self._by_address.pop(one.address, None)
                one.address = replace(one.address, values=(*parts, *one.address.values[len(parts) :]))
                if one is not history:
                    one.scope = (*parts, *one.scope[len(parts) :])
                self._by_address[one.address] = one

    def _collection(self, call: Located, resource: Resource, length: int) -> Address:
        addresses = self._of(resource.source)
        if resource not in addresses.homes:
            raise InvalidCall(f"The API has no operation to delete a row of {resource.name}.")
        return addresses.address(resource, tuple(call.path.values())[:length], call.arguments)

    def _of(self, source: str) -> Addresses:
        if source not in self._addresses:
            self._addresses[source] = Addresses(self._tables.resources, source)
        return self._addresses[source]


def is_under(inner: Address, outer: Address) -> bool:
    route, start = inner.home.route, outer.home.route
    is_below = inner.home.server == outer.home.server and route != start and route[: len(start)] == start
    is_of_source = inner.resource.source == outer.resource.source
    return is_below and is_of_source and inner.values[: len(outer.values)] == outer.values


def _made_it(write: SentWrite, call: Located) -> bool:
    """Says whether a write to a record's own path is known to have created that record."""
    may_create = call.tool.method == "PUT" or (call.use is not None and call.use.role == "create")
    return may_create and (write.was_missing or (write.before is None and write.status == _CREATED))


def _key_in_path(history: RecordHistory, write: SentWrite) -> tuple[tuple[str, ...], ...]:
    """Gives the fields whose values the write's path had."""
    record, values = record_of(write.before, history.table.resource), history.address.values
    for key in history.table.keys if record and not history.table.resource.is_single else ():
        pairs = zip(key, values[-len(key) :], strict=False)
        if all(alike(at(record, path)).casefold() == value.casefold() for path, value in pairs):
            return key
    return ()


def _scope(call: Located, resource: Resource) -> Values:
    """Gives a record's scope, which begins its write's path and may go on among the write's fields."""
    is_in_collection = call.use is not None and call.use.role == "create"
    in_path = tuple(call.path.values())[: len(resource.scope) if is_in_collection else resource.shared_scope]
    fields = {**call.arguments, **fields_set_by(call)}
    return (*in_path, *map(fields.get, resource.scope[len(in_path) :]))


def _items(call: Located, holder: Address, column: Column) -> list[Any]:
    """Gives what a list's own operation adds, removes or puts in its place."""
    if in_path := list(call.path.values())[len(holder.values) :]:
        return in_path[:1]
    fields = fields_set_by(call)
    lists = [one for one in fields.values() if isinstance(one, list)]
    given = fields.get(column.name, lists[0] if lists else next(iter(fields.values()), None))
    return as_list(given)
