"""Finds the names behind the ids in a write's arguments, among the records that replies have held.

A wrong name would mislead an approver more than none, so whatever is in doubt is left out.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from treecall.runtime.calls.writes.addresses import Addresses, Home, Located
from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import kind_of
from treecall.tools.resources.index import Resources
from treecall.tools.resources.paths import SLOT, nouns, parse
from treecall.tools.resources.records import Record, names_of
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, singular, snake

DEEPEST = 6
_UNMISTAKABLE = 12
"""An id of this length is not one that another kind of record has too."""
_ID, _KEY, _ANY_KIND = "#id", "#key", "#any"

Kind = Home | Resource | str
"""A record's kind is its resource's path, or the resource if it has none, or else the record's noun."""


class Parents(NamedTuple):
    """Holds what a call says of the parents of its records, under which their ids may count from 1."""

    path: tuple[tuple[str, str], ...]
    """These pair the kind of record that each value in the path names with that value."""
    required: tuple[tuple[str, str], ...]
    """These are the other arguments that the call cannot go without."""

    def hold_for(self, write: "Parents") -> bool:
        given = dict(write.required)
        if any(given.get(name, value) != value for name, value in self.required):
            return False
        return write.path[: len(self.path)] == self.path


class RecordNames:
    """Holds the names that have been seen in one source, by the kind of record and its id."""

    def __init__(self, resources: Resources, addresses: Addresses) -> None:
        self._resources = resources
        self._addresses = addresses
        self._found = defaultdict[tuple[Kind, str, str], set[tuple[Parents, str]]](set)
        self._targets: dict[tuple[str, Resource], Resource | None] = {}

    def take_records(self, records: Sequence[Record], call: Located, table: Table) -> None:
        """Takes the records of a resource, and those that are nested in them."""
        resource, parents = table.resource, _parents(call)
        if call.own and not resource.is_single:
            parents = parents._replace(path=parents.path[: resource.shared_scope])
        key = table.key[0] if len(table.key) == 1 else ()
        for record in records:
            kinds = (self._kind(resource), kind_of(resource.noun))
            self._add(record, kinds, resource.noun, parents, table.names, key[0] if len(key) == 1 else None)
            for field, value in record.items():
                self._take(value, field, resource, parents, 1)

    def take_reply(self, value: Any, call: Located) -> None:
        """Takes a reply that belongs to no resource. The last word of its operation says what it holds."""
        noun = "".join(nouns(parse(call.tool.path).route)[-1:]).rpartition("_")[2]
        parents = _parents(call)
        others = tuple(one for one in parents.required if _meaning(one[0])[0] not in ("", kind_of(noun)))
        self._take(value, noun, None, parents._replace(required=others), 0)

    def of(self, field: str, value: Any, write: Located) -> str:
        """Gives the name of the record that a field's value stands for, or an empty text."""
        if type(value) not in (int, str):
            return ""
        noun, by = _meaning(field)
        target = self._target(field, write.use.resource if write.use else None)
        kinds: list[Kind] = [self._kind(target) if target else noun]
        if target is None and by == _KEY:
            kinds.append(kind_of(field))
        found = {one for kind in kinds for one in self._found.get((kind, by, str(value)), ())}
        is_global = target is not None and bool(target.key_arguments) and not target.shared_scope
        if found and not is_global:
            parents = _parents(write)
            found = {one for one in found if one[0].hold_for(parents)}
        elif not found and target is None:
            found = self._found.get((_ANY_KIND, _ID, str(value)), set())
        names = {name for _, name in found}
        return names.pop() if len(names) == 1 else ""

    def _take(self, value: Any, field: str, holder: Resource | None, parents: Parents, depth: int) -> None:
        if depth >= DEEPEST or not isinstance(value, dict | list):
            return
        if isinstance(value, list):
            for item in value:
                self._take(item, field, holder, parents, depth + 1)
            return
        noun = singular(snake(field))
        shape = _shape(tuple(value), noun)
        if shape.names and (shape.id or shape.keys):
            target = self._target(field, holder)
            kinds = [kind_of(noun), *([self._kind(target)] if target else [])]
            self._add(value, kinds, noun, parents, shape.names)
        is_envelope = holder is None and not (shape.id or shape.keys)
        for name, part in value.items():
            keeps_noun = is_envelope and folded(name) in conventions.ENVELOPES
            self._take(part, field if keeps_noun else name, holder, parents, depth + 1)

    def _add(
        self,
        record: Record,
        kinds: Sequence[Kind],
        noun: str,
        parents: Parents,
        name_fields: Sequence[str],
        key: str | None = None,
    ) -> None:
        if not (name := name_of(record, name_fields)):
            return
        shape = _shape(tuple(record), noun)
        # A field such as `issue` may hold either the id or the key, so a name counts only if both agree.
        ways = [(_ID, shape.id), (_KEY, shape.id or next(iter(shape.keys), None)), (_KEY, key)]
        ways += [(folded(field), field) for field in shape.keys]
        for by, field in ways:
            if field is None or type(record.get(field)) not in (int, str):
                continue
            text = str(record[field])
            for kind in kinds:
                self._found[kind, by, text].add((parents, name))
            if by == _ID and len(text) >= _UNMISTAKABLE:
                self._found[_ANY_KIND, by, text].add((parents, name))

    def _kind(self, resource: Resource) -> Kind:
        return self._addresses.homes.get(resource, resource)

    def _target(self, field: str, holder: Resource | None) -> Resource | None:
        if holder is None:
            return None
        if (field, holder) not in self._targets:
            given = holder.overrides.references.get(field)
            if given is None:
                target = self._resources.referred_to(field, holder)
            else:
                tables = self._resources.of_source(holder.source)
                target = next((one for one in tables if given in (one.name, one.full_name)), None)
            self._targets[field, holder] = target
        return self._targets[field, holder]


def name_of(record: Record, fields: Sequence[str]) -> str:
    """Gives the best of a record's names, on one line."""
    return " ".join("".join(names_of(record, fields)[:1]).split())


class _Shape(NamedTuple):
    id: str | None
    keys: tuple[str, ...]
    names: tuple[str, ...]


@lru_cache(maxsize=1024)
def _shape(fields: tuple[str, ...], noun: str) -> _Shape:
    keys = tuple(one for one in fields if _is_key(one))
    return _Shape(conventions.id_field(fields, noun), keys, conventions.name_fields(fields, noun))


def _is_key(field: str) -> bool:
    """Says whether a field is one such as `number` or `slug`, which is neither an id nor a name."""
    if conventions.is_id(field) or folded(field) == "name":
        return False
    return conventions.key_without_path([field], "", ()) is not None


@lru_cache(maxsize=1024)
def _meaning(field: str) -> tuple[str, str]:
    """Gives the kind of record that a field speaks of, and which of that record's fields it holds."""
    *front, last = snake(field).split("_")
    if conventions.is_id(field):
        return kind_of("".join(front[-1:])), _ID
    if _is_key(singular(last)):
        return kind_of("".join(front[-1:])), singular(last)
    return kind_of(last), _KEY


def _parents(call: Located) -> Parents:
    route = parse(call.tool.path).route
    owners = [kind_of("".join(nouns(route[:at])[-1:])) for at, one in enumerate(route) if one == SLOT]
    # Placeholders that the configuration has fixed are taken to come first, as a tenant does.
    path = zip(owners[len(owners) - len(call.path) :], call.path.values(), strict=False)
    required = (name for name in call.tool.schema.get("required", ()) if name not in call.path)
    if call.tool.is_write:
        required = (name for name in call.arguments if name not in call.path)
    values = ((name, call.arguments.get(name)) for name in required)
    return Parents(tuple(path), tuple((name, str(one)) for name, one in values if type(one) in (int, str)))
