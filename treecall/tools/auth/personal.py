"""Sends calls with a caller's own credentials.

Each caller gets connections, sessions and MCP processes of their own, which end with their run. Only a
source's limits and its circuit breaker are shared.
"""

import re
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from typing import Any

from pydantic import BaseModel, SecretStr

from treecall.config import SourceConfig
from treecall.config.auth import FromHeader
from treecall.errors import TreecallError
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.transport import Transport

_NOT_SECRET = ("username", "client_id")
_SCHEME = re.compile(r"^bearer +", re.IGNORECASE)

TokenFor = Callable[[SourceConfig, str | None], Awaitable[str]]
"""Such a function gives the caller's token for a source, other than the given one, which was rejected."""

_own: ContextVar[tuple[Transport, Redactor]] = ContextVar("own")


class SignInNeeded(BaseException):
    """The caller has to sign in to a source.

    This unwinds a planner or a program, and the request has had no effect.
    """

    def __init__(self, source: str) -> None:
        self.source = source


class NoToken(TreecallError):
    """The provider cannot give a token at the moment."""


class PerCaller:
    """Hands each request for a personal source to the transport of the caller who sends it."""

    def __init__(self, credentials: Credentials) -> None:
        self.credentials = credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        transport, redactor = _own.get()
        return await redactor.reply(await transport.send(request, write=write, seconds=seconds))

    async def aclose(self) -> None:
        """Does nothing, since each caller closes their own transport."""


class OwnCredentials:
    """Sends with one caller's credentials. `passed` has their request's headers, by lower-case name."""

    def __init__(
        self, passed: Mapping[str, str], token_for: TokenFor, connect: Callable[[SourceConfig], Transport]
    ) -> None:
        self._passed = passed
        self._token_for = token_for
        self._connect = connect
        self._open: dict[tuple[str, str | None], tuple[Transport, Redactor]] = {}
        self._is_closed = False

    async def send(self, source: SourceConfig, send: Callable[[], Awaitable[Reply]]) -> Reply:
        """Sends a request, and once more with a new token if its token is rejected. Raises `SignInNeeded`."""
        if missing := [name for name in source.passed_headers if name.lower() not in self._passed]:
            return without_credentials(source, missing)
        try:
            token = await self._token_for(source, None) if source.auth.sign_in else None
            reply = await self._send(source, token, send)
            if not token or not reply.wants_new_token:
                return reply
            new = await self._token_for(source, token)
        except NoToken as error:
            return Reply(error=f"Not sent: {error}", sent=False)
        return reply if new == token else await self._send(source, new, send)

    async def aclose(self) -> None:
        self._is_closed = True
        while self._open:
            await self._open.popitem()[1][0].aclose()

    async def _send(
        self, source: SourceConfig, token: str | None, send: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        if self._is_closed:
            return Reply(error="Not sent: the run has stopped.", sent=False)
        if (source.name, token) not in self._open:
            own = filled_in(source, self._passed)
            if token:
                auth = own.auth.model_copy(update={"sign_in": None, "bearer": SecretStr(token)})
                own = own.model_copy(update={"auth": auth})
            self._open[source.name, token] = self._connect(own), Redactor.of([own])
        before = _own.set(self._open[source.name, token])
        try:
            return await send()
        finally:
            _own.reset(before)


def without_credentials(source: SourceConfig, headers: list[str]) -> Reply:
    how = f"send the task to the service with the header {' and '.join(headers)}" if headers else "sign in"
    return Reply(error=f"Not sent: `{source.name}` needs the user's own credentials; {how}.", sent=False)


def filled_in(source: SourceConfig, passed: Mapping[str, str]) -> SourceConfig:
    """Gives a source's settings with the value of each passed header in the place that names it."""

    def fill(key: str, value: Any) -> Any:
        if isinstance(value, FromHeader) and (text := passed.get(value.from_header.lower())):
            text = _SCHEME.sub("", text) if key == "bearer" else text
            return text if key in _NOT_SECRET else SecretStr(text)
        if isinstance(value, BaseModel):
            return value.model_copy(update={name: fill(name, part) for name, part in value})
        if isinstance(value, dict):
            return {name: fill("", part) for name, part in value.items()}
        return tuple(fill("", part) for part in value) if isinstance(value, tuple) else value

    return source.model_copy(update={"auth": fill("", source.auth), "mcp": fill("", source.mcp)})
