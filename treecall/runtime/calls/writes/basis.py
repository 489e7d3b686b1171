"""Works out what a write rests on: a digest of each field that it would overwrite or destroy."""

import hashlib
import re
from collections.abc import Collection
from typing import Any

from treecall.runtime.log.events import Basis
from treecall.tools import Tool
from treecall.tools.resources import conventions
from treecall.tools.resources.inputs import inputs_of
from treecall.tools.resources.records import Record
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import folded, singular, snake

_DEEPEST = 8
_EMPTY: tuple[Any, ...] = (None, "", [], {})
_KEPT_BY_THE_SERVER = re.compile(r"(.*_)?(at|on|date|time|timestamp|count|views|hits|seen|updated|modified)")
_PLACE_IN_A_LIST = re.compile(r"(.*_)?(position|pos|order|rank|index|sort)")


def field_for(name: str, fields: Collection[str]) -> str | None:
    """Finds the field that an input sets, which may be `author` for `author_id` or the other way round."""
    if name in fields:
        return name
    known = {folded(field): field for field in fields}
    wanted = (name, conventions.without_id(name), f"{name}_id", f"{singular(snake(name))}_ids")
    return next((known[folded(one)] for one in wanted if one and folded(one) in known), None)


def basis_of(
    record: Record, table: Table, tool: Tool, given: Collection[str], *, is_whole: bool
) -> Basis | None:
    """Gives the digests of the fields that a write rests on, or None if it overwrites nothing.

    An update rests on the fields that it sends. A PUT or a delete rests on all that anybody can set.
    """
    resource = table.resource
    roles = {role for role, one in resource.operations if one is tool}
    if not roles & {"update", "delete"} and tool.method != "PUT":
        return None
    fields = {field_for(name, record) for name in given}
    if "delete" in roles:
        settable = _settable(record, table, resource.update or resource.create)
        # Deleting one row of a list moves the others.
        fields |= {name for name in settable if not _PLACE_IN_A_LIST.fullmatch(snake(name))}
    elif tool.method == "PUT" and "update" in roles:
        fields |= _settable(record, table, tool)
    return Basis({name: digest_of(record[name]) for name in record if name in fields}, is_whole)


def changed_since(basis: Basis, record: Record) -> set[str]:
    return {
        name for name, known in basis.digests.items() if name in record and digest_of(record[name]) != known
    }


def digest_of(value: Any) -> str:
    return hashlib.blake2b(ascii(_plain(value, 0)).encode(), digest_size=6).hexdigest()


def by_keys(value: Any) -> Any:
    """Replaces each nested record in a value with that record's id."""
    if isinstance(value, list):
        return list(map(by_keys, value))
    own_id = conventions.id_field(value) if isinstance(value, dict) else None
    return value[own_id] if own_id else value


def _settable(record: Record, table: Table, tool: Tool | None) -> set[str]:
    inputs = inputs_of(tool, table.resource.noun) if tool else None
    if inputs is None or inputs.others is not None:
        return {name for name in record if not _KEPT_BY_THE_SERVER.fullmatch(snake(name))}
    return {field for one in inputs.known.values() if one.in_body and (field := field_for(one.name, record))}


def _plain(value: Any, depth: int) -> Any:
    """Brings a value into one form, since a list, a fetched record and a request may each have their own."""
    value = by_keys(value) if isinstance(value, dict) else value
    if value in _EMPTY or depth > _DEEPEST:
        return None
    if isinstance(value, dict):
        return sorted(
            (name, ascii(_plain(one, depth + 1))) for name, one in value.items() if one not in _EMPTY
        )
    if isinstance(value, list):
        return sorted(ascii(_plain(one, depth + 1)) for one in value)
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
