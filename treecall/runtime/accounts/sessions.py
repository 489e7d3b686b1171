"""Keeps the console's sessions. The provider's token stays on the server, so signing out ends its use."""

import hashlib
import secrets
import time

import sqlalchemy as sa

from treecall.runtime.accounts.vault import Vault
from treecall.runtime.log.database import sessions
from treecall.runtime.log.store import Store

PREFIX = "session_"


class Sessions:
    def __init__(self, vault: Vault, store: Store) -> None:
        self._vault = vault
        self._store = store

    async def begin(self, owner: str, token: str, expires: float) -> str:
        """Returns the key that a browser sends in place of the provider's token."""
        key = PREFIX + secrets.token_urlsafe(32)
        sealed = self._vault.seal(f"session {_digest(key)}", token)

        def add(db: sa.Connection) -> None:
            db.execute(sessions.delete().where(sessions.c.expires < time.time()))
            db.execute(
                sessions.insert(), {"id": _digest(key), "owner": owner, "sealed": sealed, "expires": expires}
            )

        await self._store.transact(add)
        return key

    async def token_of(self, key: str) -> str | None:
        """Gives the provider's token, unless the session has ended."""
        query = sa.select(sessions.c.sealed).where(sessions.c.id == _digest(key))
        if (sealed := await self._store.transact(lambda db: db.scalar(query))) is None:
            return None
        token: str | None = self._vault.open(f"session {_digest(key)}", sealed)
        return token

    async def end_all(self, owner: str) -> int:
        """Ends a person's sessions in every browser, and returns how many there were."""
        statement = sessions.delete().where(sessions.c.owner == owner)
        return await self._store.transact(lambda db: db.execute(statement).rowcount)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
