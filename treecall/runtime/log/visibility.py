"""Decides which rows of the store a caller may list. Runs, audit entries and usage follow one rule."""

import sqlalchemy as sa

from treecall.runtime.access import Access


def starter_columns(access: Access) -> dict[str, str]:
    """Gives the values by which a row is later found to be this caller's."""
    return {"owner": access.owner or "", "account": access.account, "holder": access.holder}


def owned_by(table: sa.Table, owner: str, *, with_people: bool) -> sa.ColumnElement[bool]:
    own = table.c.owner == owner
    if with_people:
        return own | (sa.func.substr(table.c.owner, 1, len(owner) + 1) == f"{owner}/")
    return own


def open_to(table: sa.Table, caller: Access) -> sa.ColumnElement[bool]:
    """Leaves out what was done with credentials that the caller does not pass."""
    is_open: sa.ColumnElement[bool] = table.c.holder.in_(["", caller.holder, *caller.former_holders])
    if caller.guest_key:  # A guest reviews the runs that other keys have started.
        is_open |= table.c.account != f"{caller.guest_key}#" + table.c.holder
    return is_open


def visible_to(table: sa.Table, caller: Access) -> sa.ColumnElement[bool]:
    if caller.owner is None:
        return open_to(table, caller)
    return open_to(table, caller) & owned_by(table, caller.owner, with_people=caller.person is None)
