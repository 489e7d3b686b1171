"""Runs get a conversation, a text to search and the caller's credentials; people get accounts."""

import json

import sqlalchemy as sa
from alembic import op

from treecall.runtime.log.database import searchable

revision = "0003"
down_revision = "0002"

_AT_ONCE = 500


def upgrade() -> None:
    db = op.get_bind()
    if db.dialect.name != "sqlite":  # SQLite has no lengths.
        op.alter_column("runs", "owner", type_=sa.String(128))
    op.add_column("runs", sa.Column("conversation", sa.String(64)))
    op.add_column("runs", sa.Column("input", sa.Text))
    op.add_column("runs", sa.Column("passed", sa.Text))
    op.create_index("ix_runs_conversation", "runs", ["conversation"])
    op.create_table(
        "accounts",
        sa.Column("owner", sa.String(128), primary_key=True),
        sa.Column("source", sa.String(128), primary_key=True),
        sa.Column("sealed", sa.Text, nullable=False),
        sa.Column("refreshing_until", sa.Double, nullable=False),
    )
    op.create_table(
        "claims",
        sa.Column("conversation", sa.String(64), primary_key=True),
        sa.Column("request", sa.String(64), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("run", sa.String(64), nullable=False),
    )
    starts = sa.text("SELECT run, data FROM events WHERE seq = 1 AND run > :after ORDER BY run LIMIT :most")
    update = sa.text("UPDATE runs SET input = :input WHERE id = :run")
    after = ""
    while rows := db.execute(starts, {"after": after, "most": _AT_ONCE}).all():
        db.execute(update, [{"run": row.run, "input": _input_of(row.data)} for row in rows])
        after = rows[-1].run


def _input_of(start: str) -> str:
    try:
        messages = json.loads(start)["task"]["conversation"]
        return searchable([one["content"] for one in messages if one["role"] == "user"][-1])
    except (ValueError, LookupError):  # One damaged run must not keep the store shut.
        return ""
