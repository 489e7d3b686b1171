"""People can have facts remembered."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "facts",
        sa.Column("owner", sa.String(192), primary_key=True),
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("source", sa.String(64)),
        sa.Column("created", sa.Double, nullable=False),
    )
