"""Keeps the records that a conversation has read from one source, by address, with how current they are."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from treecall.runtime.calls.writes.addresses import (
    Address,
    Addresses,
    Home,
    Located,
    getter_of,
    without_selectors,
)
from treecall.runtime.calls.writes.changes import fields_set_by
from treecall.runtime.calls.writes.names import RecordNames, name_of
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.index import Resources
from treecall.tools.resources.learned import LearnedFacts
from treecall.tools.resources.records import Record, at, record_in, records_in
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded

Key = tuple[Path, ...]


@dataclass(frozen=True, slots=True)
class Known:
    """Holds what the conversation's replies say of one record."""

    name: str = ""
    fields: Record | None = None
    is_current: bool = False
    """This run has read the record, and has sent nothing since that is likely to have changed it."""
    is_whole: bool = False
    """The record was fetched alone, so another read would show no more."""


class _Sighting(NamedTuple):
    time: int
    record: Record
    is_whole: bool = False
    is_partial_view: bool = False
    """The record was fetched with an option, such as a branch or a language, that a write does not have."""


class _Rows(NamedTuple):
    time: int
    call: Located
    resource: Resource
    records: list[Record]


class SeenRecords:
    """Collects records from calls, in their order. What it learns of their tables reaches no other run."""

    def __init__(self, resources: Resources, source: str, tables: Tables) -> None:
        self.addresses = Addresses(resources, source)
        self.names = RecordNames(resources, self.addresses)
        self._shared = tables
        self._tables = Tables(resources, LearnedFacts())
        self._has_learned: set[Resource] = set()
        self._time = 0
        self._current_from = 0
        self._fetched: dict[Address, _Sighting] = {}
        self._rows = defaultdict[Home, list[_Rows]](list)
        self._indexes: dict[Home, dict[Key, dict[Address, _Sighting | None]]] = {}
        self._disproved = defaultdict[Home, set[Key]](set)
        self._proved: set[tuple[Home, Key]] = set()
        self._changed: dict[Address, int] = {}
        self._renamed: dict[Address, int] = {}

    def table(self, resource: Resource) -> Table:
        return (self._tables if resource in self._has_learned else self._shared).of(resource)

    def take(self, call: Located, reply: Any) -> None:
        if call.tool.is_write:
            self._take_write(call)
        self._time += 1
        if call.use is None or call.use.role in ("delete", "action"):
            self.names.take_reply(reply, call)
            return
        resource, is_list = call.use.resource, call.use.role == "list" and call.own is None
        records = records_in(resource, [reply]) if is_list else [*filter(None, [record_in(resource, reply)])]
        if not records:
            return
        self._tables.learn(resource, self.table(resource).facts.after(records, are_details=not is_list))
        self._has_learned.add(resource)
        self.names.take_records(records, call, self.table(resource))
        if call.own and (resource.is_single or not call.tool.is_write):
            self._take_fetched(call, call.own, records[0])
        elif home := self.addresses.homes.get(resource):
            self._rows[home].append(_Rows(self._time, call, resource, records))
            self._indexes.pop(home, None)

    def age(self) -> None:
        """Notes that the values so far may be out of date."""
        self._current_from = self._time + 1

    def known(self, address: Address) -> Known:
        listed, is_sure = self._listed(address)
        sightings = [one for one in (self._fetched.get(address), listed) if one]
        if not sightings:
            return Known()
        latest, place = max(sightings, key=lambda one: one.time), without_selectors(address)
        name = ""
        if latest.time > self._renamed.get(place, 0):
            name = name_of(latest.record, self.table(address.resource).names)
        if latest.time <= self._changed.get(place, 0) or latest.is_partial_view:
            return Known(name)
        is_current = latest.time >= self._current_from and (latest is not listed or is_sure)
        return Known(name, latest.record, is_current, latest.is_whole)

    def _take_write(self, call: Located) -> None:
        if call.use is None:  # It may change any number of records, as a bulk edit does.
            self.age()
        for address in filter(None, (*call.above, call.own)):
            self._changed[without_selectors(address)] = self._time
        if call.use and call.own:
            names = set(map(folded, self.table(call.use.resource).names))
            if call.use.role == "delete" or not names.isdisjoint(map(folded, fields_set_by(call))):
                self._renamed[without_selectors(call.own)] = self._time

    def _take_fetched(self, call: Located, address: Address, record: Record) -> None:
        plain = {*call.path, *dict(address.selectors), *call.tool.schema.get("required", ())}
        has_options = any(name not in plain and one is not None for name, one in call.arguments.items())
        is_read = not call.tool.is_write
        self._fetched[address] = _Sighting(self._time, record, is_read, has_options and is_read)
        keys = self.table(address.resource).keys
        fitting = {key for key in keys if _values(record, key) == address.values[-len(key) :]}
        if fitting:
            self._disproved[address.home].update(set(keys) - fitting)
        if len(fitting) == 1:
            self._proved.add((address.home, fitting.pop()))

    def _listed(self, address: Address) -> tuple[_Sighting | None, bool]:
        """Finds a record in the lists, and says whether the field that it was found by is surely the key."""
        rows = self._rows.get(address.home)
        if not rows:
            return None, False
        table = self.table(rows[-1].resource)
        keys = [key for key in table.keys if key not in self._disproved[address.home]]
        if table.keys and _is_named_in_path(table.key, table.resource):
            keys = [table.key]
        keys = [key for key in keys if (address.home, key) in self._proved] or keys
        if not keys or (found := self._index(address.home, keys[0]).get(address)) is None:
            return None, False
        for key in keys[1:]:
            if (other := self._index(address.home, key).get(address)) and other.record != found.record:
                return None, False
        is_plain = keys[0] == table.key and len(keys) == 1
        is_sure = is_plain or (address.home, keys[0]) in self._proved
        return found, is_sure or getter_of(address.resource) is None

    def _index(self, home: Home, key: Key) -> dict[Address, _Sighting | None]:
        """Indexes a home's listed rows by a key.

        A key that two different rows of one list share leads to neither.
        """
        indexes = self._indexes.setdefault(home, {})
        if key not in indexes:
            indexes[key] = {}
            for time, call, resource, records in self._rows[home]:
                parents = tuple(call.path.values())[: resource.shared_scope]
                selectors = self.addresses.address(resource, parents, call.arguments).selectors
                found: dict[Address, _Sighting | None] = {}
                for record in records:
                    address = Address(home, (*parents, *_values(record, key)), resource, selectors)
                    sighting = _Sighting(time, record)
                    found[address] = sighting if found.get(address, sighting) == sighting else None
                indexes[key] |= found
        return indexes[key]


def _values(record: Record, key: Key) -> tuple[str, ...]:
    return tuple(str(at(record, path)) for path in key)


def _is_named_in_path(key: Key, resource: Resource) -> bool:
    """Says whether the placeholders are called after the key's fields, as `{ticket_id}` is after `id`."""
    pairs = zip(resource.key_arguments, key, strict=False)
    return all(
        folded(argument).endswith((folded(path[0]), folded("".join(path)))) for argument, path in pairs
    )
