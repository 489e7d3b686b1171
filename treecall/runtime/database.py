"""The store's tables, and how its database is opened and brought up to date."""

import sqlite3
import threading
from pathlib import Path

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from filelock import FileLock

from treecall.errors import StoreError

# Alembic keeps the migration under way in a global.
_ALEMBIC = threading.Lock()

metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("id", sa.String(64), nullable=False, unique=True),
    sa.Column("status", sa.String(32), nullable=False, index=True),
    sa.Column("created", sa.Double, nullable=False),
    sa.Column("process", sa.String(64), nullable=False),
    sa.Column("rating", sa.String(8), index=True),
)

# The primary key is what gives a log one owner: of two writers, the second to reach a number fails.
events = sa.Table(
    "events",
    metadata,
    sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("elapsed", sa.Double, nullable=False),
    sa.Column("data", sa.Text, nullable=False),
)

# The whole of each reply that a model saw only a part of.
replies = sa.Table(
    "replies",
    metadata,
    sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("handle", sa.String(32), primary_key=True),
    sa.Column("status", sa.Integer),
    sa.Column("content_type", sa.Text, nullable=False),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sa.Column("hidden", sa.JSON, nullable=False),
)


def open_database(path: Path) -> sa.Engine:
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": 30})
    sa.event.listen(engine, "connect", _prepare_sqlite)
    config = Config()
    config.set_main_option("script_location", "treecall.runtime:migrations")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with _ALEMBIC, FileLock(f"{path}.lock"), engine.begin() as connection:
            # sqlite3 starts no transaction for DDL, and half a migration must not be kept.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")
    except CommandError as error:
        raise StoreError(
            f"{path} was written by a newer treecall; upgrade, or use another data_dir"
        ) from error
    except (OSError, sa.exc.DBAPIError) as error:
        cause = getattr(error, "orig", None) or getattr(error, "strerror", error)
        raise StoreError(f"cannot open the store {path}: {cause}; check data_dir") from error
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # FULL, because a write's intent has to outlive a power cut, not just the process.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
