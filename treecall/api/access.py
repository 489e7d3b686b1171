"""Admits the callers that the service knows or, where it knows none, anyone but a foreign web page."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated
from urllib.parse import urlsplit

from aiolimiter import AsyncLimiter
from fastapi import Depends, Request
from starlette.applications import Starlette
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from treecall.api.errors import error_response, refusal
from treecall.api.hosts import Hosts
from treecall.api.identities import Identities
from treecall.api.resource_metadata import challenge
from treecall.config import Config
from treecall.config.service import ApiKey, Rights
from treecall.errors import Busy, Forbidden, RequestError, TreecallError
from treecall.runtime.access import OPEN, Access
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime
from treecall.tools import Catalog

_GUARDED = ("/v1/", "/mcp")
_MOST_LIMITERS = 100_000


@dataclass(frozen=True, slots=True)
class Client:
    access: Access = OPEN
    may_approve: bool = True
    is_admin: bool = True
    name: str | None = None
    """This is the name of the client's key, or of the OIDC provider."""
    service_url: str = ""
    """The client has reached the service at this URL."""
    is_auditor: bool = False

    def cannot_approve(self, run: Run, ids: Collection[str], catalog: Catalog) -> str:
        """Says why the client may not approve these writes, or gives "" if it may.

        Anyone who sees a run may refuse its writes.
        """
        if not self.may_approve:
            return "You may not approve writes; that takes a key with `approve` and `runs_of` this one."
        named = set(ids)
        for write in (one for one in run.pending.batch if one.id in named) if run.pending else ():
            if not (self.access.write and self.access.reaches(write.request.source)):
                return "You may not write to that source."
            if catalog.own_policy(write.tool, self.access.write_rules) == "deny":
                return f"Your `write_rules` deny {write.tool}."
        return ""


async def _client(request: Request) -> Client:
    client: Client = request.scope["treecall.client"]
    return client


TheClient = Annotated[Client, Depends(_client)]


def identities_of(app: Starlette) -> Identities:
    """Gives the callers that the service knows, as of the last reload."""
    known: Identities | None = getattr(app.state, "identities", None)
    if known is None or known.config is not app.state.reloader.identities:
        known = app.state.identities = Identities(app.state.reloader.identities, known)
    return known


class Doorkeeper:
    """Admits or refuses a request before a byte of its body is read."""

    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app = app
        self._limiter = lru_cache(_MOST_LIMITERS)(_limiter)
        self._origins = allowed_origins(config)
        self._hosts = Hosts(config.server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].removeprefix(scope.get("root_path", "")).startswith(
            _GUARDED
        ):
            try:
                client = await self._admit(scope["app"], Headers(scope=scope))
                scope["treecall.client"] = replace(
                    client, service_url=str(Request(scope).base_url).rstrip("/")
                )
            except TreecallError as error:
                reply = refusal(error) if isinstance(error, RequestError) else error_response(503, str(error))
                if reply.status_code == 401 and identities_of(scope["app"]).issuer:
                    reply.headers["WWW-Authenticate"] = challenge(Request(scope))
                await reply(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _admit(self, app: Starlette, headers: Headers) -> Client:
        runtime: Runtime = app.state.runtime
        identities = identities_of(app)
        headers = await identities.without_session(headers, runtime.accounts.sessions)
        offered = headers.items()
        if identities.config.knows_its_callers:
            rights, access = await identities.of(headers)
            await self._count(rights, access)
            if isinstance(rights, ApiKey):  # That header holds our own key, whatever a source asks for.
                offered = [(name, value) for name, value in offered if name != "authorization"]
                client = Client(access, rights.approve, rights.admin, rights.name, is_auditor=rights.auditor)
            else:
                client = Client(access, rights.approve, False, rights.name)
        else:
            self._hosts.check(headers.get("host", ""))
            self._check_origin(headers)
            client = Client()
        return replace(client, access=runtime.accounts.with_passed(client.access, runtime.catalog, offered))

    async def _count(self, rights: Rights, access: Access) -> None:
        if (rate := rights.rate_limit) is None:
            return
        if not (limiter := self._limiter(rate, rights.name, access.owner)).has_capacity():
            message = f"You may make {rate:g} requests a second; slow down."
            raise Busy(message, code="rate_limit_exceeded", seconds=1 / rate)
        await limiter.acquire()

    def _check_origin(self, headers: Headers) -> None:
        """Refuses a foreign web page. A browser names the page behind any request that could write."""
        origin = headers.get("origin", "").lower()
        if not origin or origin in self._origins:
            return
        host = headers.get("host", "").lower()
        if origin.partition("://")[2] != host or not self._hosts.is_ours(host):
            message = (
                "A web page may not use this service. To let it, set api_keys, or list it in server.origins."
            )
            raise Forbidden(message, code="foreign_origin")


def allowed_origins(config: Config) -> list[str]:
    return [f"{url.scheme}://{url.netloc}".lower() for url in map(urlsplit, config.server.origins)]


def _limiter(rate: float, *_whose: object) -> AsyncLimiter:
    return AsyncLimiter(max(rate, 1), max(rate, 1) / rate)
