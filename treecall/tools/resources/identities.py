"""Says what a record in a reply is called, and which of its fields are its key and its names."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from treecall.tools.resources import conventions
from treecall.tools.resources.conventions import Path
from treecall.tools.resources.words import singular, snake
from treecall.tools.tool import Tool

if TYPE_CHECKING:
    from treecall.tools.resources.resource import Resource
    from treecall.tools.resources.table import Table
    from treecall.tools.resources.tables import Tables


@dataclass(frozen=True, slots=True)
class Identity:
    """Names a record's key and name fields. It holds nothing else, so it can go to a worker process."""

    noun: str = ""
    keys: tuple[tuple[Path, ...], ...] = ()
    """These fields may fill such a record's path, the likeliest first."""
    names: tuple[str, ...] = ()

    def key_among(self, fields: Collection[str]) -> tuple[Path, ...]:
        """Gives the likeliest key that a record with these fields has, or else the conventional one."""
        for key in self.keys:
            if all(path[0] in fields for path in key):
                return key
        found = conventions.likely_key(fields, self.noun)
        return ((found,),) if found else ()

    def names_among(self, fields: Collection[str]) -> tuple[str, ...]:
        return tuple(one for one in self.names if one in fields) or conventions.name_fields(fields, self.noun)


UNKNOWN = Identity()

_known: "WeakKeyDictionary[Resource, tuple[object, Identity]]" = WeakKeyDictionary()
"""Each run makes its own tables, so what they say is kept here until the facts behind it change."""


def identity_of_table(table: "Table") -> Identity:
    facts, identity = _known.get(table.resource, (None, UNKNOWN))
    if facts is not table.facts:
        identity = Identity(table.resource.noun, tuple(table.keys), table.names)
        _known[table.resource] = table.facts, identity
    return identity


def identity_of_rows(tables: "Tables", tool: Tool) -> Identity:
    """Gives the identity of the records that an operation lists, fetches or changes."""
    if (table := tables.of_tool(tool)) is None:
        return UNKNOWN
    home = tables.resources.home_of(tool.source, frozenset(table.fields), table.resource)
    return identity_of_table(tables.of(home) if home else table)


def identity_of_record(tables: "Tables | None", tool: Tool, fields: frozenset[str], under: str) -> Identity:
    """Gives the identity of a record in a reply. `under` is the field that holds it, if it is nested."""
    noun = singular(snake(under))
    if tables is None:
        return Identity(noun)
    use = None if under else tables.resources.use_of(tool)
    own = use.resource if use and use.role != "action" else None
    home = tables.resources.home_of(tool.source, fields, own or noun) or own
    return identity_of_table(tables.of(home)) if home else Identity(noun)
