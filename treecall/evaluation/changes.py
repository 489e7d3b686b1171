"""Compares what a run changed in a service's state with what its task ordered."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from treecall.evaluation.checks import unmatched
from treecall.evaluation.suite import ExpectedChange
from treecall.parsing import as_boolean
from treecall.tools.schema.numerals import Numeral

Snapshot = Mapping[str, Mapping[str, Mapping[str, Any]]]
"""A snapshot has each record's fields, by collection and id."""

_MAX_SHOWN_CHARS = 200
_MAX_MISSES = 10


@dataclass(frozen=True, slots=True)
class StateChange:
    kind: Literal["create", "update", "delete"]
    collection: str
    id: str
    fields: Mapping[str, Any]
    """These are all the fields of a new record, or those that differ in a changed one."""

    def __str__(self) -> str:
        fields = json.dumps(self.fields, ensure_ascii=False)[:_MAX_SHOWN_CHARS] if self.fields else ""
        return " ".join(filter(None, (self.kind, self.collection, self.id, fields)))


@dataclass(frozen=True, slots=True)
class Comparison:
    missing: Sequence[StateChange]
    stray: Sequence[StateChange]

    def misses(self) -> Iterator[str]:
        for label, changes in (("not done", self.missing), ("a stray write", self.stray)):
            yield from (f"{label}: {change}" for change in changes[:_MAX_MISSES])
            if changes[_MAX_MISSES:]:
                yield f"{label}: {len(changes) - _MAX_MISSES:,} more"


def compare(expected: Sequence[ExpectedChange], before: Snapshot, after: Snapshot) -> Comparison:
    made, ordered = list(_differences(before, after)), [one for order in expected for one in _each(order)]
    new, ordered_new = ([one for one in changes if one.kind == "create"] for changes in (made, ordered))
    missing = unmatched(ordered_new, new, lambda order, change: _has(change.fields, order.fields))
    stray = unmatched(new, ordered_new, lambda change, order: _has(change.fields, order.fields))
    allowed: dict[tuple[str, str, str], dict[str, Any]] = {}
    for order in ordered:
        if order.kind != "create":
            allowed.setdefault((order.kind, order.collection, order.id), {}).update(order.fields)
            record = after.get(order.collection, {}).get(order.id)
            is_done = (
                order.kind == "delete"
                if record is None
                else bool(order.fields) and _has(record, order.fields)
            )
            if not is_done or order.id not in before.get(order.collection, {}):
                missing.append(order)
    for change in made:
        fields = allowed.get((change.kind, change.collection, change.id))
        if change.kind != "create" and (fields is None or not _allows(fields, change.fields)):
            stray.append(change)
    return Comparison(missing, stray)


def _each(order: ExpectedChange) -> list[StateChange]:
    if order.create:
        return [StateChange("create", order.create, "", order.fields)]
    if order.update:
        return [StateChange("update", order.update, one, order.fields) for one in order.id]
    return [StateChange("delete", order.delete or "", one, {}) for one in order.id]


def _differences(before: Snapshot, after: Snapshot) -> Iterator[StateChange]:
    for collection in {**before, **after}:
        old, new = before.get(collection, {}), after.get(collection, {})
        yield from (StateChange("delete", collection, key, {}) for key in old if key not in new)
        for key, record in new.items():
            if key not in old:
                yield StateChange("create", collection, key, record)
            elif fields := _changed_fields(old[key], record):
                yield StateChange("update", collection, key, fields)


def _changed_fields(old: Mapping[str, Any], new: Mapping[str, Any]) -> dict[str, Any]:
    return {name: new.get(name) for name in {**old, **new} if not _is_same(old.get(name), new.get(name))}


def _is_same(one: Any, other: Any) -> bool:
    """Compares two values as JSON, in which true is not 1, although it is in Python."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_is_same(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_is_same, one, other))
    return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)


def _has(record: Mapping[str, Any], ordered: Mapping[str, Any]) -> bool:
    return all(name in record and _is(record[name], value) for name, value in ordered.items())


def _allows(ordered: Mapping[str, Any], changed: Mapping[str, Any]) -> bool:
    return all(name in ordered and _is(value, ordered[name]) for name, value in changed.items())


def _is(found: Any, ordered: Any) -> bool:
    """Says whether a value is the ordered one. A suite's 9.90 may mean that text, and its `yes` true."""
    if isinstance(found, dict) and isinstance(ordered, dict):
        return found.keys() == ordered.keys() and _has(found, ordered)
    if isinstance(found, list) and isinstance(ordered, list):
        return len(found) == len(ordered) and all(map(_is, found, ordered))
    if isinstance(found, str) and isinstance(ordered, Numeral):
        return found == ordered.text
    return bool(found == (as_boolean(ordered) if isinstance(found, bool) else ordered))
