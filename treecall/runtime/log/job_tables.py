"""Creates and upgrades the job queue's tables, which replicas keep in PostgreSQL beside the runs."""

from pathlib import Path

import sqlalchemy as sa
from procrastinate.schema import SchemaManager

# Procrastinate ships its migrations as SQL files, and leaves it to us to know which have been applied.
_applied = sa.Table("job_migrations", sa.MetaData(), sa.Column("name", sa.Text, primary_key=True))


def upgrade_job_tables(db: sa.Connection) -> None:
    _applied.create(db, checkfirst=True)
    done = set(db.scalars(sa.select(_applied.c.name)))
    new = [
        file
        for file in sorted(Path(SchemaManager.get_migrations_path()).glob("*.sql"))
        if file.name not in done
    ]
    for script in [file.read_text() for file in new] if done else [SchemaManager.get_schema()]:
        db.exec_driver_sql(script.replace("%", "%%"))
    if new:
        db.execute(_applied.insert(), [{"name": file.name} for file in new])
