"""Adds the audit log, with the writes of the runs that are stored already, and the counts of usage."""

import logging

import sqlalchemy as sa
from alembic import op

from treecall.errors import StoreError
from treecall.runtime.log.audit import row_of
from treecall.runtime.log.audit_entries import RunAudit
from treecall.runtime.log.encoding import decoded
from treecall.runtime.log.events import Entry

revision = "0008"
down_revision = "0007"

logger = logging.getLogger(__name__)

_NAMES = ("person", "key", "decided_by", "run", "source", "tool", "via", "effect")
_COUNTS = ("runs", "model_calls", "prompt_tokens", "completion_tokens")
_SIGNS_OF_A_WRITE = ('"write_intended"', '"writes_planned"', '"is_write":true', '"denied"', '"refused"')

_events = sa.table("events", *map(sa.column, ("run", "seq", "at", "elapsed", "data")))


def upgrade() -> None:
    audit = op.create_table(
        "audit",
        sa.Column("position", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        sa.Column("id", sa.String(32), nullable=False, unique=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("owner", sa.String(128), nullable=False),
        sa.Column("account", sa.String(128), nullable=False),
        sa.Column("holder", sa.String(32), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in _NAMES),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.create_index("ix_audit_at", "audit", ["at", "position"])
    op.create_index("ix_audit_owner", "audit", ["owner", "at", "position"])
    op.create_index("ix_audit_run", "audit", ["run"])
    op.create_table(
        "usage",
        sa.Column("day", sa.Date, primary_key=True),
        sa.Column("key", sa.String(64), primary_key=True),
        sa.Column("owner", sa.String(128), primary_key=True, index=True),
        sa.Column("holder", sa.String(32), primary_key=True),
        sa.Column("account", sa.String(128), nullable=False),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("searched_person", sa.Text, nullable=False),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in _COUNTS),
    )
    _enter_stored_writes(op.get_bind(), audit)


def _enter_stored_writes(db: sa.Connection, audit: sa.Table) -> None:
    has_a_sign = sa.or_(*(_events.c.data.contains(sign) for sign in _SIGNS_OF_A_WRITE))
    for run in db.scalars(sa.select(_events.c.run).where(has_a_sign).distinct()).all():
        log = db.execute(sa.select(_events).where(_events.c.run == run).order_by(_events.c.seq)).all()
        try:
            news = RunAudit(run).news(Entry(row.seq, row.at, row.elapsed, decoded(row.data)) for row in log)
        except (ValueError, LookupError, StoreError):  # One damaged run must not keep the store shut.
            logger.warning("Run %s cannot be read, so its writes are not in the audit log", run)
            continue
        if news:
            db.execute(audit.insert(), list(map(row_of, news)))
