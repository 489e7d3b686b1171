"""Writes reply shapes as short Python-like types for a prompt, with only the fields that suit a task."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from treecall.tools.files import AS_TEXT, ENCODED_NAME, labelled_field
from treecall.tools.resources.conventions import (
    ENVELOPES,
    Path,
    id_field,
    is_about_a_page,
    is_person,
    kind_of,
)
from treecall.tools.resources.identities import Identity, identity_of_record
from treecall.tools.resources.paths import nouns, parse
from treecall.tools.resources.words import folded, singular, snake, words
from treecall.tools.schema.shapes import ANY, OPEN, Shape
from treecall.tools.schema.signatures import words_in
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.resources.tables import Tables

Record = dict[str, Shape]

_MAIN_FIELDS, _ASKED_FIELDS, _INLINE_FIELDS, _ENVELOPE_FIELDS = 12, 4, 3, 8
_MOST_NAMES = 2
_MOST_NAME_CHARS = _MOST_CHOICES_CHARS = 60
_MOST_TYPE_CHARS = 30
_STEM = 4
_DECODED = "base64 is already decoded"


class _Place(NamedTuple):
    """A place says where in a tool's reply a value is."""

    tool: Tool
    path: Path = ()
    is_nested: bool = False
    """The value is inside a record, and not just inside an envelope."""

    def inside(self, field: str, *, of_record: bool) -> "_Place":
        return _Place(self.tool, (*self.path, field), self.is_nested or of_record)


class ReplyTypes:
    """Writes reply types. A record with many fields gets a name, so tools that share it pay for it once."""

    def __init__(self, task: str, tools: Iterable[Tool], tables: "Tables | None" = None) -> None:
        self._tables = tables
        self._asked = _stems(task[-2000:])
        schemas = [tool.schema for tool in tools]
        self._required = {name for schema in schemas for name in schema.get("required", ())}
        self._arguments = {name for schema in schemas for name in schema.get("properties", ())}
        self._names: dict[tuple[frozenset[str], str], str] = {}
        """Each type's name is kept under its record's fields and the noun of its resource, if it has one."""
        self._main: list[str] = []
        self._for_task: list[str] = []

    @property
    def records(self) -> list[str]:
        """Gives the definitions of the names that have been used, such as `Book = {title: str, ...}`.

        What depends on the task comes last, so that a prefix cache can keep the rest.
        """
        return [*self._main, *self._for_task]

    def of(self, tool: Tool, shape: Shape) -> str:
        """Writes a reply's type, which is empty if nothing is known.

        What a write returns is seldom read, and so gets no record of its own.
        """
        if shape in (ANY, "dict"):
            return ""
        return self._type(shape, _Place(tool), levels=0 if tool.is_write else 2)

    def _type(self, shape: Shape, place: _Place, levels: int) -> str:
        """Writes a shape's type.

        A record is named while `levels` are left, then brief, and then only a `dict`.
        """
        if isinstance(shape, str):
            return shape if len(shape) <= _MOST_CHOICES_CHARS else "str"
        if isinstance(shape, list):
            return f"[{self._type(shape[0], place, levels)}]"
        fields = frozenset(shape.keys() - {OPEN})
        under = place.path[-1] if place.is_nested else ""
        identity = identity_of_record(self._tables, place.tool, fields, under)
        known_as = fields, identity.noun if identity.keys else ""
        if known_as in self._names:
            return self._names[known_as]
        if levels < 0:
            return "dict"
        essential = _identifying(tuple(shape), identity)[1].union(_decoded(shape, place))
        ranked = self._ranked(shape, essential)
        if len(fields) <= _INLINE_FIELDS + 1:
            return self._record(shape, ranked, place, identity, levels - 1)
        if not levels:
            return self._record(shape, ranked[: max(_INLINE_FIELDS, len(essential))], place, identity, -1)
        rows = [name for name in ranked if isinstance(one := shape[name], list) and isinstance(one[0], dict)]
        is_envelope = len(fields) <= _ENVELOPE_FIELDS and not essential and fields.isdisjoint(self._required)
        if rows and levels == 2 and is_envelope:
            return self._record(shape, rows, place, identity, levels - 1)
        name = _type_name(identity.noun, place)
        name = self._names[known_as] = name + (str(len(self._names)) if name in self._names.values() else "")
        place = place._replace(is_nested=True)
        self._main.append(f"{name} = {self._record(shape, ranked[:_MAIN_FIELDS], place, identity, 0)}")
        if asked := self._asked_for(ranked[_MAIN_FIELDS:], name):
            self._for_task.append(f"{name} also has {self._record(shape, asked, place, identity, 0)}")
        return name

    def _record(
        self, record: Record, chosen: list[str], place: _Place, identity: Identity, levels: int
    ) -> str:
        decoded, (key, identifying) = _decoded(record, place), _identifying(tuple(record), identity)
        is_envelope = not (place.is_nested or identifying)
        fields = []
        for name in (name for name in record if name in chosen):
            is_wrapped = is_envelope and _is_wrapper(name, record, identity)
            # However deep it is, a record that holds the key or is the reply's own shows its fields.
            is_needed = is_wrapped or name in key
            inner = place.inside(name, of_record=not is_wrapped)
            kind = self._type(record[name], inner, max(levels, 0) if is_needed else levels)
            fields.append(f"{_key(name)}: {kind}{decoded.get(name, '')}")
        if len(chosen) < len(record.keys() - {OPEN}):
            fields.append("...")
        return "{" + ", ".join(fields) + "}"

    def _ranked(self, record: Record, essential: frozenset[str]) -> list[str]:
        """Ranks a record's fields.

        The essential ones come first, then those that calls take, and then short names that stand early.
        """
        names = [name for name in record if name != OPEN and len(name) <= _MOST_NAME_CHARS]
        slope = 0 if names == sorted(names) else 1 / 40  # The alphabet says nothing of what matters.
        worth = {
            name: 2 * (name in self._required) + (name in self._arguments) / 4 + _worth_of(name) - at * slope
            for at, name in enumerate(names)
        }
        return sorted(names, key=lambda name: (name not in essential, -worth[name]))

    def _asked_for(self, names: list[str], record: str) -> list[str]:
        """Picks the fields that share at least half their words with the task, except the record's name."""
        asked = self._asked - _stems(record)
        shares = {name: len(_stems(name) & asked) / max(len(_stems(name)), 1) for name in names}
        return sorted((name for name in names if shares[name] >= 0.5), key=lambda n: -shares[n])[
            :_ASKED_FIELDS
        ]


@lru_cache(maxsize=4096)
def _identifying(fields: tuple[str, ...], identity: Identity) -> tuple[frozenset[str], frozenset[str]]:
    """Gives the fields that hold a record's key, and those together with its id and its names."""
    key = frozenset(path[0] for path in identity.key_among(fields))
    others = (id_field(fields, identity.noun), *identity.names_among(fields)[:_MOST_NAMES])
    return key, key.union(filter(None, others))


@lru_cache(maxsize=4096)
def _named_as_encoded(fields: tuple[str, ...]) -> frozenset[str]:
    return frozenset(filter(ENCODED_NAME.search, fields))


def _decoded(record: Record, place: _Place) -> dict[str, str]:
    """Gives a note for each field whose base64 the runtime decodes before a program gets it."""
    declared, labelled = place.tool.endpoint.base64_outputs, labelled_field(record)
    named, notes = _named_as_encoded(tuple(record)), dict[str, str]()
    if not (declared or labelled or named):
        return notes
    for name, shape in record.items():
        if declared and ".".join((*place.path, name, "*")) in declared:
            notes[name] = f" ({_DECODED})"
        elif shape not in ("str", ANY):
            continue
        elif name == labelled or (declared and ".".join((*place.path, name)) in declared):
            notes[name] = f" ({_DECODED})"
        elif name in named:
            notes[name] = f' ({_DECODED}, after "{AS_TEXT}")'
    return notes


def _holds_records(shape: Shape) -> bool:
    return isinstance(shape[0] if isinstance(shape, list) else shape, dict)


def _is_wrapper(name: str, envelope: Record, identity: Identity) -> bool:
    """Says whether a field of an envelope has the records that the reply is about."""
    shape = envelope[name]
    if not _holds_records(shape):
        return False
    if folded(name) in ENVELOPES or kind_of(name) == kind_of(identity.noun):
        return True
    return [other for other in envelope if other != OPEN and not is_about_a_page(other)] == [name]


def _type_name(noun: str, place: _Place) -> str:
    """Names a record's type by its noun or, with no resource, by the field or path that it came from."""
    if not noun:
        fields = [name for name in place.path if folded(name) not in ENVELOPES]
        [*_, said] = place.tool.name, *nouns(parse(place.tool.path).route), *fields
        noun = singular(snake(said))
    name = "".join(word.capitalize() for word in words(noun) if word.isascii())[:_MOST_TYPE_CHARS]
    return name if name.isidentifier() else "Record"


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in words_in(text))


@lru_cache(maxsize=4096)
def _worth_of(field: str) -> float:
    return 2 / max(len(_stems(field)), 1) + is_person(field) / 8


def _key(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)
