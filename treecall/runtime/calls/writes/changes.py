"""Compares an update with the record that it is for, field by field and in the form that a person reads."""

import base64
import json
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any
from urllib.parse import unquote

from treecall.runtime.calls.writes.addresses import Located
from treecall.runtime.calls.writes.basis import field_for
from treecall.runtime.calls.writes.names import DEEPEST, name_of
from treecall.runtime.log.events import Change
from treecall.runtime.log.waiting import LOST, UNKNOWN
from treecall.tools import Request
from treecall.tools.files import AS_TEXT, DECODED, ENCODED_NAME, as_text, content_field, is_base64
from treecall.tools.resources import conventions
from treecall.tools.resources.inputs import inputs_of
from treecall.tools.resources.records import Record, at, names_of, unwrapped
from treecall.tools.resources.table import Table
from treecall.tools.resources.words import singular, snake

_MOST_CHARS = 200
_LEADING_CHARS = 40
_EMPTY: tuple[Any, ...] = (None, "", [], {})


def fields_set_by(call: Located) -> Record:
    """Gives the values of a write beside its address, by the API's names and out of any envelope."""
    noun = call.use.resource.noun if call.use else ""
    inputs, fields = inputs_of(call.tool, noun), {}
    for one in inputs.known.values():
        holder = at(call.arguments, one.place[:-1])
        if isinstance(holder, Mapping) and one.place[-1] in holder:
            fields[one.name] = holder[one.place[-1]]
    if inputs.others is not None and isinstance(others := at(call.arguments, inputs.others), Mapping):
        listed = () if inputs.others else call.tool.schema.get("properties", {})
        fields |= unwrapped({name: one for name, one in others.items() if name not in listed}, noun)
    for name, value in list(fields.items()):
        if _is_json_patch(value):
            del fields[name]
            fields |= _patched(value)
    return fields


class UpdateComparison:
    """Compares one update with its record.

    `name_behind` gives the name of the record that a field's value stands for, or an empty text.
    """

    def __init__(
        self, write: Located, request: Request, table: Table, name_behind: Callable[[str, Any], str]
    ) -> None:
        self._write = write
        self._table = table
        self._name_behind = name_behind
        self._inputs = inputs_of(write.tool, table.resource.noun)
        self._encoded = _encoded_fields(table)
        selectors = dict(write.own.selectors) if write.own else {}
        given = {name: one for name, one in fields_set_by(write).items() if name not in selectors}
        if AS_TEXT not in unquote(f"{request.url} {request.body}"):  # Every marker had its text encoded.
            self._encoded |= {name for name, _ in leaves(given, AS_TEXT)}
        self._given = _readable(given, self._encoded, may_be_encoded=True)

    def is_covered_by(self, record: Record) -> bool:
        """Says whether a record, which may be a list's short form of it, has all that is to be compared."""
        if self._write.tool.method == "PUT":
            return False
        return all(field_for(name, record) or not self._may_be_stored(name) for name in self._given)

    def with_record(self, record: Record) -> tuple[list[Change], Record]:
        """Gives the changes, and the record as the update would leave it."""
        record = _readable(record, self._encoded, may_be_encoded=False)
        changes, after, taken = list[Change](), dict(record), set[str]()
        for name, value in self._given.items():
            if field := field_for(name, record):
                changes += self._changes(field, record[field], value)
                after[field] = merged(record[field], value)
                taken.add(field)
            elif self._may_be_stored(name):
                changes.append(Change(name, UNKNOWN, shortened(self._text(name, value))))
                after[name] = value
        if self._write.tool.method == "PUT":
            for field in self._replaced(record, taken):
                changes += self._lost(field, after.pop(field))
        return changes, after

    def _may_be_stored(self, name: str) -> bool:
        """Says whether an input may be part of the record, as a commit's message or an update mask is not."""
        if field_for(name, self._table.fields):
            return True
        given, resource = self._inputs.named(name), self._table.resource
        return not (resource.record or resource.details) and (given is None or given.in_body)

    def _replaced(self, record: Record, taken: Collection[str]) -> list[str]:
        """Gives the fields that a PUT leaves out. Those that no request can set are the server's own."""
        known = [one.name for one in self._inputs.known.values() if one.in_body]
        fields = record if self._inputs.others is not None else (field_for(one, record) for one in known)
        kept = {*taken, *(path[0] for path in self._table.key), conventions.id_field(record)}
        return [one for one in dict.fromkeys(fields) if one and one not in kept]

    def _lost(self, field: str, value: Any) -> Iterator[Change]:
        if value not in _EMPTY:
            yield Change(field, shortened(self._text(field, value)), LOST)

    def _changes(self, field: str, before: Any, after: Any, depth: int = 0) -> Iterator[Change]:
        if _is_same(field, before, after):
            return
        if not _is_edited(before, after) or depth >= DEEPEST:
            yield Change(field, *_apart(self._text(field, before), self._text(field, after)))
            return
        for name, value in after.items():
            if name in before:
                yield from self._changes(f"{field}.{name}", before[name], value, depth + 1)
            else:
                yield Change(f"{field}.{name}", UNKNOWN, shortened(self._text(name, value)))
        if self._write.tool.method == "PUT" and conventions.id_field(before) is None:
            for name in (name for name in before if name not in after):
                yield from self._lost(f"{field}.{name}", before[name])

    def _text(self, field: str, value: Any) -> str:
        named = self._named(field.rpartition(".")[2], value)
        return json.dumps(named, ensure_ascii=False, default=str)

    def _named(self, field: str, value: Any) -> Any:
        if isinstance(value, list):
            return [self._named(field, one) for one in value]
        if not isinstance(value, dict):
            return self._name_behind(field, value) or value
        if conventions.is_record(value, field) and (name := name_of(value, _name_fields(value, field))):
            return name
        return self._name_behind(field, value.get(conventions.id_field(value))) or value


def leaves(value: Any, start: str = "", field: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    """Gives the plain values that begin with `start`, each with the name of the field that holds it."""
    if not isinstance(value, Mapping | list):
        if str(value).startswith(start):
            yield field, value
    elif depth < DEEPEST:
        parts = value.items() if isinstance(value, Mapping) else ((field, one) for one in value)
        for name, part in parts:
            yield from leaves(part, start, name, depth + 1)


def shortened(text: str) -> str:
    """Shortens a text for a preview, and replaces half a surrogate pair, which could not be stored."""
    text = text[: _MOST_CHARS + 1].encode(errors="replace").decode()
    return text if len(text) <= _MOST_CHARS else f"{text[:_MOST_CHARS]}..."


def _apart(before: str, after: str) -> tuple[str, str]:
    """Shortens two texts so that the place where they begin to differ is still there."""
    start = sum(takewhile(bool, map(str.__eq__, before, after))) - _LEADING_CHARS
    if start > 0 and max(len(before), len(after)) > _MOST_CHARS:
        before, after = f"...{before[start:]}", f"...{after[start:]}"
    return shortened(before), shortened(after)


def _name_fields(record: Record, field: str) -> tuple[str, ...]:
    return conventions.name_fields(record, singular(snake(field)))


def _is_same(field: str, before: Any, after: Any) -> bool:
    """Says whether a field keeps its value. A request may give a nested record by its id or by its name."""
    if isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        if all(_is_same(field, *pair) for pair in zip(before, after, strict=True)):
            return True
        is_of_records = all(isinstance(one, dict) for one in before) and len(before) <= _MOST_CHARS
        is_of_keys = not any(isinstance(one, dict) for one in after)
        return is_of_records and is_of_keys and all(any(_is_same(field, b, a) for a in after) for b in before)
    if isinstance(before, dict) and type(after) in (int, str):
        own_id = before.get(conventions.id_field(before))
        return str(after) == str(own_id) or after in names_of(before, _name_fields(before, field))
    return bool(before == after) and isinstance(before, bool) == isinstance(after, bool)


def _is_edited(before: Any, after: Any) -> bool:
    """Says whether an object keeps its place and has its fields changed, and is not replaced by another."""
    if not (isinstance(before, dict) and isinstance(after, dict) and after):
        return False
    own_id = conventions.id_field(after)
    return own_id is None or before.get(own_id) == after[own_id]


def merged(before: Any, after: Any) -> Any:
    """Gives a field's value as an update that merges objects would leave it."""
    if not _is_edited(before, after):
        return after
    return before | {name: merged(before.get(name), value) for name, value in after.items()}


def _is_json_patch(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(one, dict) and {"op", "path"} <= one.keys() for one in value)


def _patched(steps: list[Record]) -> Record:
    """Gives the fields that a JSON Patch sets or removes. A step on one item of a list is left out."""
    fields: Record = {}
    for step in steps:
        keys = [one.replace("~1", "/").replace("~0", "~") for one in str(step["path"]).split("/")[1:]]
        is_in_list = any(key == "-" or key.isdigit() for key in keys)
        if step["op"] in ("add", "replace", "remove") and 0 < len(keys) <= DEEPEST and not is_in_list:
            value = step.get("value")
            for key in reversed(keys):
                value = {key: value}
            fields = merged(fields, value)
    return fields


def _encoded_fields(table: Table) -> set[str]:
    """Gives the fields that the document declares as base64."""
    readers = filter(None, (table.resource.get, table.resource.listing))
    return {path.rstrip(".*").rpartition(".")[2] for tool in readers for path in tool.endpoint.base64_outputs}


def _readable(
    value: Any, encoded: Collection[str], *, may_be_encoded: bool, is_content: bool = False, depth: int = 0
) -> Any:
    """Gives base64 fields as their plain text, without the marks that are meant for the model."""
    if isinstance(value, str):
        if is_content and value.startswith(AS_TEXT):
            return value.removeprefix(AS_TEXT)
        if is_content and may_be_encoded and is_base64(value):
            with suppress(ValueError):
                return as_text(base64.urlsafe_b64decode(value)) or value
        return "base64" if value == DECODED else value
    if depth >= DEEPEST or not isinstance(value, dict | list):
        return value

    def inner(part: Any, is_content: bool) -> Any:
        return _readable(part, encoded, may_be_encoded=may_be_encoded, is_content=is_content, depth=depth + 1)

    if isinstance(value, list):
        return [inner(one, is_content) for one in value]
    labelled = content_field(value) if any(one in (DECODED, "base64") for one in value.values()) else None
    return {
        name: inner(one, is_content or name in encoded or name == labelled or bool(ENCODED_NAME.search(name)))
        for name, one in value.items()
    }
