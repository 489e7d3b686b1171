"""Says whether a field of a record holds a value, which a request or a reply may give in its own way."""

from collections.abc import Iterable
from typing import Any

from treecall.runtime.tables.cells import alike
from treecall.tools.resources import conventions
from treecall.tools.resources.records import Record, names_of

_EMPTY: tuple[Any, ...] = (None, "", [], {})


def is_empty(value: Any) -> bool:
    return value in _EMPTY


def holds(stored: Any, value: Any, *, by_id: bool = True) -> bool:
    """Says whether a stored value equals another.

    A nested record equals its id and its names, and with `by_id`, what else is in it does not count.
    """
    if isinstance(stored, list) and isinstance(value, list):
        if len(stored) != len(value):
            return False
        if all(holds(*pair, by_id=by_id) for pair in zip(stored, value, strict=True)):
            return True
        is_of_records = by_id and all(_id_of(one) is not None for one in stored)
        return is_of_records and not without(stored, value) and not without(value, stored)
    if isinstance(stored, dict) and isinstance(value, dict):
        if by_id and None not in (_id_of(stored), _id_of(value)):
            return alike(_id_of(stored)) == alike(_id_of(value))
        return all(holds(stored.get(name), value.get(name), by_id=by_id) for name in {*stored, *value})
    if isinstance(stored, dict) and isinstance(value, str | int):
        choice = conventions.choice_field(stored)
        known = [_id_of(stored), stored.get(choice or ""), *names_of(stored, conventions.name_fields(stored))]
        return alike(value) in (alike(one) for one in known if one is not None)
    if isinstance(stored, bool) or isinstance(value, bool):
        return stored is value
    if isinstance(stored, str | int | float) and isinstance(value, str | int | float):
        return alike(stored) == alike(value)
    return bool(stored == value)


def holds_loosely(stored: Any, value: Any, *, by_id: bool = True) -> bool:
    """Works as `holds` does, but takes any two empty values as equal, since an API may keep "" as null."""
    return holds(stored, value, by_id=by_id) or (is_empty(stored) and is_empty(value))


def without(items: Iterable[Any], others: Iterable[Any]) -> list[Any]:
    """Gives the items of a list that are not among the others."""
    others = list(others)
    return [one for one in items if not any(holds(one, other) or holds(other, one) for other in others)]


def has_own_data(value: Any) -> bool:
    """Says whether a request gives objects with their contents, as against naming records."""
    if isinstance(value, list):
        return any(map(has_own_data, value))
    return isinstance(value, dict) and len(value) > 1


def is_another(known: Record, found: Record, noun: str) -> bool:
    """Says whether the record that was found at an address has another id than the one that was there."""
    field = conventions.id_field(known, noun)
    return field is not None and field in found and alike(known[field]) != alike(found[field])


def _id_of(value: Any) -> Any:
    return value.get(conventions.id_field(value)) if isinstance(value, dict) else None
