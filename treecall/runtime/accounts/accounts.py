"""Gives a run its caller's credentials, and keeps the tokens of those who have signed in to a source."""

import asyncio
import logging
import math
import time
from collections.abc import Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import replace
from functools import partial

import sqlalchemy as sa

from treecall.config import Config, SourceConfig
from treecall.errors import ConfigError
from treecall.runtime.access import Access, passed_among
from treecall.runtime.accounts.provider import SECONDS, GrantEnded, Provider, ProviderBusy
from treecall.runtime.accounts.sessions import Sessions
from treecall.runtime.accounts.token_replies import Token, moment_of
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
_ENDED = ""
"""This stands in place of a token that the provider no longer accepts."""


class Accounts:
    def __init__(self, config: Config, store: Store) -> None:
        self.vault = Vault(config)
        self.sign_in_url = f"{config.server.public_url}/sign-in"
        self.sessions = Sessions(self.vault, store)
        self._store = store
        self._busy_until: dict[str, float] = {}

    def with_passed(self, access: Access, catalog: Catalog, headers: Iterable[tuple[str, str]]) -> Access:
        """Gives the access with the credentials that a request's headers pass for its sources."""
        sources = [source for name, source in catalog.personal.items() if access.reaches(name)]
        passed = passed_among(headers, (name for one in sources for name in one.passed_headers))
        access = replace(access, passed=passed, has_accounts=any(one.auth.sign_in for one in sources))
        if not passed or access.person is not None:
            return access
        holder, *former = self.vault.digests(passed)
        return replace(access, holder=holder, former_holders=tuple(former))

    def sealed_for(self, run: str, access: Access) -> str | None:
        return self.vault.seal(run, access.passed) if access.passed else None

    async def access_of(self, run: str, access: Access, catalog: Catalog) -> Access:
        """Gives the access with the credentials that the run was started with."""
        if not catalog.personal or (sealed := await self._store.passed(run)) is None:
            return access
        if (passed := self.vault.open(run, sealed)) is None:
            raise ConfigError(
                "the caller's credentials cannot be decrypted; give all replicas one store.secret"
            )
        return replace(access, passed=tuple(map(tuple, passed)))

    def acting(self, catalog: Catalog, access: Access) -> AbstractAsyncContextManager[Catalog]:
        return catalog.acting_for(dict(access.passed), partial(self._token_for, access.account))

    def link(self, access: Access, source: str) -> str:
        ticket = {
            "owner": access.account,
            "name": (access.person or access.guest_key or access.owner or "")[:_NAME_CHARS],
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
        ended = sa.select(accounts.c.owner).where(_of(owner, source), accounts.c.sealed == _ENDED)
        if await self._store.transact(lambda db: db.scalar(ended)) is not None:
            token = token | {"is_replacement": True}
        row = {"owner": owner, "source": source.name, **self._columns(owner, source, token)}

        def put(db: sa.Connection) -> None:
            db.execute(accounts.delete().where(_of(owner, source)))
            db.execute(accounts.insert(), row)

        await self._store.transact(put)

    async def disconnect(self, owner: str, source: SourceConfig) -> str | None:
        """Erases and revokes a person's tokens. If the provider did not revoke them, it gives the reason."""
        _, token = await self._read(owner, source)
        await self._store.transact(lambda db: db.execute(accounts.delete().where(_of(owner, source))))
        try:
            if token:
                await self.provider(source).revoke(token)
        except NoToken as error:
            logger.warning("A token for %s was erased, but not revoked: %s", source.name, error)
            return str(error)
        return None

    async def runs_to_wake(self) -> list[str]:
        """Gives the runs that wait for a sign-in, and whose owner has an account."""
        has_one = runs.c.account.in_(sa.select(accounts.c.owner).where(accounts.c.sealed != _ENDED))
        query = sa.select(runs.c.id).where(runs.c.status == "waiting_sign_in", has_one)
        return await self._store.transact(lambda db: list(db.scalars(query)))

    async def _token_for(self, owner: str, source: SourceConfig, rejected: str | None) -> str:
        is_renewed = False
        while True:
            sealed, token = await self._read(owner, source)
            if token is None:
                raise SignInNeeded(source.name)
            is_accepted = token["access_token"] != rejected or _is_second_try(token)
            if is_renewed or (is_accepted and not _is_due(token)):
                return str(token["access_token"])
            try:
                # Many providers take a refresh token only once, so a cancellation must not lose the new one.
                is_renewed = await asyncio.shield(self._renew(owner, source, sealed, token))
            except NoToken as error:
                if is_accepted and _seconds_left(token) > 0:
                    return str(token["access_token"])
                raise NoToken(
                    f"the user's token for `{source.name}` has to be renewed, but {error}. "
                    "They are still signed in, so try again later."
                ) from None

    async def _renew(self, owner: str, source: SourceConfig, sealed: str, token: Token) -> bool:
        """Renews a token, or marks it as ended. Gives False if another run, on any replica, is at it."""
        row, now = _of(owner, source) & (accounts.c.sealed == sealed), time.time()
        if (wait := self._busy_until.get(source.name, 0) - now) > 0:
            raise NoToken(f"the sign-in provider has asked for a pause of {math.ceil(wait)} s")

        async def change(statement: sa.Update) -> bool:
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
            return await change(accounts.update().values(sealed=_ENDED))
        except NoToken as error:
            if isinstance(error, ProviderBusy):
                self._busy_until[source.name] = time.time() + error.seconds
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
    """Names what a token is sealed for: one owner, at one source, with one provider.

    So it is of no use to a provider that later takes the source's name.
    """
    settings = source.auth.sign_in
    return ascii((owner, source.name, settings and (settings.token_url, settings.client_id)))


def _is_second_try(token: Token) -> bool:
    """Says whether the person has just signed in again, so that a 401 is about the operation."""
    is_new = time.time() < token["since"] + _NEW_SECONDS
    return is_new and "is_replacement" in token and "refresh_token" not in token


def _is_due(token: Token) -> bool:
    lifetime = moment_of(token.get("expires_at")) - float(token["since"])
    return _seconds_left(token) <= min(_EARLY_SECONDS, max(lifetime, 0) / 2)


def _seconds_left(token: Token) -> float:
    return moment_of(token.get("expires_at")) - time.time()
