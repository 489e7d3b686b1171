"""Tasks can be saved, and run on a schedule."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.create_table(
        "saved_tasks",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("owner", sa.String(192), nullable=False),
        sa.Column("name", sa.String(64), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("is_shared", sa.Boolean, nullable=False, index=True),
        sa.Column("wording", sa.String(32), index=True),
        sa.Column("next_due", sa.Double, index=True),
        sa.Column("data", sa.Text, nullable=False),
        sa.UniqueConstraint("owner", "name", name="uq_saved_tasks_name"),
    )
    op.create_table(
        "saved_runs",
        sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("task", sa.String(32), sa.ForeignKey("saved_tasks.id", ondelete="CASCADE"), nullable=False),
        sa.Column("caller", sa.String(192), nullable=False),
    )
    op.create_table(
        "ticks",
        sa.Column(
            "task", sa.String(32), sa.ForeignKey("saved_tasks.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("due", sa.Double, primary_key=True),
        sa.Column("until", sa.Double),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("outcome", sa.String(32), nullable=False),
        sa.Column("note", sa.Text, nullable=False),
        sa.Column("is_open", sa.Boolean, nullable=False, index=True),
        sa.Column("claimed", sa.Double, nullable=False),
        sa.Column("run", sa.String(64), index=True),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("deliver_at", sa.Double, index=True),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("delivery", sa.Text, nullable=False),
    )
    op.create_index("ix_saved_runs_task", "saved_runs", ["task", "caller"])
