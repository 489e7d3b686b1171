"""Calls an MCP server's tools. Results and trouble become replies, with the matching HTTP status."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError

from treecall.config.sources import McpConfig, SourceConfig
from treecall.errors import SourceError
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.messages import Reply, Request
from treecall.tools.sources.mcp.channels import Http, Stdio
from treecall.tools.sources.mcp.connection import McpConnection, SessionRefused
from treecall.tools.sources.mcp.exchanges import HttpExchange, recording
from treecall.tools.sources.mcp.listing import as_tool, listed, shortened
from treecall.tools.sources.mcp.results import TEXT, as_reply
from treecall.tools.tool import Skipped, Tool

MIN_START_SECONDS = 60
"""Commands such as `npx` download their server when they first run."""
_SESSION_LOST = b"The MCP server had lost its session, and did not run the call. It can be made again."
# The SDK raises these last two for a result that it cannot read or complete.
_TROUBLE = (MCPError, ValueError, RuntimeError)


async def open_mcp(source: SourceConfig, mcp: McpConfig) -> tuple[list[Tool | Skipped], "McpTransport"]:
    transport = McpTransport(source, mcp)
    try:
        return await transport.tools() or [], transport
    except BaseException:
        await transport.aclose()
        raise


class McpTransport:
    def __init__(self, source: SourceConfig, mcp: McpConfig) -> None:
        self.credentials = Credentials.of(source) if mcp.url else Credentials()
        self.is_stale = False
        """The tools may have changed since they were listed."""
        self.on_change: Callable[[], None] = lambda: None
        self._follows_changes = False
        self._offered: tuple[list[types.Tool], str] | None = None
        self._source = source
        self._channel = Http(source, mcp.url) if mcp.url else Stdio(source, mcp)
        self._tokens = self._channel.tokens if isinstance(self._channel, Http) else None
        self._patience = max(source.timeout, MIN_START_SECONDS)
        self._connections: list[McpConnection] = []
        """The current connection is last, after any that are still closing."""
        self._is_closed = False
        self._too_long = f"The reply is over the limit of {source.max_reply_bytes:,} bytes."

    async def tools(self) -> list[Tool | Skipped] | None:
        """Lists the server's tools, or gives None if they are unchanged. Later changes are reported."""
        self._follows_changes = True
        try:
            offer = await self._offer()
        except SourceError:
            self.is_stale = True
            raise
        if offer == self._offered:
            return None
        tools, instructions = self._offered = offer
        redactors = [Redactor.of([self._source]), *([self._tokens.redactor] if self._tokens else [])]
        for redactor in redactors:
            instructions = redactor.text(instructions)
        notes = shortened(instructions)
        return await asyncio.to_thread(lambda: [as_tool(self._source.name, tool, notes) for tool in tools])

    async def _offer(self) -> tuple[list[types.Tool], str]:
        _, client = await self._ready()
        self.is_stale = False
        try:
            async with asyncio.timeout(self._patience):
                return await listed(client), client.instructions or ""
        except (TimeoutError, *_TROUBLE) as error:
            clue = self._channel.clue or type(error).__name__
            raise SourceError(f"{self._channel.label} did not list its tools ({clue}); check it") from None

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        limit = self._source.timeout if seconds is None else min(self._source.timeout, seconds)
        sent = False
        try:
            async with asyncio.timeout(limit):
                # A server that died while idle would leave a write's fate in doubt, so a write checks first.
                if write and (refusal := await self._checked()):
                    reply = replace(refusal, sent=False)
                else:
                    connection, client = await self._ready()
                    sent = True
                    reply = await self._call(connection, client, request, write)
                if (reply.retryable and not write) or (reply.wants_new_token and self._tokens):
                    reply = await self._call(*await self._ready(), request, write)
        except (
            SessionRefused
        ) as error:  # With its status, one caller's bad token does not open the breaker for all.
            reply = replace(error.reply, body=f"Not sent: {error}.".encode(), content_type=TEXT, sent=sent)
        except TimeoutError:
            return Reply(error=f"The call timed out after {limit:.3g} s.", sent=sent)
        except SourceError as error:
            return Reply(error=f"Not sent: {error}.", sent=sent, retryable=not self._is_closed)
        if self.is_stale and reply.ok:  # The server is up, so a listing that failed is worth another try.
            self.on_change()
        if len(reply.body) > self._source.max_reply_bytes:
            return replace(reply, body=b"", error=self._too_long)
        return await self._tokens.redactor.reply(reply) if self._tokens else reply

    async def aclose(self) -> None:
        self._is_closed = True
        for connection in self._connections:
            connection.end()
        if self._connections:
            await asyncio.wait([connection.task for connection in self._connections])
        await self._channel.aclose()

    def _changed(self) -> None:
        self.is_stale = True
        self.on_change()

    @property
    def _overflows(self) -> int:
        return self._channel.overflows if isinstance(self._channel, Stdio) else 0

    def _connection(self) -> McpConnection:
        if self._is_closed:
            raise SourceError("the source is closed")
        if not self._connections or self._connections[-1].is_over:
            closing = [one for one in self._connections if not one.task.done()]
            if self._offered:  # A server that has started again may have other tools.
                self._changed()
            on_change = self._changed if self._follows_changes else None
            self._connections = [*closing, McpConnection(self._channel, self._patience, on_change)]
        return self._connections[-1]

    async def _checked(self) -> Reply | None:
        """Replaces a session that has gone while idle. Returns the refusal if the server wants a pause."""
        connection, client = await self._ready()
        exchange = await _probe(connection, client)
        return exchange.refusal if exchange.status == 429 else None

    async def _ready(self) -> tuple[McpConnection, Client]:
        connection = self._connection()
        return connection, await connection.client()

    async def _call(self, connection: McpConnection, client: Client, request: Request, write: bool) -> Reply:
        name, overflows, exchange = unquote(request.url.rpartition("/")[2]), self._overflows, HttpExchange()
        try:
            with recording(exchange):
                return as_reply(await client.call_tool(name, json.loads(request.body or "{}")), write)
        except MCPError as error:
            if exchange.refusal:
                return await _refused(connection, client, exchange, exchange.refusal)
            if not isinstance(error, ConnectionClosedError):
                is_refusal = error.code in (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)
                return Reply(400 if is_refusal else 500, error.message.encode(errors="replace"), TEXT)
            # Over HTTP one call's connection can drop while the session, and the other calls, go on.
            if isinstance(self._channel, Stdio):
                connection.end()
            if self._overflows > overflows:
                return Reply(error=self._too_long)
            return Reply(error="The connection to the MCP server closed before it answered.", retryable=True)
        except _TROUBLE:
            return Reply(error="The MCP server's answer is not a valid result.")


async def _probe(connection: McpConnection, client: Client) -> HttpExchange:
    """Ends the connection if its server or session is gone. Any other answer, even an error, will do."""
    exchange = HttpExchange()
    with suppress(*_TROUBLE), recording(exchange):
        try:
            await client.session.list_tools()
        except ConnectionClosedError:
            connection.end()
    if exchange.in_session and exchange.status in (400, 404):
        connection.end()
    return exchange


async def _refused(
    connection: McpConnection, client: Client, exchange: HttpExchange, refusal: Reply
) -> Reply:
    if exchange.in_session and refusal.status in (400, 404):
        # The protocol says 404 for a lost session. Many servers say 400, as they do for a bad call.
        if refusal.status == 404:
            connection.end()
        elif not connection.is_over:
            await _probe(connection, client)
        if connection.is_over:
            refusal = Reply(refusal.status, _SESSION_LOST, TEXT, retryable=True)
    if exchange.was_accepted:
        return Reply(error="The MCP server began the call, and refused to go on with it.")
    return replace(refusal, is_second_hand=exchange.was_redirected and refusal.status == 401)
