"""Defines the store's tables, opens its database and brings that up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from filelock import FileLock
from sqlalchemy.dialects import postgresql, sqlite

from treecall.errors import StoreError

# Alembic keeps the migration under way in a global.
_ALEMBIC = threading.Lock()
_MIGRATING = 0x7472_6565
"""Replicas that start together take turns under this advisory lock."""
_SEARCHED = 1000
SEARCHED_IN_ANSWER = 20_000
MAX_TITLE = 200
_BUSY_SECONDS = 30
_NO_HANGING = {
    "connect_timeout": 10,
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}

metadata = sa.MetaData()

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("position", sa.Integer, primary_key=True),
    sa.Column("id", sa.String(64), nullable=False, unique=True),
    sa.Column("status", sa.String(32), nullable=False, index=True),
    sa.Column("created", sa.Double, nullable=False, index=True),
    sa.Column("process", sa.String(64), nullable=False),
    sa.Column("rating", sa.String(8), index=True),
    sa.Column(
        "owner", sa.String(128).with_variant(sa.String(64), "sqlite"), nullable=False, server_default=""
    ),
    sa.Column("conversation", sa.String(64), index=True),
    # This is the start of the task, as `searchable` gives it.
    sa.Column("input", sa.Text),
    # These are the caller's own credentials, which are kept encrypted until the run ends.
    sa.Column("passed", sa.Text),
    # These two columns come from the run's `Access`.
    sa.Column("account", sa.String(128), nullable=False, server_default=""),
    sa.Column("holder", sa.String(32), nullable=False, server_default=""),
    # These let conversations be listed and searched without reading a log. See `conversation_list`.
    sa.Column("title", sa.Text),
    sa.Column("name", sa.Text),
    sa.Column("searched_name", sa.Text),  # SQLite itself folds the case of ASCII letters only.
    sa.Column("person", sa.Text),
    sa.Column("via", sa.Text),
    sa.Column("answer", sa.Text),
    sa.Index("ix_runs_owner", "owner", "position"),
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

# This table holds the whole of each reply that a model saw only a part of.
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

# This table holds people's tokens for the sources that they have signed in to, encrypted.
accounts = sa.Table(
    "accounts",
    metadata,
    sa.Column("owner", sa.String(128), primary_key=True),
    sa.Column("source", sa.String(128), primary_key=True),
    sa.Column("sealed", sa.Text, nullable=False),
    sa.Column("refreshing_until", sa.Double, nullable=False),
)

# A console session is found by the digest of its key, and holds the provider's token, encrypted.
sessions = sa.Table(
    "sessions",
    metadata,
    sa.Column("id", sa.String(64), primary_key=True),
    sa.Column("owner", sa.String(128), nullable=False, index=True),
    sa.Column("sealed", sa.Text, nullable=False),
    sa.Column("expires", sa.Double, nullable=False),
)

# Of the runs of one conversation that wait with the same write, the first to enter it here sends it.
# A claim outlives its run, as long as any other of the conversation is left.
claims = sa.Table(
    "claims",
    metadata,
    sa.Column("conversation", sa.String(64), primary_key=True),
    sa.Column("request", sa.String(64), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True, autoincrement=False),
    sa.Column("run", sa.String(64), nullable=False),
)

# A file goes with the last run that uses it, unless it was uploaded by itself.
files = sa.Table(
    "files",
    metadata,
    sa.Column("owner", sa.String(128), primary_key=True),
    sa.Column("id", sa.String(32), primary_key=True, index=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("media_type", sa.Text, nullable=False),
    sa.Column("bytes", sa.Integer, nullable=False),
    sa.Column("is_text", sa.Boolean, nullable=False),
    sa.Column("uploaded", sa.Double),
    sa.Column("touched", sa.Double, nullable=False),
    sa.Column("data", sa.LargeBinary, nullable=False),
)
file_uses = sa.Table(
    "file_uses",
    metadata,
    sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("file", sa.String(32), primary_key=True, index=True),
    sa.Column("owner", sa.String(128), nullable=False),
)

# This table holds the messages of conversations, which their runs share. See `histories`.
segments = sa.Table(
    "segments",
    metadata,
    sa.Column("id", sa.String(32), primary_key=True),
    sa.Column("parent", sa.String(32), sa.ForeignKey("segments.id"), index=True),
    # The data is the items of a JSON array, without its brackets.
    sa.Column("data", sa.Text, nullable=False),
)
segment_uses = sa.Table(
    "segment_uses",
    metadata,
    sa.Column("run", sa.String(64), sa.ForeignKey("runs.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("list", sa.String(16), primary_key=True),
    sa.Column("segment", sa.String(32), sa.ForeignKey("segments.id"), nullable=False, index=True),
)


def searchable(text: str, most: int = _SEARCHED) -> str:
    return _in_one_line(text[:most].casefold())


def title_of(text: str) -> str:
    return _in_one_line(text[:_SEARCHED])[:MAX_TITLE]


def _in_one_line(text: str) -> str:
    """Puts text on one line, without the NULs and lone surrogates that PostgreSQL cannot store."""
    return " ".join(text.replace("\0", " ").split()).encode(errors="replace").decode()


def insert_into(db: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """Gives an insert that can say what happens on a conflict."""
    return sqlite.insert(table) if db.dialect.name == "sqlite" else postgresql.insert(table)


def open_database(path: Path) -> sa.Engine:
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)), connect_args={"timeout": _BUSY_SECONDS}
    )
    sa.event.listen(engine, "connect", _prepare_sqlite)
    with _explained(str(path), "data_dir"):
        _make_private(path)
        with FileLock(f"{path}.lock"), engine.begin() as connection:
            # sqlite3 starts no transaction for DDL, and half a migration must not be kept.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            _upgrade(connection, str(path), "data_dir")
    return engine


def open_postgresql(url: str) -> sa.Engine:
    import psycopg

    from treecall.runtime.log.job_tables import upgrade_job_tables

    try:
        settings = connection_settings(url)
    except psycopg.Error:  # Its message quotes the URL, password and all.
        raise StoreError("store.url cannot be read; percent-encode the password's punctuation") from None
    engine = sa.create_engine("postgresql+psycopg://", connect_args=settings, hide_parameters=True)
    name = f"{settings.get('dbname', '')} on {settings.get('host', 'this machine')}"
    with _explained(name, "store.url"), engine.begin() as connection:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATING, 0)))
        _upgrade(connection, name, "store.url")
        upgrade_job_tables(connection)
    return engine


def empty_write_ahead_log(db: sa.Connection) -> None:
    """Empties SQLite's log, but waits only briefly for readers: a backup must not hold up every run."""
    db.exec_driver_sql("PRAGMA busy_timeout=1000")
    try:
        db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").all()
    finally:
        db.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_SECONDS * 1000}")


def connection_settings(url: str) -> dict[str, Any]:
    from psycopg.conninfo import conninfo_to_dict

    return _NO_HANGING | conninfo_to_dict(url)


def cause_of(error: Exception) -> str:
    cause = getattr(error, "orig", None) or getattr(error, "strerror", None) or error
    return str(cause).strip().partition("\n")[0]


@contextmanager
def _explained(store: str, setting: str) -> Iterator[None]:
    try:
        yield
    except (OSError, sa.exc.DBAPIError) as error:
        raise StoreError(f"cannot open the store {store}: {cause_of(error)}; check {setting}") from error


def _upgrade(connection: sa.Connection, store: str, setting: str) -> None:
    if _is_current(connection):  # Alembic is slow to import, and loads every migration.
        return
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "treecall.runtime.log:migrations")
    try:
        with _ALEMBIC:
            command.upgrade(config, "head")
    except CommandError as error:
        raise StoreError(
            f"{store} was written by a newer treecall; upgrade, or use another {setting}"
        ) from error


def _is_current(connection: sa.Connection) -> bool:
    """Says whether the store has had the last migration. Each file's name begins with its revision."""
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    last = max(Path(__file__).parent.glob("migrations/versions/[0-9]*.py")).name.partition("_")[0]
    return bool(connection.scalar(sa.text("SELECT version_num FROM alembic_version")) == last)


def _make_private(path: Path) -> None:
    """Keeps the machine's other users out. SQLite gives its side files the mode of the database."""
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(FileNotFoundError, PermissionError):  # Only its owner can change a file's mode.
            if (mode := file.stat().st_mode) & 0o077:
                file.chmod(mode & 0o700)


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # Syncing is FULL, because a write's intent has to outlive a power cut, not just the process.
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
