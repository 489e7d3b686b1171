"""Shows a resource as a table, whose columns, key and names come from its document and from its replies."""

from functools import cached_property
from itertools import islice, product

from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column, LookUp, argument_type, choices_in, columns_of, type_of
from treecall.tools.resources.conventions import Path, without_id
from treecall.tools.resources.inputs import Input, inputs_of
from treecall.tools.resources.learned import Facts
from treecall.tools.resources.records import Fields, at, fields_of
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.words import folded, singular, snake
from treecall.tools.schema.shapes import ANY
from treecall.tools.tool import Tool

ITSELF = "#name"
"""Another table names a record of this one by this column, which no statement sees."""

_MOST_KEYS = 4


class Table:
    def __init__(self, resource: Resource, facts: Facts, look_up: LookUp) -> None:
        self.resource = resource
        self.facts = facts
        self.name = resource.name
        self._look_up = look_up
        # Some documents describe an envelope, or something else, where the record should be.
        is_wrong = conventions.id_field(facts.record) and not conventions.id_field(resource.record)
        is_wrong = is_wrong and 2 * len(resource.record.keys() & facts.record) <= len(resource.record)
        listed = _merged({} if is_wrong else resource.record, facts.record)
        details = _merged(resource.details, facts.details)
        self.fields: Fields = _merged(listed, {**details, **facts.record})
        # A document may promise a field in the list that only a record alone turns out to have.
        withheld = facts.details.keys() - facts.record.keys() if facts.record else set()
        self.details = (details.keys() - listed.keys() | withheld) if resource.listing and listed else set()
        """Only a record that is fetched alone has these fields."""

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Gives the fields by which people know a record, the best first."""
        if self.resource.overrides.names:
            return self.resource.overrides.names
        found = conventions.name_fields(self.fields, self.resource.noun)
        texts = (one for one in found if type_of(self.fields[one]) in ("text", "any"))
        by_language = (one for one in found if conventions.is_by_language(self.fields[one]))
        usable = {*texts, *by_language}
        return tuple(sorted((one for one in found if one in usable), key=self.details.__contains__))

    @cached_property
    def keys(self) -> list[tuple[Path, ...]]:
        """Gives the fields that may fill a record's path, likeliest first, or just a proved or given key."""
        resource = self.resource
        if given := tuple(tuple(one.split(".")) for one in resource.overrides.key) or self.facts.key:
            return [given]
        if not resource.key_arguments:
            found = conventions.key_without_path(self.fields, resource.noun, resource.scope)
            return [((found,),)] if found else []
        listed = {name: shape for name, shape in self.fields.items() if name not in self.details}
        documented = {name: shape for name, shape in listed.items() if name in resource.record}
        for fields in (documented, listed, self.fields):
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
        """Gives the columns whose values fill a record's path."""
        resource = self.resource
        if resource.is_single:
            return self.scope_columns
        return (*self.scope_columns[: resource.shared_scope], *self.key_columns)

    @cached_property
    def columns(self) -> dict[str, Column]:
        """Gives the columns by their names, which differ in more than case."""
        return columns_of(self, self._look_up)

    def column(self, name: str) -> Column | None:
        """Finds a column without regard to case, and then without regard to underscores."""
        if name == ITSELF:
            return Column(ITSELF, "text", "name", ())
        return self.columns.get(name) or self._loosely.get(name.lower()) or self._loosely.get(folded(name))

    def is_nested(self, column: Column) -> bool:
        """Says whether a column's field holds records, as against their keys."""
        shape = at(self.fields, column.field) if column.field else None
        return isinstance(shape[0] if isinstance(shape, list) else shape, dict)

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

    def column_for(self, field: Input) -> Column | None:
        """Finds the column that a field of a write sets."""
        own = self.column(field.name) or (
            self.column(without_id(field.name)) if without_id(field.name) else None
        )
        if own is None and folded(field.name) == folded(self.resource.noun):
            return self.column("name")
        return own

    def inputs(self, tool: Tool) -> list[Input]:
        """Gives the fields that a write takes beside its address."""
        return list(inputs_of(tool, self.resource.noun).known.values())

    def inner_fields(self, column: Column) -> list[str]:
        """Gives the fields of the object, or of the list's objects, that a column holds."""
        shape = at(self.fields, column.field) if column.field and column.kind != "key" else None
        shape = shape[0] if isinstance(shape, list) else shape
        return list(fields_of(shape)) if isinstance(shape, dict) else []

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
            (argument_type(one, argument) for one in tools if one and argument in path_arguments(one)), "any"
        )

    def _echo(self, argument: str) -> Path:
        """Guesses the key's field from its placeholder's name, when no field is known."""
        front, _, last = snake(argument).rpartition("_")
        return (last if conventions.kind_of(front) == conventions.kind_of(self.resource.noun) else argument,)


def _merged(said: Fields, seen: Fields) -> Fields:
    """Merges a document's fields with a reply's. The reply wins, but only the document knows the choices."""
    merged = dict(said)
    for name, shape in seen.items():
        known = said.get(name, ANY)
        if isinstance(known, dict) and isinstance(shape, dict):
            merged[name] = _merged(known, shape)
        elif shape not in (ANY, [ANY]) and not (shape == "str" and choices_in(known)):
            merged[name] = known if shape == "dict" and isinstance(known, dict) else shape
        else:
            merged[name] = shape if known == ANY else known
    return merged
