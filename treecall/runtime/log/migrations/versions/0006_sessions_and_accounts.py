"""The console gets sessions, and a run names the accounts and the credentials that it uses."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"

_AT_ONCE = 500


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("owner", sa.String(128), nullable=False, index=True),
        sa.Column("sealed", sa.Text, nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    op.add_column("runs", sa.Column("account", sa.String(128), nullable=False, server_default=""))
    op.add_column("runs", sa.Column("holder", sa.String(32), nullable=False, server_default=""))
    op.create_index("ix_files_id", "files", ["id"])
    op.execute("UPDATE runs SET account = owner")
    db, after = op.get_bind(), ""
    starts = sa.text("SELECT run, data FROM events WHERE seq = 1 AND run > :after ORDER BY run LIMIT :most")
    update = sa.text("UPDATE runs SET holder = :holder WHERE id = :run")
    while rows := db.execute(starts, {"after": after, "most": _AT_ONCE}).all():
        if held := [{"run": row.run, "holder": holder} for row in rows if (holder := _holder_of(row.data))]:
            db.execute(update, held)
        after = rows[-1].run
    op.execute("UPDATE runs SET account = owner || '#' || holder WHERE holder <> ''")


def _holder_of(start: str) -> str:
    try:
        return str(json.loads(start)["task"]["access"]["holder"])
    except (ValueError, LookupError, TypeError):  # One damaged run must not keep the store shut.
        return ""
