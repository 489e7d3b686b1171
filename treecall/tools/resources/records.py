"""Finds the records in a reply, or in the shape that a document gives a reply."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import ENVELOPES, Path, is_about_a_page, kind_of
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import folded
from treecall.tools.schema.shapes import ANY, OPEN, Shape, shape_of_example

Record = dict[str, Any]
Fields = dict[str, Shape]

PLAIN_VALUE = "value"
"""An item of a list of texts or numbers becomes a record with this one field."""

_ENVELOPE_DEPTH = 3


def at(value: Any, path: Path) -> Any:
    """Gives what the keys lead to, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def rows_path(shape: Shape, noun: str, depth: int = _ENVELOPE_DEPTH) -> Path | None:
    """Says where a reply of this shape has a list of records, or gives None for one record or if unknown."""
    if isinstance(shape, list):
        return ()
    if not isinstance(shape, dict) or not depth:
        return None
    has_id = conventions.id_field(shape) is not None
    content = [name for name in shape if name != OPEN and not is_about_a_page(name)]
    named = [name for name in shape if kind_of(name).endswith(kind_of(noun))]
    wrappers = (name for name in shape if folded(name) in ENVELOPES and not has_id)
    lists = [name for name in shape if isinstance(shape[name], list) and not has_id]
    alone = content if len(content) == 1 else [] if content else lists[:1]
    for name in dict.fromkeys((*(named if not has_id or len(content) <= 2 else ()), *wrappers, *alone)):
        if (inner := rows_path(shape[name], noun, depth - 1)) is not None:
            return (name, *inner)
    return None


def has_content(shape: Shape) -> bool:
    """Says whether a shape is that of a record, with more in it than an envelope has."""
    return isinstance(shape, dict) and any(name != OPEN and not is_about_a_page(name) for name in shape)


def unwrapped(reply: Any, noun: str) -> Any:
    """Takes one record, or the shape of one, out of its envelope."""
    while isinstance(reply, dict) and conventions.id_field(reply) is None:
        content = [name for name in reply if name != OPEN and not is_about_a_page(name)]
        wrappers = [name for name in reply if folded(name) in ENVELOPES or kind_of(name) == kind_of(noun)]
        # Lists beside a record that is named by its noun are other records, sent along with it.
        is_named = bool(wrappers) and kind_of(wrappers[0]) == kind_of(noun)
        rest = [
            one for one in content if one not in wrappers and not (is_named and isinstance(reply[one], list))
        ]
        if len(wrappers) != 1 or rest or not isinstance(reply[wrappers[0]], dict):
            break
        reply = reply[wrappers[0]]
    return reply


def fields_of(shape: Shape) -> Fields:
    """Gives the fields of a record's shape. A plain value counts as a record with one field."""
    if isinstance(shape, dict):
        return {name: one for name, one in _flat(shape).items() if name != OPEN}
    return {} if shape in (ANY, "dict") else {PLAIN_VALUE: shape}


def record_in(resource: Resource, value: Any) -> Record | None:
    """Gives the record of a reply that has one."""
    value = unwrapped(value, resource.noun)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return _flat(value) if isinstance(value, dict) and value else None


def records_in(resource: Resource, pages: Sequence[Any], found_at: Path | None = None) -> list[Record]:
    """Gives the records in the pages of a list. `found_at` is where the pager took them to be."""
    first = pages[0]
    path = resource.rows
    if not resource.overrides.rows and (path is None or not isinstance(at(first, path), list)):
        is_documented = resource.is_single and resource.record and isinstance(first, dict)
        path = None if is_documented else rows_path(shape_of_example(first), resource.noun)
    if path is None and found_at and not resource.is_single:
        is_record = isinstance(first, dict) and conventions.id_field(first) is not None
        path = found_at if not is_record or folded(found_at[0]) in ENVELOPES else None
        if path and path[2:]:  # The rows may be in groups, as `items.<zone>.instances` has them.
            groups = [at(page, path[:-2]) for page in pages]
            lists = (
                at(one, path[-1:]) for group in groups if isinstance(group, dict) for one in group.values()
            )
            return [record for items in lists for record in as_records(items)]
    if path is None:
        return [record for page in pages for record in _without_a_list(resource, page)]
    return [one for page in pages for one in as_records(at(page, path))]


def within_record(resource: Resource, path: Path) -> Path:
    """Gives a path into a reply as one into its records, without the keys of their envelope."""
    rows = resource.rows or ()
    if path[: len(rows)] == rows and path[len(rows) :]:
        path = path[len(rows) :]
    own = resource.record.keys() | resource.details.keys()
    while path[1:] and path[0] not in own:
        if folded(path[0]) not in (*ENVELOPES, "attributes") and kind_of(path[0]) != kind_of(resource.noun):
            break
        path = path[1:]
    return path


def as_records(items: Any) -> list[Record]:
    if not isinstance(items, list):
        return []
    return [_flat(one) if isinstance(one, dict) else {PLAIN_VALUE: one} for one in items]


def _flat(record: Record) -> Record:
    """Makes the `attributes` of a JSON:API record, or of its shape, fields of the record's own."""
    attributes = record.get("attributes")
    if not isinstance(attributes, dict) or not conventions.is_json_api(record):
        return record
    own = {name: one for name, one in record.items() if name != "attributes"}
    return own | {name: one for name, one in attributes.items() if name not in own}


def _without_a_list(resource: Resource, page: Any) -> Iterator[Record]:
    """Yields the records of a reply with no list: one record, records by key, or none for a bare envelope."""
    value = unwrapped(page, resource.noun)
    if not isinstance(value, dict):
        yield from [] if value in (None, "") else [{PLAIN_VALUE: value}]
    elif resource.is_single:
        yield from [_flat(value)] if value else []
    elif all(isinstance(one, dict) for one in value.values()) and not all(map(is_about_a_page, value)):
        for key, one in value.items():
            yield one if conventions.id_field(one) else {"key": key, **one}
    elif resource.rows is None and any(v is not None and not is_about_a_page(k) for k, v in value.items()):
        yield value


def names_of(record: Mapping[str, Any], fields: Sequence[str]) -> list[str]:
    """Gives every name of a record, in every language, with the one to show first."""
    return [text for field in fields for text in conventions.texts_in(record.get(field))]
