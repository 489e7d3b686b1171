"""Calling a server's tools. Results and trouble become replies, with the HTTP status that means the same."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from urllib.parse import unquote

from mcp import Client, MCPError, types
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError

from treecall.config.sources import McpConfig, SourceConfig
from treecall.errors import SourceError
from treecall.tools.auth.credentials import Credentials
from treecall.tools.http.messages import Reply, Request
from treecall.tools.sources.mcp.channels import Http, Stdio
from treecall.tools.sources.mcp.connection import Connection
from treecall.tools.sources.mcp.listing import as_tool, listed
from treecall.tools.tool import Skipped, Tool

MIN_START_SECONDS = 60
"""Commands such as `npx` download their server when they first run."""
_TEXT = "text/plain; charset=utf-8"
# The SDK raises these last two for a result that it cannot read or complete.
_TROUBLE = (MCPError, ValueError, RuntimeError)


async def open_mcp(source: SourceConfig, mcp: McpConfig) -> tuple[list[Tool | Skipped], "McpTransport"]:
    transport = McpTransport(source, mcp)
    try:
        tools = await transport.tools()
        return await asyncio.to_thread(lambda: [as_tool(source.name, tool) for tool in tools]), transport
    except BaseException:
        await transport.aclose()
        raise


class McpTransport:
    def __init__(self, source: SourceConfig, mcp: McpConfig) -> None:
        self.credentials = Credentials.of(source) if mcp.url else Credentials()
        self._source = source
        self._channel = Http(source, mcp.url) if mcp.url else Stdio(source, mcp)
        self._patience = max(source.timeout, MIN_START_SECONDS)
        self._connections: list[Connection] = []
        """The current one last, after any that are still closing."""
        self._is_closed = False
        self._too_long = f"The reply is over the limit of {source.max_reply_bytes:,} bytes."

    async def tools(self) -> list[types.Tool]:
        client = await self._connection().client()
        try:
            async with asyncio.timeout(self._patience):
                return await listed(client)
        except (TimeoutError, *_TROUBLE) as error:
            clue = self._channel.clue or type(error).__name__
            raise SourceError(f"{self._channel.label} did not list its tools ({clue}); check it") from None

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        limit = self._source.timeout if seconds is None else min(self._source.timeout, seconds)
        name, sent = unquote(request.url.rpartition("/")[2]), False
        try:
            async with asyncio.timeout(limit):
                # A server that died while idle would leave a write's fate in doubt, so a write checks first.
                connection, client = await self._ready(check=write)
                sent = True
                reply = await self._call(connection, client, name, request, write)
                if reply.retryable and not write:
                    connection, client = await self._ready(check=False)
                    reply = await self._call(connection, client, name, request, write)
        except TimeoutError:
            return Reply(error=f"The call timed out after {limit:.3g} s.", sent=sent)
        except SourceError as error:
            if status := self._refusal:  # One caller's bad token must not open the breaker for all.
                return Reply(status, f"Not sent: {error}.".encode(), _TEXT, sent=sent)
            return Reply(error=f"Not sent: {error}.", sent=sent, retryable=not self._is_closed)
        if len(reply.body) > self._source.max_reply_bytes:
            return replace(reply, body=b"", error=self._too_long)
        if isinstance(self._channel, Http) and self._channel.tokens:
            return await self._channel.tokens.redactor.reply(reply)
        return reply

    async def aclose(self) -> None:
        self._is_closed = True
        for connection in self._connections:
            connection.end()
        if self._connections:
            await asyncio.wait([connection.task for connection in self._connections])
        await self._channel.aclose()

    @property
    def _refusal(self) -> int | None:
        """The status, if the server has just turned down the credentials."""
        return (
            {"HTTP 401": 401, "HTTP 403": 403}.get(self._channel.clue)
            if isinstance(self._channel, Http)
            else None
        )

    @property
    def _overflows(self) -> int:
        return self._channel.overflows if isinstance(self._channel, Stdio) else 0

    def _connection(self) -> Connection:
        if self._is_closed:
            raise SourceError("the source is closed")
        if not self._connections or self._connections[-1].is_over:
            closing = [one for one in self._connections if not one.task.done()]
            self._connections = [*closing, Connection(self._channel, self._patience)]
        return self._connections[-1]

    async def _ready(self, *, check: bool) -> tuple[Connection, Client]:
        connection = self._connection()
        client = await connection.client()
        if check:
            with suppress(*_TROUBLE):  # Any answer, even an error, shows that the server is there.
                try:
                    await client.session.list_tools()
                except (ConnectionClosedError, SessionNotFoundError):
                    connection.end()
        if connection.is_over:
            connection = self._connection()
            client = await connection.client()
        return connection, client

    async def _call(
        self, connection: Connection, client: Client, name: str, request: Request, write: bool
    ) -> Reply:
        overflows = self._overflows
        try:
            result = await client.call_tool(name, json.loads(request.body or "{}"))
        except (ConnectionClosedError, SessionNotFoundError) as error:
            # Over HTTP one call's connection can drop while the session, and the other calls, go on.
            if isinstance(self._channel, Stdio) or isinstance(error, SessionNotFoundError):
                connection.end()
            if self._overflows > overflows:
                return Reply(error=self._too_long)
            return Reply(error="The connection to the MCP server closed before it answered.", retryable=True)
        except MCPError as error:
            is_refusal = error.code in (types.METHOD_NOT_FOUND, types.INVALID_PARAMS)
            return Reply(
                400 if is_refusal else self._refusal or 500, error.message.encode(errors="replace"), _TEXT
            )
        except _TROUBLE:
            return Reply(error="The MCP server's answer is not a valid result.")
        return _reply(result, write)


def _reply(result: types.CallToolResult, write: bool) -> Reply:
    # A tool can fail after it has changed something, which is what a 500 means. A read is not worth a retry.
    status = 200 if not result.is_error else 500 if write else 422
    texts = [_text(block) for block in result.content]
    only_text = all(isinstance(block, types.TextContent) for block in result.content)
    if result.structured_content is not None and only_text and not (result.is_error and texts):
        text = json.dumps(result.structured_content, ensure_ascii=False)
        return Reply(status, text.encode(errors="replace"), "application/json")
    text, media_type = "\n".join(texts), _TEXT
    with suppress(ValueError, RecursionError):
        media_type = "application/json" if isinstance(json.loads(text), dict | list) else _TEXT
    return Reply(status, text.encode(errors="replace"), media_type)


def _text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.ImageContent | types.AudioContent):
        return f"[{block.mime_type}, {len(block.data.rstrip('=')) * 3 // 4:,} bytes]"
    if isinstance(block, types.ResourceLink):
        return f"[{block.name}: {block.uri}]"
    if isinstance(block.resource, types.TextResourceContents):
        return block.resource.text
    return f"[{block.resource.mime_type or 'binary data'}: {block.resource.uri}]"
