"""Stores the audit log. An entry is added, is given its outcome, and is deleted only when it expires."""

from collections.abc import Sequence
from typing import Annotated

import sqlalchemy as sa
from pydantic import BeforeValidator, Field

from treecall.config import Section
from treecall.runtime.access import Access
from treecall.runtime.log.audit_entries import Audited, AuditEntry, Via
from treecall.runtime.log.database import insert_into, metadata, searchable
from treecall.runtime.log.effects import Outcome
from treecall.runtime.log.moments import unix_time
from treecall.runtime.log.visibility import starter_columns, visible_to

MAX_FILTER = 1024
_DELETED_AT_ONCE = 1000
_NAMES = ("person", "key", "decided_by", "run", "source", "tool", "via", "effect")

# The table has no foreign key, because an entry outlives its run.
audit = sa.Table(
    "audit",
    metadata,
    sa.Column("position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("id", sa.String(32), nullable=False, unique=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("owner", sa.String(128), nullable=False),
    sa.Column("account", sa.String(128), nullable=False),
    sa.Column("holder", sa.String(32), nullable=False),
    # These are for filters, and hold what `searchable` gives.
    *(sa.Column(name, sa.Text, nullable=False) for name in _NAMES),
    sa.Column("data", sa.Text, nullable=False),
    sa.Index("ix_audit_at", "at", "position"),
    sa.Index("ix_audit_owner", "owner", "at", "position"),
    sa.Index("ix_audit_run", "run"),
)

Name = Annotated[str | None, Field(max_length=MAX_FILTER)]
Moment = Annotated[float | None, BeforeValidator(unix_time, json_schema_input_type=str)]
Cursor = tuple[float, int]
"""A cursor is the time and the position of the last entry that has been read."""


class AuditFilter(Section):
    """An entry has to match all that is given. Names are compared whole, in any case."""

    person: Name = None
    key: Name = None
    decided_by: Name = None
    run: Name = None
    source: Name = None
    tool: Name = None
    via: Via | None = None
    effect: Outcome | None = None
    since: Moment = Field(
        None, description="A date, an ISO time or a Unix time. Without an offset, it is UTC."
    )
    until: Moment = Field(None, description="Entries from this moment on are left out.")


def row_of(audited: Audited) -> dict[str, object]:
    entry = audited.entry
    names = {name: getattr(entry, name) for name in _NAMES if name != "source"}
    names["source"] = entry.request and entry.request.source
    return {
        "id": entry.id,
        "at": entry.at,
        "data": entry.model_dump_json(),
        **starter_columns(audited.access),
        **{name: searchable(value or "") for name, value in names.items()},
    }


def note(db: sa.Connection, news: Sequence[Audited]) -> None:
    """Adds entries. One that is there already keeps its time and its owner, and gets its outcome."""
    if news:
        insert = insert_into(db, audit)
        outcome = {name: insert.excluded[name] for name in ("decided_by", "effect", "data")}
        db.execute(insert.on_conflict_do_update(index_elements=["id"], set_=outcome), list(map(row_of, news)))


def matching(wanted: AuditFilter, reader: Access, *, is_auditor: bool = False) -> sa.ColumnElement[bool]:
    """Builds the condition for the entries that match a filter and that the reader may see.

    An auditor also sees everyone's writes to the sources that it may use.
    """
    conditions = []
    if not is_auditor:
        conditions.append(visible_to(audit, reader))
    elif reader.sources is not None:
        conditions.append(
            visible_to(audit, reader) | audit.c.source.in_(list(map(searchable, reader.sources)))
        )
    for name in _NAMES:
        if (value := getattr(wanted, name)) is not None:
            conditions.append(audit.c[name] == searchable(value))
    if wanted.since is not None:
        conditions.append(audit.c.at >= wanted.since)
    if wanted.until is not None:
        conditions.append(audit.c.at < wanted.until)
    return sa.and_(sa.true(), *conditions)


def count(db: sa.Connection, where: sa.ColumnElement[bool]) -> int:
    return db.execute(sa.select(sa.func.count()).select_from(audit).where(where)).scalar_one()


def page(
    db: sa.Connection, where: sa.ColumnElement[bool], limit: int, offset: int = 0, after: Cursor | None = None
) -> tuple[list[AuditEntry], Cursor | None]:
    """Gives entries, newest first, and the cursor for those that follow."""
    query = sa.select(audit.c.at, audit.c.position, audit.c.data).where(where)
    if after:
        query = query.where(sa.tuple_(audit.c.at, audit.c.position) < after)
    query = query.order_by(audit.c.at.desc(), audit.c.position.desc()).limit(limit).offset(offset)
    entries, cursor = [], None
    for row in db.execute(query):
        entries.append(AuditEntry.model_validate_json(row.data))
        entries[-1].at, cursor = row.at, (row.at, row.position)
    return entries, cursor


def expire_some(db: sa.Connection, before: float) -> int:
    some = sa.select(audit.c.position).where(audit.c.at < before).limit(_DELETED_AT_ONCE)
    return db.execute(audit.delete().where(audit.c.position.in_(some))).rowcount
