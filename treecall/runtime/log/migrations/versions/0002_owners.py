"""Each run belongs to an API key's name. Those from before belong to nobody."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("owner", sa.String(64), nullable=False, server_default=""))
    op.create_index("ix_runs_owner", "runs", ["owner", "position"])
    op.create_index("ix_runs_created", "runs", ["created"])
