"""Tells a live process from a dead one, among those that share a store. Everything here blocks.

Each holds a lock that dies with it: on a file of its own, or in PostgreSQL.
"""

import secrets
import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import sqlalchemy as sa
from filelock import FileLock, Timeout

_GRACE_SECONDS = 5
_HOLD = sa.text("SELECT pg_try_advisory_lock(:key)")
_IS_FREE = sa.text("SELECT pg_try_advisory_xact_lock_shared(:key)")
# Without these, the server would keep the lock of a machine that lost power for two hours.
_NOTICE_SILENCE = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
)


class Presence(Protocol):
    id: str

    def renew(self) -> None:
        """Takes the lock again, if it has been lost."""

    def is_alive(self, process: str, db: sa.Connection) -> bool: ...

    def close(self) -> None: ...


class FilePresence:
    def __init__(self, folder: Path) -> None:
        self.id = secrets.token_hex(8)
        self._folder = folder
        self._lock = FileLock(folder / self.id, thread_local=False)
        self._lock.acquire()

    def renew(self) -> None:
        """Does nothing, because a file's lock lasts as long as the process."""

    def is_alive(self, process: str, db: sa.Connection) -> bool:
        try:
            with FileLock(self._folder / process, blocking=False):
                pass
        except Timeout:
            return True
        (self._folder / process).unlink(missing_ok=True)
        return False

    def close(self) -> None:
        self._lock.release()
        (self._folder / self.id).unlink(missing_ok=True)


class SessionPresence:
    def __init__(self, engine: sa.Engine) -> None:
        self.id = secrets.token_hex(7)
        self._engine = engine
        self._session: sa.Connection | None = None
        self._missed_since: dict[str, float] = {}
        self.renew()

    def renew(self) -> None:
        if self._session is not None:
            with suppress(sa.exc.SQLAlchemyError):
                self._session.exec_driver_sql("SELECT 1")
                return
        self.close()
        self._missed_since.clear()
        self._session = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
        self._session.exec_driver_sql(_NOTICE_SILENCE)
        # The old session may linger, with the lock. Then this one tries again next time.
        if not self._session.scalar(_HOLD, {"key": int(self.id, 16)}):
            self.close()

    def is_alive(self, process: str, db: sa.Connection) -> bool:
        if not db.scalar(_IS_FREE, {"key": int(process, 16)}):
            self._missed_since.pop(process, None)
            return True
        # When the server restarts, everyone needs a moment to take their lock again.
        return time.monotonic() < self._missed_since.setdefault(process, time.monotonic()) + _GRACE_SECONDS

    def close(self) -> None:
        if session := self._session:
            self._session = None
            session.invalidate()  # Back in the pool, it would keep the lock.
            session.close()
