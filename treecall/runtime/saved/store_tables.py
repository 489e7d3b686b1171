"""Defines the store's tables for saved tasks, their runs and the ticks of their schedules."""

import sqlalchemy as sa

from treecall.runtime.log.database import metadata

saved_tasks = sa.Table(
    "saved_tasks",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("owner", sa.String(192), nullable=False),
    sa.Column("name", sa.String(64), nullable=False),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("is_shared", sa.Boolean, nullable=False, index=True),
    # A digest of the question's wording, for a task that may answer new ones.
    sa.Column("wording", sa.String(32), index=True),
    sa.Column("next_due", sa.Double, index=True),
    sa.Column("data", sa.Text, nullable=False),
    sa.UniqueConstraint("owner", "name", name="uq_saved_tasks_name"),
)

saved_runs = sa.Table(
    "saved_runs",
    metadata,
    sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("task", sa.String(32), sa.ForeignKey("saved_tasks.id", ondelete="CASCADE"), nullable=False),
    sa.Column("caller", sa.String(192), nullable=False),
    sa.Index("ix_saved_runs_task", "task", "caller"),
)

# A row is written in the transaction that moves `next_due` on, so no tick can pass without one.
ticks = sa.Table(
    "ticks",
    metadata,
    sa.Column("task", sa.String(32), sa.ForeignKey("saved_tasks.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("due", sa.Double, primary_key=True),
    # A row of missed ticks stands for all of those that were due before this.
    sa.Column("until", sa.Double),
    sa.Column("version", sa.Integer, nullable=False),
    sa.Column("outcome", sa.String(32), nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("is_open", sa.Boolean, nullable=False, index=True),
    sa.Column("claimed", sa.Double, nullable=False),
    sa.Column("run", sa.String(64), index=True),
    # The last entry of the run's log that has been acted on.
    sa.Column("seq", sa.Integer, nullable=False),
    sa.Column("deliver_at", sa.Double, index=True),
    sa.Column("tries", sa.Integer, nullable=False),
    sa.Column("delivery", sa.Text, nullable=False),
)
