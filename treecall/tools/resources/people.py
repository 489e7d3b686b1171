"""Finds where an API keeps its users, and which of its operations are about the account that calls it."""

from treecall.tools.resources import conventions
from treecall.tools.resources.paths import SLOT, nouns, parse
from treecall.tools.resources.resource import Resource
from treecall.tools.resources.table import Table
from treecall.tools.resources.tables import Tables
from treecall.tools.resources.words import folded, singular
from treecall.tools.tool import Tool

_ONESELF = frozenset({"me", "my", "myself", "whoami", "currentuser", "userinfo"})
_ONESELF_AMONG_USERS = frozenset({"current", "self"})
_USERS = ("user", "person", "people", "member", "employee", "agent")
"""These are the nouns of an API's own users, the likeliest first."""


def is_about_the_caller(tool: Tool) -> bool:
    """Says whether an operation, such as `GET /me/starred`, is about the account that calls it."""
    return _after_oneself(tool) is not None


def current_user_operation(tables: Tables, source: str) -> Tool | None:
    """Gives the read that says whose credentials it was sent with, such as `GET /users/me`."""
    found = []
    for resource in tables.resources.of_source(source):
        for role, tool in resource.operations:
            is_list = role == "list" and resource.rows is not None
            is_plain_read = not (tool.is_write or is_list or tool.schema.get("required"))
            if is_plain_read and _after_oneself(tool) == () and tables.allows(tool):
                found.append(tool)
    return min(found, key=lambda one: len(one.path), default=None)


def users_of(tables: Tables, source: str) -> Resource | None:
    """Gives the table of all of a source's users."""
    found = [
        one
        for one in tables.resources.of_source(source)
        if one.noun in _USERS and not (one.parent or one.is_single) and tables.can_read(one)
    ]
    return min(
        found, key=lambda one: (_USERS.index(one.noun), not one.owns_records, len(one.name)), default=None
    )


def has_people(table: Table) -> bool:
    """Says whether a table's records are users, or have one in some column, as an issue has its assignee."""
    targets = (one.reference.resource.noun for one in table.columns.values() if one.reference)
    return any(map(names_people, [table.resource.noun, *targets, *table.columns]))


def names_people(name: str) -> bool:
    """Says whether a noun or a column, such as `assignee_id`, stands for users."""
    noun = singular(conventions.without_id(name) or name)
    return noun in _USERS or conventions.is_person(noun)


def is_an_address(field: str) -> bool:
    return folded(field) in ("email", "emailaddress", "mail", "primaryemail", "userprincipalname")


def _after_oneself(tool: Tool) -> tuple[str, ...] | None:
    """Gives what a path has after the segment that stands for the caller, or None if it has no such one."""
    route = parse(tool.path).route
    route = tuple(one for one in route if one == SLOT or nouns((one,)) or folded(one) in _ONESELF)
    for at, segment in enumerate(map(folded, route)):
        if segment in _ONESELF or (
            at and segment in _ONESELF_AMONG_USERS and singular(route[at - 1]) in _USERS
        ):
            return route[at + 1 :]
    if route[:1] == ("user",) and SLOT not in route[1:2] and not tool.schema.get("required"):
        return route[1:]
    return None
