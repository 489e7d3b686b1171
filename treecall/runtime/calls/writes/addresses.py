"""Works out which records a call is about, from its path and arguments and the resources of its source."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from treecall.tools import Request, Tool
from treecall.tools.resources import conventions
from treecall.tools.resources.columns import Column
from treecall.tools.resources.index import Resources
from treecall.tools.resources.paths import SLOT, Route, parse, values_in
from treecall.tools.resources.resource import Resource, Use, path_arguments
from treecall.tools.resources.tables import Tables


class Home(NamedTuple):
    """A home is the path of a resource's records. Lists of the same records have the same home."""

    server: str | None
    route: Route


@dataclass(frozen=True, slots=True)
class Address:
    """An address identifies a record. Two calls have equal addresses only if they mean the same record."""

    home: Home
    values: tuple[str, ...]
    """These fill the path: the keys of the parents, and then the record's own."""
    resource: Resource = field(compare=False)
    selectors: tuple[tuple[str, str], ...] = ()
    """These are the arguments outside the path that choose the record too, such as a tenant in the query."""


@dataclass(frozen=True, slots=True)
class Located:
    """A located call comes with the addresses of the records that it names."""

    tool: Tool
    arguments: Mapping[str, Any]
    path: dict[str, str]
    """These are the values in the call's path, by their arguments."""
    use: Use | None
    own: Address | None
    """This is the record that the call reads, changes, deletes or acts on."""
    above: tuple[Address, ...]
    """These are the other records in the call's path, the outermost first."""

    @property
    def is_update(self) -> bool:
        """Says whether the call updates a record.

        A PUT that may create its record counts, though its role is create.
        """
        return self.use is not None and ("update", self.tool) in self.use.resource.operations

    def edited_list(self, tables: Tables) -> tuple[Address, Column, str] | None:
        """Gives the record and list that the call edits by the list's own operation, and how."""
        for address in filter(None, (*self.above[-1:], self.own)):
            table = tables.of(address.resource)
            for column in table.columns.values():
                for role, tool in table.list_editors(column).items():
                    if tool is self.tool and column.field:
                        return address, column, role
        return None


class Addresses:
    """Finds the addresses of the records that calls to one source name."""

    def __init__(self, resources: Resources, source: str) -> None:
        self._resources = resources
        self.homes = {one: home for one in resources.of_source(source) if (home := _home_of(one))}
        owners_first = sorted(self.homes, key=lambda one: not one.owns_records)
        self._by_home = {self.homes[one]: one for one in reversed(owners_first)}

    def locate(self, tool: Tool, request: Request, arguments: Mapping[str, Any]) -> Located:
        path = _path_of(tool, request, arguments)
        route, values = parse(tool.path).route, tuple(path.values())
        use, own = self._resources.use_of(tool), None
        if use and use.resource in self.homes and _names_a_record(use, tool):
            own = self.address(use.resource, values[: _length(use.resource)], arguments)
        above = []
        for end in range(1, len(route) + 1):
            resource = self._by_home.get(Home(tool.endpoint.server, route[:end]))
            if resource and not resource.is_single:
                above.append(self.address(resource, values[: _length(resource)], arguments))
        return Located(tool, arguments, path, use, own, tuple(one for one in above if one != own))

    def address(self, resource: Resource, values: Sequence[str], arguments: Mapping[str, Any]) -> Address:
        given = (name for name in _selectors(resource) if arguments.get(name) is not None)
        selectors = tuple((name, str(arguments[name])) for name in given)
        return Address(self.homes[resource], tuple(values), resource, selectors)


def getter_of(resource: Resource) -> Tool | None:
    """Gives the operation that reads one record."""
    return resource.listing if resource.is_single else resource.get


def without_selectors(address: Address) -> Address:
    return replace(address, selectors=())


def _names_a_record(use: Use, tool: Tool) -> bool:
    if use.resource.is_single or use.role not in ("list", "create"):
        return True
    return ("update", tool) in use.resource.operations


def _example(resource: Resource) -> Tool | None:
    return getter_of(resource) or resource.update or resource.delete


def _length(resource: Resource) -> int:
    """Says how many of a path's arguments make up a record's address."""
    if tool := _example(resource):
        return len(path_arguments(tool))
    return resource.shared_scope + len(resource.key_arguments)


def _home_of(resource: Resource) -> Home | None:
    tool = _example(resource) or next(iter(resource.actions.values()), None)
    if tool is None or not (resource.is_single or resource.key_arguments):
        return None
    template = parse(tool.path)
    if resource.is_single:
        return Home(tool.endpoint.server, template.route)
    ends = [end for end, segment in enumerate(template.route, 1) if segment == SLOT]
    fixed = len(template.placeholders) - len(path_arguments(tool))
    ends = ends[: _length(resource) + fixed]
    return Home(tool.endpoint.server, template.route[: ends[-1]]) if ends else None


def _selectors(resource: Resource) -> list[str]:
    """Gives the arguments outside the path that both the read of a record and its writes take."""
    if (getter := getter_of(resource)) is None:
        return []
    writes = [one for one in (resource.update, resource.delete) if one]
    shared = {one.argument for tool in writes for one in tool.endpoint.parameters}
    names = [one.argument for one in getter.endpoint.parameters if one.location != "path"]
    if resource.is_single:  # Its path has no key, so a write may have that in its body.
        shared |= {name for name in names if name in resource.scope or conventions.is_id(name)}
    return [name for name in names if name in shared]


def _path_of(tool: Tool, request: Request, arguments: Mapping[str, Any]) -> dict[str, str]:
    """Gives the values in a call's path, by their arguments.

    The URL has them as they were sent, but cannot be read back where one of them has a slash.
    """
    names = path_arguments(tool)
    given = {name: str(arguments.get(name)) for name in names}
    if any("/" in value for value in given.values()):
        return given
    sent = values_in(tool.path, request.url) or {}
    placeholders = {one.argument: one.name for one in tool.endpoint.parameters}
    return {name: sent.get(placeholders.get(name, name), given[name]) for name in names}
