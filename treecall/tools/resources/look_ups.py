"""Finds the list in which to look up a value for a placeholder of an operation's path."""

from collections.abc import Collection
from typing import NamedTuple

from treecall.tools.resources.identities import identity_of_rows
from treecall.tools.resources.resource import Resource, path_arguments
from treecall.tools.resources.tables import Tables
from treecall.tools.tool import Tool


class LookUp(NamedTuple):
    listing: Tool
    field: str
    """The field of its records that is likeliest to have the value. It is empty if none is known to."""

    @property
    def advice(self) -> str:
        what = f"the {self.field} of each record" if self.field else "each record"
        return f"print {what} whose text has the key word of the task"


def look_ups(tables: Tables, tool: Tool, among: Collection[Tool]) -> dict[str, LookUp]:
    """Gives a look-up for each argument that one of these tools lists, from the end of the path backwards."""
    arguments, found = path_arguments(tool), {}
    for slot, resource in sorted(_owners(tables, tool).items(), reverse=True):
        lists = (one for role, one in resource.operations if role == "list" and one is not tool)
        if listing := next((one for one in lists if one in among), None):
            fields, part = tables.of(resource).fields, slot - resource.shared_scope
            key = identity_of_rows(tables, listing).key_among(fields)
            is_known = len(key) == len(resource.key_arguments)
            found[arguments[slot]] = LookUp(listing, ".".join(key[part]) if is_known else "")
    return found


def _owners(tables: Tables, tool: Tool) -> dict[int, Resource]:
    """Gives, by a placeholder's place in the path, the resource whose key it is a part of."""
    if (use := tables.resources.use_of(tool)) is None:
        return {}
    owners: dict[int, Resource] = {}
    end = len(path_arguments(tool))
    for resource in use.resource.lineage:
        is_addressed = resource is not use.resource or use.role not in ("list", "create")
        if is_addressed and resource.key_arguments:
            start = resource.shared_scope
            owners |= dict.fromkeys(range(start, min(start + len(resource.key_arguments), end)), resource)
            end = min(start, end)
        if not resource.parent_slots or max(resource.parent_slots) >= end:
            break
    return owners
