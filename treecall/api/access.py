"""Who may come in: the holder of an API key; or, where there are no keys, anyone but a foreign web page."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Annotated
from urllib.parse import urlsplit

from aiolimiter import AsyncLimiter
from fastapi import Depends, Request
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from treecall.api.errors import refusal
from treecall.config import Config
from treecall.config.service import ApiKey
from treecall.errors import Busy, Forbidden, RequestError, Unauthorized
from treecall.runtime.access import OPEN, Access

_GUARDED = ("/v1/", "/mcp")


@dataclass(frozen=True, slots=True)
class Client:
    access: Access = OPEN
    may_approve: bool = True
    is_admin: bool = True


async def _client(request: Request) -> Client:
    client: Client = request.scope["treecall.client"]
    return client


TheClient = Annotated[Client, Depends(_client)]


class Doorkeeper:
    """It decides before a byte of the body is read."""

    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app = app
        # By digest, so that the time of a lookup tells nothing about a key.
        self._keys = {_digest(key.key.get_secret_value()): key for key in config.api_keys}
        self._limiters = {
            key.name: AsyncLimiter(max(rate, 1), max(rate, 1) / rate)
            for key in config.api_keys
            if (rate := key.rate_limit)
        }
        self._origins = allowed_origins(config)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].removeprefix(scope.get("root_path", "")).startswith(
            _GUARDED
        ):
            try:
                scope["treecall.client"] = await self._admit(Headers(scope=scope))
            except RequestError as error:
                await refusal(error)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    async def _admit(self, headers: Headers) -> Client:
        if not self._keys:
            self._check_origin(headers)
            return Client()
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        key = self._keys.get(_digest(secret.strip())) if scheme.lower() == "bearer" else None
        if key is None:
            message = "Send a valid API key, in the header `Authorization: Bearer KEY`."
            raise Unauthorized(message, code="invalid_api_key")
        await self._count(key)
        return Client(Access.of(key), key.approve, key.admin)

    async def _count(self, key: ApiKey) -> None:
        if key.rate_limit is None:
            return
        if not self._limiters[key.name].has_capacity():
            message = f"This API key may make {key.rate_limit:g} requests a second; slow down."
            raise Busy(message, code="rate_limit_exceeded", seconds=1 / key.rate_limit)
        await self._limiters[key.name].acquire()

    def _check_origin(self, headers: Headers) -> None:
        """A browser names the page behind each request that could change something."""
        origin = headers.get("origin", "").lower()
        if not origin or origin in self._origins:
            return
        host = headers.get("host", "").lower()
        if origin.partition("://")[2] != host or not _cannot_be_rebound(host):
            message = (
                "A web page may not use this service. To let it, set api_keys, or list it in server.origins."
            )
            raise Forbidden(message, code="foreign_origin")


def allowed_origins(config: Config) -> list[str]:
    return [f"{url.scheme}://{url.netloc}".lower() for url in map(urlsplit, config.server.origins)]


def _cannot_be_rebound(host: str) -> bool:
    """Any other name could be an attacker's, pointed at this machine after its page has loaded."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or bool(ip_address(name))
    return False


def _digest(secret: str) -> bytes:
    return hashlib.sha256(secret.encode()).digest()
