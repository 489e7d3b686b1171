"""Sends a source's requests over HTTP. Trouble comes back as a `Reply`, never as an exception."""

import asyncio
import re
import ssl
import time
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Protocol
from urllib.parse import urljoin, urlsplit
from urllib.request import getproxies_environment

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport

from treecall.config import SourceConfig
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.oauth import AccessTokens
from treecall.tools.http.decompression import ACCEPT_ENCODING, UnreadableBody, read_body
from treecall.tools.http.departure import announce_departure
from treecall.tools.http.endpoint import CHARSET
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.origins import is_upgrade, origin, proxy_for
from treecall.tools.http.reply_headers import is_shown
from treecall.tools.http.visit import Visit, current_visit

MAX_REDIRECTS = 5
_HEADERS = {"User-Agent": "treecall", "Accept-Encoding": ACCEPT_ENCODING}
_REDIRECTS = (301, 302, 303, 307, 308)
_NOT_APPLIED = (307, 308)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Transport(Protocol):
    """A transport sends requests to one source."""

    @property
    def credentials(self) -> Credentials: ...

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        """Sends a request, a write at most once, and answers within `seconds`. Trouble becomes a `Reply`."""

    async def aclose(self) -> None: ...


@dataclass(slots=True)
class _Progress:
    """Holds what `_watch` needs to know of an exchange, and how far it got, for when it is cut off."""

    write: bool
    visit: Visit
    follows: bool = True
    may_have_left: bool = False
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    head: Reply | None = None
    urls: list[str] = field(default_factory=list, repr=False)
    """The request has been sent to these URLs, in this order."""


_progress: ContextVar[_Progress] = ContextVar("progress")


async def _watch(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Runs around each of aiohttp's attempts, the only place that sees them all.

    aiohttp repeats a PUT or DELETE whose connection dropped, and httpx-aiohttp reports any dropped connection
    as a `ConnectError`, so neither can be trusted with whether a request left.
    """
    progress = _progress.get()
    left_before = progress.may_have_left
    if progress.write and left_before:
        raise aiohttp.ServerDisconnectedError
    # httpx-aiohttp writes names in lower case, which some servers do not accept.
    request.headers.update(progress.headers)
    progress.may_have_left = True
    try:
        return await send(request)
    except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError, aiohttp.ClientHttpProxyError):
        progress.may_have_left = left_before
        raise


class HttpTransport:
    """Holds one source's connections. It has no httpx client, which would keep cookies and log URLs."""

    def __init__(self, source: SourceConfig) -> None:
        self.credentials = Credentials.of(source)
        self._timeout = source.timeout
        self._max_reply_bytes = source.max_reply_bytes
        self._other_origins = {origin(url) for url in source.allow_redirects}
        self._tokens = AccessTokens(source.auth.oauth2, self._post_for_token) if source.auth.oauth2 else None
        self._proxies = getproxies_environment()
        self._pools: dict[tuple[bool, str | None], AiohttpTransport] = {}

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        limit = self._timeout if seconds is None else min(self._timeout, seconds)
        if not self._tokens:
            if write:
                await announce_departure()
            return await self._send(request, self.credentials, write, limit)
        deadline = time.monotonic() + limit
        reply = await self._send_with_token(request, self._tokens, write, deadline)
        if reply.wants_new_token:
            reply = await self._send_with_token(request, self._tokens, write, deadline)
        return await self._tokens.redactor.reply(reply)

    async def aclose(self) -> None:
        if self._tokens:
            await self._tokens.aclose()
        while self._pools:
            await self._pools.popitem()[1].aclose()

    async def _post_for_token(self, request: Request) -> Reply:
        # The client's secret follows no redirect.
        progress = _Progress(True, Visit(), follows=False)
        return await self._attempt(request, Credentials(), progress, self._timeout)

    async def _send_with_token(
        self, request: Request, tokens: AccessTokens, write: bool, deadline: float
    ) -> Reply:
        try:
            async with asyncio.timeout(deadline - time.monotonic()):
                token = await tokens.current()
        except TimeoutError:
            return Reply(error="Not sent: time ran out while waiting for an OAuth2 token.", sent=False)
        if isinstance(token, Reply):
            return token
        if write:
            await announce_departure()
        reply = await self._send(
            request, self.credentials.with_token(token), write, deadline - time.monotonic()
        )
        if reply.status == 401:
            tokens.reject(token)
        return reply

    async def _send(self, request: Request, credentials: Credentials, write: bool, limit: float) -> Reply:
        started = time.monotonic()
        progress = _Progress(write, current_visit())
        reply = await self._attempt(request, credentials, progress, limit)
        if write and progress.urls[1:] and not reply.ok:
            # To add a slash or to ask for HTTPS, a server redirects before it has looked at the request.
            has_moved = len({urlsplit(url).path.rstrip("/") for url in progress.urls}) > 1
            if has_moved or reply.status == 401:
                reply = replace(reply, is_second_hand=True, sent=True, retryable=False)
        location = dict(reply.headers).get("location")
        if not (write and reply.status == 303 and location):
            return reply
        request = request.model_copy(update={"url": progress.urls[-1]})
        with suppress(ValueError):
            url = self._address(request, location)
            # Where a GET is the write, to read at its own path would be to send it again.
            is_repeat = request.method == "GET" and url.partition("?")[0] == request.url.partition("?")[0]
            if origin(url) == origin(request.url) and not is_repeat:
                read, left = _as_read(request, url), started + limit - time.monotonic()
                result = await self._attempt(read, credentials, _Progress(False, current_visit()), left)
                # A web page in place of data is more often a form to sign in than a result.
                if result.ok and (
                    "html" not in result.content_type or "html" in request.headers.get("Accept", "")
                ):
                    return replace(result, headers=(("location", url), *result.headers))
        return reply

    def _address(self, request: Request, location: str) -> str:
        return self.credentials.removed_from(urljoin(request.url, location).partition("#")[0])

    async def _attempt(
        self, request: Request, credentials: Credentials, progress: _Progress, limit: float
    ) -> Reply:
        if limit <= 0:
            return Reply(error="No time was left to send the request.", sent=False)
        retryable = False
        token = _progress.set(progress)
        try:
            async with asyncio.timeout(limit):
                return await self._follow(request, credentials, progress, limit)
        except (TimeoutError, httpx.TimeoutException):
            error = f"The request timed out after {limit:.3g} s."
            # A host that stayed silent for the whole timeout is down; for a caller's last moment, maybe not.
            retryable = not progress.may_have_left and limit == self._timeout
        except UnreadableBody as problem:
            error = str(problem)
        except (httpx.HTTPError, httpx.InvalidURL, aiohttp.ClientError, OSError, ValueError) as problem:
            error, retryable = _diagnosis(problem.__cause__ or problem, progress)
        finally:
            _progress.reset(token)
        return replace(
            progress.head or Reply(), error=error, sent=progress.may_have_left, retryable=retryable
        )

    async def _follow(
        self, request: Request, credentials: Credentials, progress: _Progress, limit: float
    ) -> Reply:
        home = origin(request.url)
        for _ in range(MAX_REDIRECTS + 1):
            progress.urls.append(request.url)
            reply = await self._exchange(request, credentials, progress, limit)
            location = dict(reply.headers).get("location")
            # After any other redirect a write may have been made, and to follow would be to send it again.
            followed = _NOT_APPLIED if progress.write else _REDIRECTS
            if not location or not progress.follows or reply.status not in followed:
                return reply
            url = self._address(request, location)
            # Some frameworks redirect with 307 by default, also after a write. To follow would repeat it.
            if progress.write and url in progress.urls:
                return Reply(error=f"The API answered {reply.status} with an address that has had the write.")
            progress.may_have_left &= not progress.write
            request = request.model_copy(update={"url": url})
            if is_upgrade(home, target := origin(url)):
                home = target
            if target != home:
                if progress.write or target not in self._other_origins:
                    return replace(
                        reply, error="The API redirected to another origin, which is not followed."
                    )
                # For good: on a bounce back, the other origin would choose what they are used for.
                credentials, request = Credentials(), _without(request, "authorization", "cookie")
                progress.visit = replace(progress.visit, jar=None)
            if reply.status == 303 and request.method != "HEAD":
                request = _as_read(request, url)
        return replace(reply, error=f"The API redirected more than {MAX_REDIRECTS} times.")

    async def _exchange(
        self, request: Request, credentials: Credentials, progress: _Progress, limit: float
    ) -> Reply:
        url, headers, body = credentials.added_to(request)
        visit = progress.visit
        headers = visit.jar.added_to(headers, url) if visit.jar else headers
        progress.headers, progress.head = _HEADERS | headers, None
        outgoing = httpx.Request(
            request.method,
            url,
            headers=httpx.Headers(progress.headers, encoding="utf-8"),
            content=body and _encoded(body, headers.get("Content-Type", "")),
            # Connecting gives up first, so that a silent host is known not to have got the request.
            extensions={"timeout": {"connect": limit * 0.9}},
        )
        response = await self._pool(progress.write, proxy_for(url, self._proxies)).handle_async_request(
            outgoing
        )
        try:
            progress.head = head = Reply(
                status=response.status_code,
                content_type=response.headers.get("content-type", ""),
                headers=tuple(
                    pair for pair in response.headers.items() if is_shown(pair[0], visit.declared_headers)
                ),
            )
            if visit.jar:
                visit.jar.take(url, response.headers.get_list("set-cookie"))
            coding = response.headers.get("content-encoding", "")
            return replace(head, body=await read_body(response.aiter_raw(), coding, self._max_reply_bytes))
        finally:
            await response.aclose()

    def _pool(self, write: bool, proxy: str | None) -> AiohttpTransport:
        if (write, proxy) not in self._pools:
            through = httpx.Proxy(proxy) if proxy else None
            # A write gets a new connection: one that had gone stale would leave its outcome unknown.
            connector = aiohttp.TCPConnector(limit=0, force_close=write, ssl=tls_context())
            session = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                middlewares=(_watch,),
                max_field_size=2**16,
            )
            self._pools[write, proxy] = AiohttpTransport(verify=tls_context(), proxy=through, client=session)
        return self._pools[write, proxy]


@cache
def tls_context() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _encoded(body: str, content_type: str) -> bytes:
    """Encodes a body in its charset. A file's bytes, held as escapes, stay as they are even in UTF-16."""
    is_file = "\0" in body if body.isascii() else _ESCAPED_BYTE.search(body)
    if not is_file and (charset := CHARSET.search(content_type)):
        with suppress(LookupError):
            return body.encode(charset[1])
    return body.encode(errors="surrogateescape")


def _as_read(request: Request, url: str) -> Request:
    plain = _without(request, "content-type", "if-match", "if-none-match", "if-unmodified-since")
    return plain.model_copy(update={"method": "GET", "url": url, "body": None})


def _without(request: Request, *names: str) -> Request:
    headers = {name: value for name, value in request.headers.items() if name.lower() not in names}
    return request.model_copy(update={"headers": headers})


def _diagnosis(cause: BaseException, progress: _Progress) -> tuple[str, bool]:
    """Says what went wrong, and whether it may pass. It never quotes the exception, which can hold a key."""
    if isinstance(cause, aiohttp.ClientHttpProxyError):
        return f"Could not connect: the proxy answered HTTP {cause.status}.", cause.status >= 500
    if isinstance(cause, aiohttp.ClientSSLError):
        return f"Could not connect to {cause.host}: its TLS certificate or handshake was refused.", False
    if isinstance(cause, aiohttp.ClientConnectorDNSError):
        return f"Could not connect: the host {cause.host} was not found.", True
    if isinstance(cause, aiohttp.ClientConnectorError):
        return f"Could not connect to {cause.host}:{cause.port}.", True
    if not progress.may_have_left:
        return "The request has an invalid URL, header or body.", False
    if isinstance(cause, aiohttp.ClientResponseError | httpx.InvalidURL | ValueError):
        return "The API's reply is not valid HTTP.", False
    return "The connection closed before the whole reply arrived.", True
