"""Works out a table's columns: those of its scope, of its records' fields, and the names beside keys."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import Path, kind_of, without_id
from treecall.tools.resources.inputs import keyword_of, kinds_of
from treecall.tools.resources.paths import SLOT
from treecall.tools.resources.records import at
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.words import folded, singular, snake
from treecall.tools.schema.shapes import ANY, Shape
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.resources.table import Table

Type = Literal["text", "integer", "number", "boolean", "list", "object", "any"]
Kind = Literal["value", "key", "name", "list"]
"""This says what a column holds.

A "key" column has the key of the record in a field. A "name" equals any of a record's names, and a "list"
equals any item that it holds.
"""
LookUp = Callable[[str, Resource, bool], "Table | None"]
"""A look-up finds the table that a field of a resource names or, given True, the table of that very name."""

_SHAPE_TYPES: dict[str, Type] = {
    "int": "integer",
    "float": "number",
    "bool": "boolean",
    "dict": "object",
    ANY: "any",
}
_SCHEMA_TYPES: dict[str, Type] = {
    "string": "text",
    "integer": "integer",
    "number": "number",
    "boolean": "boolean",
}


@dataclass(frozen=True, slots=True)
class Reference:
    resource: Resource
    columns: tuple[str, ...]
    """These columns of ours hold the other record's address. A reference by a field has its key last."""
    field: str | None = None
    """The last column holds this field of the other record. It is None for a parent or any other ancestor."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: Type
    kind: Kind = "value"
    field: Path | None = None
    """This is where a record has the column's value."""
    slot: int | None = None
    """This is the column's place in the scope, if it is a part of that."""
    key: str | None = None
    """For a column of names, this is the column beside it that has the key."""
    reference: Reference | None = None
    is_derived: bool = False
    """No record has the column, and reading it may take requests. `*` leaves it out."""
    is_detail: bool = False
    """Only a record that is fetched alone has the column."""
    is_search: bool = False
    """The column's part of the scope is a text to search the names for, so a record's own name may differ."""
    choices: tuple[str, ...] = ()

    @property
    def names_ancestor(self) -> bool:
        return self.kind == "name" and self.reference is not None and self.reference.field is None


def type_of(shape: Shape) -> Type:
    if isinstance(shape, str):
        return _SHAPE_TYPES.get(shape, "text")
    return "list" if isinstance(shape, list) else "object"


def choices_in(shape: Shape) -> tuple[str, ...]:
    return tuple(shape[1:-1].split('"|"')) if isinstance(shape, str) and shape.startswith('"') else ()


def argument_type(tool: Tool, argument: str) -> Type:
    kinds = kinds_of(tool.schema["properties"].get(argument, {}), tool) - {"null"}
    return _SCHEMA_TYPES.get(kinds.pop(), "any") if len(kinds) == 1 else "any"


def columns_of(table: "Table", look_up: LookUp) -> dict[str, Column]:
    """Gives a table's columns by name. Of two whose names differ only in case, the first is kept."""
    found: dict[str, Column] = {}
    for column in _Builder(table, look_up).columns():
        if column.name and "\0" not in column.name:
            found.setdefault(column.name.lower(), column)
    return {column.name: column for column in found.values()}


class _Builder:
    def __init__(self, table: "Table", look_up: LookUp) -> None:
        self._table = table
        self._resource = table.resource
        self._fields = table.fields
        self._look_up = look_up
        self._beside = {without_id(name): name for name in table.fields}
        """This holds the fields such as `author_id`, by the name that they stand beside."""

    def columns(self) -> Iterator[Column]:
        scope = list(self._scope())
        names = [column.name for column in scope]
        ancestors = {one.name.lower(): one for one in self._ancestors(names)}
        own = [column for name in self._fields for column in self._of_field(name, names)]
        by_name = {one.name.lower(): one for one in reversed(own)}
        for column in scope:
            # In /repos/{owner}/{repo}, the placeholder `repo` is the parent's name too.
            if ancestor := ancestors.pop(column.name.lower(), None):
                column = replace(column, kind="name", reference=ancestor.reference)
            if same := by_name.get(column.name.lower()):
                is_search = same.name in self._table.names and column.slot not in self._resource.parent_slots
                column = replace(column, field=same.field, is_search=is_search)
            yield column
        for path in self._table.key:
            if path[1:] or path[0] not in self._fields:
                is_plain = path[0] == "metadata" and path[-1] not in self._fields
                name = path[-1] if is_plain else "_".join(path)
                yield Column(name, type_of(at(self._fields, path) or ANY), field=path)
        for column in (one for one in own if one.field == (one.name,)):
            if column.kind == "name" and (ancestor := ancestors.get(column.name.lower())):
                column = replace(column, reference=ancestor.reference, key=ancestor.key)
            yield column
        yield from ancestors.values()
        yield from (one for one in own if one.field != (one.name,))

    def _scope(self) -> Iterator[Column]:
        """Yields the scope's columns, each named by its placeholder unless that could pass for a field."""
        resource, reader = self._resource, self._resource.reader
        owners = sorted((slots[-1], ancestor.noun) for ancestor, slots in self._lineage())
        fields, taken = set(map(folded, self._fields)), set[str]()
        for slot, argument in enumerate(resource.scope):
            noun = next((noun for end, noun in owners if end >= slot), "parent")
            is_in_path = slot < resource.home.count(SLOT)
            is_own = is_in_path and folded(argument) in fields and not conventions.is_id(argument)
            is_bare_id = conventions.is_id(argument) and not without_id(argument)
            name = argument
            if (is_own or is_bare_id) and kind_of(argument) != kind_of(noun):
                name = f"{noun}_{snake(argument)}"
            while name.lower() in taken:
                name += "_"
            taken.add(name.lower())
            if reader is None or resource.nested_in:
                yield Column(name, "any", slot=slot)
                continue
            choices = keyword_of(reader.schema["properties"].get(argument, {}), reader, "enum") or ()
            yield Column(name, argument_type(reader, argument), slot=slot, choices=tuple(map(str, choices)))

    def _lineage(self) -> Iterator[tuple[Resource, tuple[int, ...]]]:
        """Gives the parent, and each ancestor whose address the scope has too, with the slots of that."""
        slots = self._resource.parent_slots
        for ancestor in self._resource.lineage[1:]:
            if not slots:
                return
            yield ancestor, slots
            known = min(ancestor.shared_scope, len(slots) - 1)
            if not all(slot < known for slot in ancestor.parent_slots):
                return
            slots = tuple(slots[slot] for slot in ancestor.parent_slots)

    def _ancestors(self, scope: list[str]) -> Iterator[Column]:
        for ancestor, slots in self._lineage():
            own = tuple(scope[slot] for slot in slots)
            name = own[-1] if kind_of(own[-1]) == kind_of(ancestor.noun) else ancestor.noun
            yield Column(
                name, "text", "name", key=own[-1], reference=Reference(ancestor, own), is_derived=True
            )

    def _of_field(self, name: str, scope: list[str]) -> Iterator[Column]:
        shape = self._fields[name]
        item = shape[0] if isinstance(shape, list) else shape
        is_list, is_detail = isinstance(shape, list), name in self._table.details
        kind: Kind = "list" if is_list else "value"
        column = Column(name, type_of(shape), kind, (name,), is_detail=is_detail, choices=choices_in(item))
        if conventions.is_by_language(shape):
            yield replace(column, type="text", kind="name")
            return
        noun = without_id(name)
        key = name if noun else self._beside.get(snake(name), f"{name}_id")
        reference = self._reference(name, item, (*scope, key))
        if reference is None and not isinstance(item, dict):
            yield column
            return
        named = replace(column, reference=reference)
        if not is_list:
            named = replace(named, type="text", kind="name", key=key)
        if isinstance(item, dict):
            id_field = conventions.id_field(item, singular(snake(name)))
            is_record = conventions.is_record(item, name) or (id_field and reference)
            yield replace(named, key=named.key if id_field else None) if is_record else column
            if id_field and not is_list:
                yield replace(column, name=key, type=type_of(item[id_field]), kind="key", reference=reference)
        elif reference and self._is_name(reference):
            yield replace(column, reference=reference)
        elif noun:
            yield replace(column, reference=reference)
            yield replace(named, name=noun, is_derived=True)
        else:
            yield named
            if not is_list:
                yield replace(column, name=key, kind="key", reference=reference)

    def _is_name(self, reference: Reference) -> bool:
        """Says whether a foreign key is the other record's name already."""
        target = self._look_up(reference.resource.full_name, self._resource, True)
        return target is not None and target.names[:1] == (reference.field,)

    def _reference(self, name: str, shape: Shape, columns: tuple[str, ...]) -> Reference | None:
        given = self._resource.overrides.references.get(name)
        is_count = conventions.is_plural(snake(name)) and not isinstance(self._fields[name], list | dict)
        if given is False or (not given and ((name,) in self._table.key or choices_in(shape) or is_count)):
            return None
        if (target := self._look_up(given or name, self._resource, bool(given))) is None:
            return None
        field = conventions.id_field(target.fields, target.resource.noun)
        if not isinstance(shape, dict) and not (field := self._held_field(name, shape, target)) and not given:
            return None
        home = target.resource.home
        is_beside = bool(home) and self._resource.home[: len(home)] == home
        shared = columns[:-1][: len(target.resource.scope)] if is_beside else ()
        field = field or (target.key[-1][-1] if target.key else "id")
        return Reference(target.resource, (*shared, columns[-1]), field)

    def _held_field(self, name: str, shape: Shape, target: "Table") -> str | None:
        """Gives the target's field that a foreign key holds: its id, or else its key, if the types agree."""
        kind, is_id = type_of(shape), conventions.is_id(name)
        if kind not in ("integer", "text") and not (kind == "any" and is_id):
            return None
        if (
            kind == "text"
            and not is_id
            and not (target.resource.listing and (target.resource.get or target.resource.create))
        ):
            return None  # A word such as `type` says too little.
        own_key = [path[0] for path in target.key[-1:] if not path[1:]]
        for field in filter(None, (conventions.id_field(target.fields, target.resource.noun), *own_key)):
            is_word_for_id = name in self._table.facts.words and not is_id and conventions.is_id(field)
            if not is_word_for_id and (
                kind == "any" or type_of(target.fields.get(field, ANY)) in (kind, "any")
            ):
                return field
        return None
