"""A resource as a table: its columns, key and names, from its document and from what replies have shown."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, product
from typing import Literal

from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import Path, without_id
from treecall.tools.resources.inputs import Input, inputs_of, keyword_of, kinds_of
from treecall.tools.resources.learned import Facts
from treecall.tools.resources.paths import SLOT
from treecall.tools.resources.records import Fields, at
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.words import folded, singular, snake
from treecall.tools.schema.shapes import ANY, Shape
from treecall.tools.tool import Tool

Type = Literal["text", "integer", "number", "boolean", "list", "object", "any"]
Kind = Literal["value", "key", "name", "list"]
"""A key is that of the record in a field. A name equals any of a record's names, and a list what it holds."""

ITSELF = "#name"
"""The column by which another table names a record of this one. No statement sees it."""

_TYPES: dict[str, Type] = {
    "str": "text",
    "string": "text",
    "int": "integer",
    "integer": "integer",
    "float": "number",
    "number": "number",
    "bool": "boolean",
    "boolean": "boolean",
    "dict": "object",
    "object": "object",
    "array": "list",
    ANY: "any",
}
_MOST_KEYS = 4


@dataclass(frozen=True, slots=True)
class Reference:
    resource: Resource
    columns: tuple[str, ...]
    """Our columns that hold the other record's address. A reference by a field has its key last."""
    field: str | None = None
    """The other record's field that the last of them holds, if that need not be its key."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: Type
    kind: Kind = "value"
    field: Path | None = None
    """Where a record has it."""
    slot: int | None = None
    """Its place in the scope, if it is a part of that."""
    key: str | None = None
    """For a name, the column beside it that has the key."""
    reference: Reference | None = None
    is_derived: bool = False
    """No record has it, and reading it may take requests. `*` leaves it out."""
    is_detail: bool = False
    """Only a record that is fetched alone has it."""
    choices: tuple[str, ...] = ()


class Table:
    def __init__(self, resource: Resource, facts: Facts, look_up: "LookUp") -> None:
        self.resource = resource
        self.facts = facts
        self.name = resource.name
        self._look_up = look_up
        listed = _merged(resource.record, facts.record)
        details = _merged(resource.details, facts.details)
        self.fields: Fields = _merged(listed, {**details, **facts.record})
        self._details = details.keys() - listed.keys() if resource.listing and listed else set()

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The fields by which people know a record, the best first."""
        if self.resource.overrides.names:
            return self.resource.overrides.names
        found = conventions.name_fields(self.fields, self.resource.noun)
        texts = (one for one in found if type_of(self.fields[one]) in ("text", "any"))
        by_language = (one for one in found if conventions.is_by_language(self.fields[one]))
        usable = {*texts, *by_language}
        return tuple(sorted((one for one in found if one in usable), key=self._details.__contains__))

    @cached_property
    def keys(self) -> list[tuple[Path, ...]]:
        """The fields that may fill a record's path, the likeliest first. A proved or given key is alone."""
        resource = self.resource
        if given := tuple(tuple(one.split(".")) for one in resource.overrides.key) or self.facts.key:
            return [given]
        if not resource.key_arguments:
            found = conventions.key_without_path(self.fields, resource.noun, resource.scope)
            return [((found,),)] if found else []
        listed = {name: shape for name, shape in self.fields.items() if name not in self._details}
        for fields in (listed, self.fields):
            parts = [
                conventions.key_candidates(argument, self._key_type(argument), resource.noun, fields)
                for argument in resource.key_arguments
            ]
            if all(parts):
                break
        if not all(parts):
            return [] if listed and resource.listing else [tuple(map(self._echo, resource.key_arguments))]
        return list(islice((one for one in product(*parts) if len(set(one)) == len(one)), _MOST_KEYS))

    @property
    def key(self) -> tuple[Path, ...]:
        return self.keys[0] if self.keys else ()

    @property
    def is_key_proved(self) -> bool:
        return bool(self.resource.overrides.key or self.facts.key)

    @cached_property
    def key_columns(self) -> tuple[str, ...]:
        by_field = {one.field: one.name for one in reversed(self.columns.values()) if one.kind == "value"}
        return tuple(by_field[path] for path in self.key if path in by_field)

    @cached_property
    def scope_columns(self) -> tuple[str, ...]:
        by_slot = {one.slot: one.name for one in self.columns.values() if one.slot is not None}
        return tuple(by_slot[slot] for slot in range(len(self.resource.scope)))

    @property
    def address_columns(self) -> tuple[str, ...]:
        """The columns whose values fill a record's path."""
        resource = self.resource
        if resource.is_single:
            return self.scope_columns
        return (*self.scope_columns[: resource.shared_scope], *self.key_columns)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By their names, which differ in more than case."""
        found: dict[str, Column] = {}
        taken: set[str] = set()
        for column in self._columns():
            if column.name.lower() not in taken and column.name and "#" not in column.name:
                taken.add(column.name.lower())
                found[column.name] = column
        return found

    def column(self, name: str) -> Column | None:
        """Finds a column without regard to case, and then without regard to underscores."""
        if name == ITSELF:
            return Column(ITSELF, "text", "name", ())
        return self.columns.get(name) or self._loosely.get(name.lower()) or self._loosely.get(folded(name))

    def input_for(self, name: str, tool: Tool) -> Input | None:
        """Finds the field of a write that sets a column, which may be `author_id` for `author`."""
        inputs, column = inputs_of(tool, self.resource.noun), self.column(name)
        name = column.name if column else name
        others = [f"{name}_id", f"{singular(snake(name))}_ids", without_id(name)]
        if column and column.kind == "value" and column.reference is None:
            others = [self.resource.noun] if column.name == "name" else []
        listed = (inputs.known.get(folded(one)) for one in (name, *filter(None, others)))
        field = column.field[0] if column and column.field else name
        return next(filter(None, listed), None) or inputs.named(field)

    def is_writable(self, column: Column) -> bool:
        if column.slot is not None or column.field is None:
            return False
        tools = filter(None, (self.resource.update, self.resource.create))
        return any(self.input_for(column.name, tool) for tool in tools) or bool(self.list_editors(column))

    def list_editors(self, column: Column) -> dict[str, Tool]:
        """Gives the operations under a record's path that `add` to, `remove` from or `replace` a list."""
        if column.kind != "list":
            return {}
        resource, name = self.resource, snake(column.name)
        editors: dict[str, Tool | None] = {"remove": resource.actions.get(f"delete_{name}")}
        for tool in filter(None, (resource.actions.get(name), resource.actions.get(f"put_{name}"))):
            editors["replace" if tool.method == "PUT" else "add"] = tool
        if editors["remove"] and not editors["remove"].endpoint.body:  # It would empty the list.
            editors["remove"] = None
        if child := resource.children.get(name):
            is_by_member = child.delete is not None and not child.update and len(child.key_arguments) == 1
            is_link = is_by_member or editors["remove"] or editors.get("replace")
            editors["add"] = editors.get("add") or (child.create if is_link else None)
            editors["remove"] = editors["remove"] or (child.delete if is_by_member else None)
        return {role: tool for role, tool in editors.items() if tool}

    @cached_property
    def _loosely(self) -> dict[str, Column]:
        columns = self.columns.values()
        return {folded(one.name): one for one in reversed(columns)} | {
            one.name.lower(): one for one in columns
        }

    def _key_type(self, argument: str) -> str:
        resource = self.resource
        tools = (resource.get, resource.update, resource.delete)
        return next(
            (_argument_type(one, argument) for one in tools if one and argument in path_arguments(one)), "any"
        )

    def _echo(self, argument: str) -> Path:
        """With no field to go by, the key is what its placeholder is called."""
        front, _, last = snake(argument).rpartition("_")
        return (last if conventions.kind_of(front) == conventions.kind_of(self.resource.noun) else argument,)

    def _columns(self) -> Iterator[Column]:
        scope = list(self._scope())
        names = [column.name for column in scope]
        ancestors = {one.name.lower(): one for one in self._ancestors(names)}
        own = [column for name in self.fields for column in self._of_field(name, names)]
        by_name = {one.name.lower(): one for one in reversed(own)}
        for column in scope:
            if ancestor := ancestors.pop(
                column.name.lower(), None
            ):  # As `repo` is, in /repos/{owner}/{repo}.
                column = replace(column, kind="name", reference=ancestor.reference)
            same = by_name.get(column.name.lower())
            yield replace(column, field=same.field) if same else column
        for path in self.key:
            if len(path) > 1 or path[0] not in self.fields:
                name = path[-1] if path[0] == "metadata" and path[-1] not in self.fields else "_".join(path)
                yield Column(name, type_of(at(self.fields, path) or ANY), field=path)
        for column in (one for one in own if one.field == (one.name,)):
            ancestor = ancestors.get(column.name.lower())
            yield (
                replace(column, reference=ancestor.reference, key=ancestor.key)
                if ancestor and column.kind == "name"
                else column
            )
        yield from ancestors.values()
        yield from (one for one in own if one.field != (one.name,))

    def _scope(self) -> Iterator[Column]:
        resource, reader = self.resource, self.resource.reader
        owners = {slots[-1]: parent for parent, slots in reversed(list(self._lineage()))}
        fields = {folded(name) for name in self.fields}
        for slot, argument in enumerate(resource.scope):
            owner = next((owners[end] for end in sorted(owners) if end >= slot), None)
            noun = owner.noun if owner else "parent"
            is_own_field = (
                folded(argument) in fields
                and not conventions.is_id(argument)
                and slot < resource.home.count(SLOT)
            )
            is_ambiguous = folded(argument) in ("id", "pk", "uuid", "sid") or is_own_field
            says_whose = conventions.kind_of(argument) == conventions.kind_of(noun)
            name = f"{noun}_{snake(argument)}" if is_ambiguous and not says_whose else argument
            choices = (
                keyword_of(reader.schema["properties"].get(argument, {}), reader, "enum") if reader else None
            )
            yield Column(
                name,
                _argument_type(reader, argument) if reader else "any",
                slot=slot,
                choices=tuple(map(str, choices or ())),
            )

    def _lineage(self) -> Iterator[tuple[Resource, tuple[int, ...]]]:
        """Gives the parent, and each ancestor whose address the scope has too, with the slots of that."""
        resource: Resource | None = self.resource.parent
        slots = self.resource.parent_slots
        while resource and slots:
            yield resource, slots
            is_known = resource.parent_slots and max(resource.parent_slots) < min(
                resource.shared_scope, len(slots) - 1
            )
            slots = tuple(slots[at] for at in resource.parent_slots if is_known)
            resource = resource.parent

    def _ancestors(self, scope: list[str]) -> Iterator[Column]:
        for ancestor, slots in self._lineage():
            own = tuple(scope[slot] for slot in slots)
            name = (
                own[-1]
                if conventions.kind_of(own[-1]) == conventions.kind_of(ancestor.noun)
                else ancestor.noun
            )
            yield Column(
                name, "text", "name", key=own[-1], reference=Reference(ancestor, own), is_derived=True
            )

    def _of_field(self, name: str, scope: list[str]) -> Iterator[Column]:
        shape = self.fields[name]
        item = shape[0] if isinstance(shape, list) else shape
        kind: Kind = "list" if isinstance(shape, list) else "value"
        column = Column(
            name, type_of(shape), kind, (name,), is_detail=name in self._details, choices=_choices(item)
        )
        if conventions.is_by_language(shape):
            yield replace(column, type="text", kind="name")
            return
        noun = without_id(name)
        own_key = next((one for one in self.fields if without_id(one) == snake(name)), None)
        key = (
            name if noun else own_key or (f"{singular(snake(name))}_ids" if kind == "list" else f"{name}_id")
        )
        reference = self._reference(name, item, (*scope, key))
        named = replace(column, type="text", kind="name", key=key) if kind == "value" else column
        if isinstance(item, dict):
            has_id = conventions.id_field(item, singular(snake(name))) is not None
            is_record = conventions.is_record(item, name) or (has_id and reference is not None)
            named = replace(named, reference=reference, key=named.key if has_id else None)
            yield named if is_record else column
            if has_id and kind == "value":
                key_type = type_of(item[conventions.id_field(item, singular(snake(name))) or ""])
                yield replace(column, name=key, type=key_type, kind="key", reference=reference)
        elif reference is None or self._is_name(reference):
            yield replace(column, reference=reference)
        elif noun:
            yield replace(column, reference=reference)
            yield replace(named, name=noun, reference=reference, is_derived=True)
        else:
            yield replace(named, reference=reference)
            if kind == "value":
                yield replace(column, name=key, kind="key", reference=reference)

    def _is_name(self, reference: Reference) -> bool:
        """Says whether a foreign key is the other record's name already."""
        target = self._look_up(reference.resource.full_name, self.resource, True)
        return target is not None and target.names[:1] == (reference.field,)

    def _reference(self, name: str, shape: Shape, columns: tuple[str, ...]) -> Reference | None:
        given = self.resource.overrides.references.get(name)
        is_count = conventions.is_plural(snake(name)) and not isinstance(self.fields[name], list | dict)
        if given is False or (not given and ((name,) in self.key or _choices(shape) or is_count)):
            return None
        if (target := self._look_up(given or name, self.resource, bool(given))) is None:
            return None
        resource = target.resource
        field = conventions.id_field(target.fields, resource.noun)
        if not isinstance(shape, dict):
            kind, is_words = type_of(shape), name in self.facts.words and not conventions.is_id(name)
            keys = [*([] if is_words else [field]), *(path[0] for path in target.key[-1:] if len(path) == 1)]
            usable = (one for one in keys if one and not (is_words and conventions.is_id(one)))
            types = {one: type_of(target.fields.get(one, ANY)) for one in usable}
            field = next((one for one in types if types[one] in (kind, "any") or kind == "any"), None)
            is_vague = kind == "any" and not conventions.is_id(name)
            if not given and (field is None or is_vague or kind not in ("integer", "text", "any")):
                return None
        is_beside = self.resource.home[: len(resource.home)] == resource.home
        shared = columns[:-1][: len(resource.scope)] if is_beside and resource.home else ()
        return Reference(
            resource, (*shared, columns[-1]), field or (target.key[-1][-1] if target.key else None)
        )


LookUp = Callable[[str, Resource, bool], Table | None]
"""Finds the table that a field of a resource names or, given True, the table of that very name."""


def type_of(shape: Shape) -> Type:
    if isinstance(shape, str):
        return _TYPES.get(shape, "text")
    return "list" if isinstance(shape, list) else "object"


def _merged(said: Fields, seen: Fields) -> Fields:
    """Where a reply and the document differ, the reply is right. Only the document knows the choices."""
    merged = dict(said)
    for name, shape in seen.items():
        known = said.get(name, ANY)
        if isinstance(known, dict) and isinstance(shape, dict):
            merged[name] = _merged(known, shape)
        elif shape not in (ANY, [ANY]) and not (shape == "str" and _choices(known)):
            merged[name] = known if shape == "dict" and isinstance(known, dict) else shape
        else:
            merged[name] = shape if known == ANY else known
    return merged


def _choices(shape: Shape) -> tuple[str, ...]:
    return tuple(shape[1:-1].split('"|"')) if isinstance(shape, str) and shape.startswith('"') else ()


def _argument_type(tool: Tool, argument: str) -> Type:
    kinds = kinds_of(tool.schema["properties"].get(argument, {}), tool) - {"null"}
    return _TYPES.get(kinds.pop(), "any") if len(kinds) == 1 else "any"
