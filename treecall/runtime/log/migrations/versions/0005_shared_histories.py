"""The runs of a conversation share its messages. Those from before keep their own copies."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "segments",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("parent", sa.String(32), sa.ForeignKey("segments.id"), index=True),
        sa.Column("data", sa.Text, nullable=False),
    )
    op.create_table(
        "segment_uses",
        sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("list", sa.String(16), primary_key=True),
        sa.Column("segment", sa.String(32), sa.ForeignKey("segments.id"), nullable=False, index=True),
    )
