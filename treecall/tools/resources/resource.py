"""Defines a resource: a collection of records, with operations to list, get, create, change and delete."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from treecall.config.resources import ResourceConfig
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.paths import Route, parse
from treecall.tools.schema.shapes import Shape
from treecall.tools.tool import Tool

Role = Literal["list", "get", "create", "update", "delete", "action"]

NO_OVERRIDES = ResourceConfig()


@dataclass(eq=False, kw_only=True)
class Resource:
    """A resource holds what the document and the config say. A `Table` adds what replies have shown."""

    name: str = ""
    """This is the table's name, which no other table of its source has."""
    source: str
    noun: str
    """This is what one record is called, such as `dag_run`."""
    listing: Tool | None = None
    """There is no listing where records can only be fetched by their key, or are nested in the parent's."""
    get: Tool | None = None
    create: Tool | None = None
    update: Tool | None = None
    delete: Tool | None = None
    actions: dict[str, Tool] = field(default_factory=dict)
    variants: list[tuple[Role, Tool]] = field(default_factory=list)
    """These further operations have the same roles, like a search beside the list or a PUT beside a PATCH."""

    scope: tuple[str, ...] = ()
    """These arguments choose which records are listed: the path's placeholders, then the required ones."""
    home: Route = ()
    """This is the route of the resource's list, up to the last placeholder."""
    parent: "Resource | None" = field(default=None, repr=False)
    parent_slots: tuple[int, ...] = ()
    """These places in the scope have the parent's address. A parent in a query has only its last part."""
    children: "dict[str, Resource]" = field(default_factory=dict, repr=False)
    """These are the collections right under a record's path, by their segment."""
    shared_scope: int = 0
    """This many of the scope's values begin a record's address. /teams/{id} has none of /orgs/{org}/teams."""
    key_arguments: tuple[str, ...] = ()
    """These placeholders follow the shared scope in a record's address."""
    owns_records: bool = True
    """This is false for a list of records that belong to another collection, such as starred repositories."""
    is_single: bool = False
    """The resource's path gives one record, such as the current user."""
    nested_in: str | None = None
    """This field of the parent holds the records, if they have no path of their own."""
    rows: Path | None = None
    """This is where the list's reply has the records, if the document says."""
    record: dict[str, Shape] = field(default_factory=dict, repr=False)
    """The document gives a listed record these fields."""
    details: dict[str, Shape] = field(default_factory=dict, repr=False)
    """The document gives these fields to a record that is fetched alone."""
    overrides: ResourceConfig = field(default=NO_OVERRIDES, repr=False)
    reasons: list[str] = field(default_factory=list, repr=False)
    """These sentences say why the resource was read this way."""

    @property
    def full_name(self) -> str:
        return f"{self.source}.{self.name}"

    @property
    def operations(self) -> list[tuple[Role, Tool]]:
        main: list[tuple[Role, Tool | None]] = [
            ("list", self.listing),
            ("get", self.get),
            ("create", self.create),
            ("update", self.update),
            ("delete", self.delete),
            *(("action", tool) for tool in self.actions.values()),
        ]
        return [*((role, tool) for role, tool in main if tool), *self.variants]

    @property
    def lineage(self) -> "list[Resource]":
        """Lists the resource itself, its parent, and so on up."""
        return [self, *(self.parent.lineage if self.parent else ())]

    @cached_property
    def reader(self) -> Tool | None:
        """Gives the operation that the records come from, which for nested ones is the parent's."""
        return self.listing or self.get or (self.parent.reader if self.nested_in and self.parent else None)

    @cached_property
    def identity(self) -> str:
        """Gives a digest that changes with the server, with what the document says, and with overrides."""
        tools = [(one.endpoint.server, one.path) for one in (self.reader, self.get) if one]
        said = self.source, self.nested_in, tools, self.record, self.details, self.overrides
        return hashlib.sha256(ascii(said).encode()).hexdigest()[:32]


class Use(NamedTuple):
    """A use says what an operation does, and to which resource."""

    resource: Resource
    role: Role

    def records_named_by(self, tool: Tool) -> dict[str, Resource]:
        """Gives the operation's arguments that hold a record's key, each with that record's resource."""
        resource, arguments = self.resource, path_arguments(tool)
        found = {}
        if self.role in ("list", "create") or resource.is_single:
            arguments = (*arguments, *resource.scope[len(arguments) :])
        else:
            last = resource.shared_scope + len(resource.key_arguments) - 1
            if resource.key_arguments and last < len(arguments):
                found[arguments[last]] = resource
            arguments = arguments[: resource.shared_scope]
        while resource.parent and resource.parent_slots and resource.parent_slots[-1] < len(arguments):
            found[arguments[resource.parent_slots[-1]]] = resource.parent
            is_in_query = resource.parent_slots[0] > 0
            resource = resource.parent
            arguments = () if is_in_query else arguments[: resource.shared_scope]
        return {name: one for name, one in found.items() if name in tool.schema.get("properties", ())}


def path_arguments(tool: Tool) -> tuple[str, ...]:
    """Gives the arguments that fill a tool's placeholders, in their order. A fixed one is left out."""
    by_name = {one.name: one.argument for one in tool.endpoint.parameters if one.location == "path"}
    known = tool.schema.get("properties", {})
    arguments = (by_name.get(name, name) for name in parse(tool.path).placeholders)
    return tuple(one for one in arguments if one in known)
