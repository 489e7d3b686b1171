"""Reaches an MCP server in one of two ways: as a child process, or over streamable HTTP."""

import json
import logging
import os
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import httpx2
from mcp import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from treecall.config.auth import AuthConfig, FromHeader, plain_text
from treecall.config.sources import McpConfig, SourceConfig
from treecall.errors import SourceError
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.oauth import AccessTokens, resource_of
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.transport import HttpTransport, tls_context
from treecall.tools.sources.mcp.exchanges import HttpExchange, current_exchange
from treecall.tools.sources.mcp.lines import bounded_utf8
from treecall.tools.sources.mcp.results import TEXT

_MAX_STDERR_LINE = 2**16
# A tool list can be longer than the source's limit for a result, and a result is often sent twice over.
_MESSAGE_ALLOWANCE = 32 * 2**20


def _max_message(source: SourceConfig) -> int:
    return 2 * source.max_reply_bytes + _MESSAGE_ALLOWANCE


class Stdio:
    def __init__(self, source: SourceConfig, mcp: McpConfig) -> None:
        self.label = f"the MCP command `{mcp.command[0]}`"
        self.clue = ""
        """This is the last line that the server wrote to stderr. The rest is dropped: it can hold secrets."""
        self.overflows = 0
        """This counts how often a message that was too long has ended a connection."""
        self._mcp = mcp
        self._max_message = _max_message(source)
        self._redactor = Redactor.of([source])
        logging.getLogger("mcp.client.stdio").addFilter(_without_traceback)

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Any]:
        command, *arguments = self._mcp.command
        env = {
            name: plain_text(value)
            for name, value in self._mcp.env.items()
            if not isinstance(value, FromHeader)
        }
        reading, writing = os.pipe()
        threading.Thread(target=self._listen, args=(reading,), name="mcp-stderr", daemon=True).start()
        with os.fdopen(writing, "w") as stderr, bounded_utf8(self._max_message, self._overflowed) as codec:
            parameters = StdioServerParameters(
                command=command, args=arguments, env=env, cwd=self._mcp.cwd, encoding=codec
            )
            async with stdio_client(parameters, errlog=stderr) as streams:
                yield streams

    async def aclose(self) -> None:
        """Does nothing, since the process ends with its connection."""

    def _overflowed(self) -> None:
        self.overflows += 1
        self.clue = f"it wrote a line of over {self._max_message:,} bytes"

    def _listen(self, descriptor: int) -> None:
        self.clue = ""
        with os.fdopen(descriptor, errors="replace") as stderr:
            while line := stderr.readline(_MAX_STDERR_LINE):
                self.clue = " ".join(self._redactor.text(line).split())[:200] or self.clue


def _without_traceback(record: logging.LogRecord) -> bool:
    """Drops the SDK's traceback from a log record, since it quotes whatever the server printed."""
    record.exc_info = None
    return True


class Http:
    def __init__(self, source: SourceConfig, url: str) -> None:
        self.label = f"the MCP server at {url.partition('?')[0]}"
        self.clue = ""
        """This is the status of the last call that was refused."""
        self._url = url
        self._headers = source.headers
        self._credentials = Credentials.of(source)
        self._max_message = _max_message(source)
        self._provider = HttpTransport(source.model_copy(update={"auth": AuthConfig()}))
        oauth2 = source.auth.oauth2
        self.tokens = AccessTokens(oauth2, self._post_for_token, resource_of(url)) if oauth2 else None
        if any(key.location == "body" for key in source.auth.api_key):
            raise SourceError("an MCP message has no place for a key; put it in a header, query or cookie")

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Any]:
        async with (
            httpx2.AsyncClient(transport=_Wire(self), headers=self._headers, timeout=None) as client,
            streamable_http_client(
                self._url,
                http_client=client,
                max_sse_event_size=self._max_message,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def aclose(self) -> None:
        if self.tokens:
            await self.tokens.aclose()
        await self._provider.aclose()

    async def exchange(self, request: httpx2.Request, wire: httpx2.AsyncBaseTransport) -> httpx2.Response:
        """Sends a copy of the request with the credentials, to keep them out of the URL that gets logged."""
        exchange = current_exchange() if request.method == "POST" else HttpExchange()
        exchange.refusal, exchange.in_session = None, "mcp-session-id" in request.headers
        token = await self.tokens.current() if self.tokens else ""
        if isinstance(token, Reply):
            exchange.refusal = token
            self.clue = token.error or ""
            raise httpx2.ConnectError(self.clue)
        credentials = self._credentials.with_token(token) if token else self._credentials
        plain = dict(request.headers) | {"accept-encoding": "identity"}
        url, headers, _ = credentials.added_to(
            Request(source="", method=request.method, url=str(request.url), headers=plain)
        )
        response = await wire.handle_async_request(
            httpx2.Request(request.method, url, headers=headers, stream=request.stream)
        )
        if self.tokens and response.status_code == 401:
            self.tokens.reject(token)
        if request.method == "POST":
            self.clue = f"HTTP {response.status_code}" if response.status_code >= 300 else ""
            assert isinstance(response.stream, httpx2.AsyncByteStream)
            response.stream = _Capped(response.stream, self._max_message)
            exchange.was_accepted |= response.is_success
            exchange.was_redirected |= response.is_redirect
            if response.is_error:
                exchange.refusal = await _refusal(response)
        return response

    async def _post_for_token(self, request: Request) -> Reply:
        return await self._provider.send(request, write=True)


async def _refusal(response: httpx2.Response) -> Reply:
    body, media_type = b"", response.headers.get("content-type", "")
    try:
        body = await response.aread()
    except httpx2.RequestError:  # The status has said what matters.
        await response.aclose()
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        body, media_type = json.loads(body)["error"]["message"].encode(errors="replace"), TEXT
    # A challenge names the scope that is missing.
    headers = (pair for pair in response.headers.items() if pair[0] in ("retry-after", "www-authenticate"))
    return Reply(response.status_code, body, media_type, tuple(headers))


class _Wire(httpx2.AsyncBaseTransport):
    def __init__(self, channel: Http) -> None:
        self._channel = channel
        self._pool = httpx2.AsyncHTTPTransport(
            verify=tls_context(), limits=httpx2.Limits(max_connections=None)
        )

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        return await self._channel.exchange(request, self._pool)

    async def aclose(self) -> None:
        await self._pool.aclose()


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, limit: int) -> None:
        self._stream = stream
        self._limit = limit

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > self._limit:
                raise httpx2.ReadError(f"the message is over {self._limit:,} bytes")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
