"""Gives a run its caller's credentials, and keeps the tokens of those who have signed in to a source."""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from treecall.config import Config, SourceConfig
from treecall.errors import ConfigError
from treecall.runtime.access import Access, passed_among
from treecall.runtime.accounts.provider import SECONDS, GrantEnded, Provider, Token
from treecall.runtime.accounts.vault import Vault
from treecall.runtime.log.database import accounts, runs
from treecall.runtime.log.store import Store
from treecall.tools import Catalog
from treecall.tools.auth.oauth import resource_of
from treecall.tools.auth.personal import NoToken, SignInNeeded

logger = logging.getLogger(__name__)

LINK_SECONDS = 3600
_NAME_CHARS = 200
_EARLY_SECONDS = 30
_NEW_SECONDS = 900
_POLL_SECONDS = 0.1


class Accounts:
    def __init__(self, config: Config, store: Store) -> None:
        self.vault = Vault(config)
        self.sign_in_url = f"{config.server.public_url}/sign-in"
        self._store = store

    def with_passed(self, access: Access, catalog: Catalog, headers: Iterable[tuple[str, str]]) -> Access:
        """With the credentials among a request's headers."""
        sources = (source for name, source in catalog.personal.items() if access.reaches(name))
        if not (passed := passed_among(headers, (name for one in sources for name in one.passed_headers))):
            return access
        return replace(
            access, passed=passed, holder=self.vault.digest(passed) if access.person is None else ""
        )

    def sealed_for(self, run: str, access: Access) -> str | None:
        return self.vault.seal(run, access.passed) if access.passed else None

    async def access_of(self, run: str, access: Access, catalog: Catalog) -> Access:
        """With the credentials that the run was started with."""
        if not catalog.personal or (sealed := await self._store.passed(run)) is None:
            return access
        if (passed := self.vault.open(run, sealed)) is None:
            raise ConfigError(
                "the caller's credentials cannot be decrypted; give all replicas one store.secret"
            )
        return replace(access, passed=tuple(map(tuple, passed)))

    def acting(self, catalog: Catalog, access: Access) -> AbstractAsyncContextManager[Catalog]:
        return catalog.acting_for(dict(access.passed), partial(self._token_for, access.owner or ""))

    def link(self, access: Access, source: str) -> str:
        ticket = {
            "owner": access.owner or "",
            "name": (access.person or access.owner or "")[:_NAME_CHARS],
            "source": source,
        }
        return f"{self.sign_in_url}/{self.vault.seal('link', ticket)}"

    def provider(self, source: SourceConfig) -> Provider:
        assert source.auth.sign_in is not None
        settings = source.auth.sign_in
        if settings.resource is None and source.mcp and source.mcp.url:
            settings = settings.model_copy(update={"resource": resource_of(source.mcp.url)})
        return Provider(settings, f"{self.sign_in_url}/callback")

    async def is_connected(self, owner: str, source: SourceConfig) -> bool:
        return (await self._read(owner, source))[1] is not None

    async def connect(self, owner: str, source: SourceConfig, token: Token) -> None:
        row = {"owner": owner, "source": source.name, **self._columns(owner, source, token)}

        def put(db: sa.Connection) -> None:
            db.execute(accounts.delete().where(_of(owner, source)))
            db.execute(accounts.insert(), row)

        await self._store.transact(put)

    async def disconnect(self, owner: str, source: SourceConfig) -> None:
        _, token = await self._read(owner, source)
        await self._store.transact(lambda db: db.execute(accounts.delete().where(_of(owner, source))))
        try:
            if token:
                await self.provider(source).revoke(token)
        except NoToken as error:
            logger.warning("A token for %s was erased, but not revoked: %s", source.name, error)

    async def runs_to_wake(self) -> list[str]:
        """Those that wait for a sign-in, and whose owner has an account."""
        has_one = runs.c.owner.in_(sa.select(accounts.c.owner))
        query = sa.select(runs.c.id).where(runs.c.status == "waiting_sign_in", has_one)
        return await self._store.transact(lambda db: list(db.scalars(query)))

    async def _token_for(self, owner: str, source: SourceConfig, rejected: str | None) -> str:
        is_renewed = False
        while True:
            sealed, token = await self._read(owner, source)
            if token is None:
                raise SignInNeeded(source.name)
            # Signing in again at once would not help: it is the operation that the person may not use.
            is_new = "refresh_token" not in token and time.time() < token["since"] + _NEW_SECONDS
            if is_renewed or ((is_new or token["access_token"] != rejected) and not _is_due(token)):
                return str(token["access_token"])
            # Shielded: many providers take a refresh token only once, so the new one must not get lost.
            is_renewed = await asyncio.shield(self._renew(owner, source, sealed, token))

    async def _renew(self, owner: str, source: SourceConfig, sealed: str, token: Token) -> bool:
        """False if another run, on any replica, is at it."""
        row, now = _of(owner, source) & (accounts.c.sealed == sealed), time.time()

        async def change(statement: sa.Update | sa.Delete) -> bool:
            return await self._store.transact(lambda db: db.execute(statement.where(row)).rowcount > 0)

        lease = accounts.update().where(accounts.c.refreshing_until < now)
        if not await change(lease.values(refreshing_until=now + 2 * SECONDS)):
            await asyncio.sleep(_POLL_SECONDS)
            return False
        try:
            if "refresh_token" not in token:
                raise GrantEnded
            new = {"refresh_token": token["refresh_token"]} | await self.provider(source).refreshed(token)
        except GrantEnded:
            return await change(accounts.delete())
        except NoToken:
            await change(accounts.update().values(refreshing_until=0))
            raise
        return await change(accounts.update().values(self._columns(owner, source, new)))

    async def _read(self, owner: str, source: SourceConfig) -> tuple[str, Token | None]:
        query = sa.select(accounts.c.sealed).where(_of(owner, source))
        sealed = await self._store.transact(lambda db: db.scalar(query)) or ""
        return sealed, self.vault.open(_purpose(owner, source), sealed) if sealed else None

    def _columns(self, owner: str, source: SourceConfig, token: Token) -> dict[str, object]:
        kept = {name: value for name, value in token.items() if name != "id_token"} | {"since": time.time()}
        return {"sealed": self.vault.seal(_purpose(owner, source), kept), "refreshing_until": 0}


def _of(owner: str, source: SourceConfig) -> sa.ColumnElement[bool]:
    return (accounts.c.owner == owner) & (accounts.c.source == source.name)


def _purpose(owner: str, source: SourceConfig) -> str:
    """A token is good for nobody else, and for no other provider that later takes the source's name."""
    settings = source.auth.sign_in
    return ascii((owner, source.name, settings and (settings.token_url, settings.client_id)))


def _is_due(token: Token) -> bool:
    early = min(_EARLY_SECONDS, float(token.get("expires_in", 2 * _EARLY_SECONDS)) / 2)
    return "expires_at" in token and float(token["expires_at"]) - early < time.time()
