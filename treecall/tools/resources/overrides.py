"""Applies what a source's `resources` setting says to the resources that were inferred."""

import difflib
from collections.abc import Sequence

from treecall.config import SourceConfig
from treecall.config.resources import ResourceConfig
from treecall.errors import ConfigError
from treecall.tools.resources import records
from treecall.tools.resources.inference import set_listing
from treecall.tools.resources.paths import SLOT, parse, without_key
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.words import singular
from treecall.tools.sources.settings import is_named
from treecall.tools.tool import Tool


class Overrides:
    """Applies the overrides.

    A setting that names no table or tool, or takes a write for a read, is a `ConfigError`.
    """

    def __init__(self, source: SourceConfig, tools: Sequence[Tool], inferred: list[Resource]) -> None:
        self.resources = inferred
        self._source = source
        self._tools = tools
        chosen = {name: self._chosen(name, settings) for name, settings in source.resources.items()}
        for name, resource in chosen.items():
            for other in (one for one in self.resources if one.name == name and one is not resource):
                other.name = f"{name}_inferred"
            resource.name = name
        for resource in chosen.values():
            self._apply(resource)
        self.resources = [one for one in self.resources if not one.overrides.hidden]
        for resource in self.resources:
            if resource.parent and resource.parent.overrides.hidden:
                resource.parent, resource.parent_slots = None, ()

    def _chosen(self, name: str, settings: ResourceConfig) -> Resource:
        if settings.listing is None:
            resource = self._table(name, name)
        else:
            tool = self._tool(name, "list", settings.listing, is_write=False)
            has_it = (one for one in self.resources if ("list", tool) in one.operations)
            named = (one for one in self.resources if one.name == name)
            if (found := next(has_it, None) or next(named, None)) is None:
                self.resources.append(found := Resource(name=name, source=tool.source, noun=singular(name)))
            resource = found
            if resource.listing is not tool:
                resource.is_single = False
                set_listing(resource, tool)
        resource.overrides = settings
        given = ", ".join(f"`{key}`" for key in settings.model_dump(by_alias=True, exclude_unset=True))
        resource.reasons.append(f"The configuration sets {given or 'nothing'}.")
        return resource

    def _apply(self, resource: Resource) -> None:
        settings, name = resource.overrides, resource.name
        for role in ("get", "create", "update", "delete"):
            if (entry := getattr(settings, role)) is not None:
                tool = self._tool(name, role, entry, is_write=role != "get") if entry else None
                setattr(resource, role, tool)
                if tool and role != "create":
                    _take_address(resource, tool)
        if settings.get and resource.get:
            resource.details = records.fields_of(records.unwrapped(resource.get.returns, resource.noun))
        for action, entry in settings.actions.items():
            resource.actions.pop(action, None)
            if entry:
                resource.actions[action] = self._tool(name, f"actions.{action}", entry, is_write=True)
        if settings.rows is not None:
            resource.rows, resource.is_single = tuple(filter(None, settings.rows.split("."))), False
            shape = records.at(resource.listing.returns, resource.rows) if resource.listing else None
            resource.record = records.fields_of(shape[0]) if isinstance(shape, list) else {}
        if settings.single is not None:
            resource.is_single = settings.single
        if settings.key and resource.key_arguments and len(settings.key) != len(resource.key_arguments):
            parts = ", ".join(resource.key_arguments)
            raise self._error(name, f"`key` needs one field for each placeholder of a record's path: {parts}")
        for table in settings.references.values():
            if table and "." not in table:
                self._table(name, table)
        known = resource.listing.schema.get("properties", {}) if resource.listing else {}
        for argument in (*settings.filters.values(), *settings.arguments, settings.parent_argument):
            if argument and argument not in known:
                raise self._error(name, f"its list has no argument `{argument}`{_nearest(argument, known)}")
        resource.scope = tuple(one for one in resource.scope if settings.arguments.get(one) is None)
        self._set_parent(resource)

    def _set_parent(self, resource: Resource) -> None:
        settings = resource.overrides
        if settings.parent is False:
            resource.parent, resource.parent_slots = None, ()
        elif settings.parent:
            parent = self._table(resource.name, settings.parent)
            if settings.parent_argument and settings.parent_argument not in resource.scope:
                resource.scope += (settings.parent_argument,)
            if not resource.scope:
                raise self._error(resource.name, "give `parent_argument`, since its list needs no argument")
            end = resource.scope.index(settings.parent_argument or resource.scope[-1]) + 1
            parts = 1 if settings.parent_argument else parent.shared_scope + len(parent.key_arguments) or 1
            resource.parent_slots = tuple(range(max(end - parts, 0), end))
            if resource in parent.lineage:
                raise self._error(resource.name, "it would be its own ancestor; change `parent`")
            resource.parent = parent

    def _table(self, place: str, name: str) -> Resource:
        known = {one.name: one for one in self.resources}
        if name not in known:
            fix = _nearest(name, known) or "; `treecall resources` lists them, and `list` adds one"
            raise self._error(place, f"there is no table `{name}`{fix}")
        return known[name]

    def _tool(self, name: str, role: str, entry: str, *, is_write: bool) -> Tool:
        found = [tool for tool in self._tools if is_named(tool, entry)]
        if len(found) != 1:
            raise self._error(name, f"{role}: `{entry}` has to match one tool, and matches {len(found)}")
        if found[0].is_write and not is_write:
            raise self._error(
                name, f"{role}: `{entry}` is a write; if it changes nothing, add it to `read_only`"
            )
        if is_write and not found[0].is_write:
            raise self._error(name, f"{role}: `{entry}` is a read, and this needs a write")
        return found[0]

    def _error(self, name: str, problem: str) -> ConfigError:
        return ConfigError(f"source `{self._source.name}`: resources.{name}: {problem}")


def _take_address(resource: Resource, tool: Tool) -> None:
    """Takes a record's address from an operation that the configuration names, if no other has shown it."""
    if not resource.key_arguments and not resource.is_single:
        route, arguments = parse(tool.path).route, path_arguments(tool)
        parts = len(resource.overrides.key) or route.count(SLOT) - without_key(route).count(SLOT) or 1
        resource.key_arguments = arguments[-parts:]
        resource.shared_scope = min(len(arguments) - len(resource.key_arguments), len(resource.scope))


def _nearest(name: str, known: Sequence[str] | dict[str, Resource]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""
