"""Holds a session with an MCP server, which any task may use or close."""

import asyncio
from collections.abc import Callable

from mcp import Client, types

from treecall.errors import SourceError
from treecall.tools.http.messages import Reply
from treecall.tools.sources.mcp.changes import subscribed
from treecall.tools.sources.mcp.channels import Http, Stdio
from treecall.tools.sources.mcp.exchanges import HttpExchange, recording


class SessionRefused(SourceError):
    """The server is there, and turned down the credentials or asked for a pause."""

    def __init__(self, message: str, reply: Reply) -> None:
        super().__init__(message)
        self.reply = reply


class McpConnection:
    """Holds a session in its own task, since only the task that enters an SDK cancel scope may leave it."""

    def __init__(self, channel: Stdio | Http, patience: float, on_change: Callable[[], None] | None) -> None:
        self._channel = channel
        self._on_change = on_change
        self._handshake = HttpExchange()
        self._client: Client | None = None
        self._failure = "was closed"
        self._settled = asyncio.Event()
        self._ending = asyncio.Event()
        with recording(self._handshake):
            self.task = asyncio.create_task(self._hold(patience))
        self.task.add_done_callback(lambda _: self._settled.set())

    @property
    def is_over(self) -> bool:
        return self._ending.is_set() or self.task.done()

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            message, refusal = f"{self._channel.label} {self._failure}", self._handshake.refusal
            if refusal and refusal.status in (401, 403, 429):
                raise SessionRefused(message, refusal)
            raise SourceError(message)
        return self._client

    def end(self) -> None:
        """Begins to close the connection. `task` finishes when the server is gone."""
        if not self._ending.is_set() and not self._settled.is_set():
            self.task.cancel()
        self._ending.set()

    async def _hold(self, patience: float) -> None:
        try:
            async with (
                asyncio.timeout(patience) as limit,
                # A result that strays from its schema is still the result, perhaps of a write.
                Client(
                    self._channel.opened(),
                    validate_tool_results=False,
                    cache=None,
                    message_handler=self._hear,
                ) as client,
                subscribed(client, self._on_change),
            ):
                limit.reschedule(None)
                self._client = client
                self._settled.set()
                await self._ending.wait()
                limit.reschedule(asyncio.get_running_loop().time() + patience)
        except Exception as error:  # The SDK passes on whatever its transports raise, often in groups.
            self._failure = self._in_words(error, patience)
        finally:
            self._client = None

    async def _hear(self, message: object) -> None:
        if self._on_change and isinstance(message, types.ToolListChangedNotification):
            self._on_change()

    def _in_words(self, error: Exception, patience: float) -> str:
        """Says why connecting failed, but never in the exception's own text, which can quote a secret."""
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        clue = f" ({self._channel.clue})" if self._channel.clue else ""
        if isinstance(error, TimeoutError):
            return f"did not answer in {patience:g} s{clue}; check it, or raise `timeout`"
        if self._handshake.status == 429:
            return "is getting too many requests (HTTP 429); try again later"
        if isinstance(self._channel, Http):
            return f"could not be connected to{clue}; check its `url` and `auth`"
        if isinstance(error, OSError):
            return f"cannot be started: {error.strerror}; check `command` (a list of words) and `cwd`"
        return f"ended before it answered{clue}; run it by hand to see why"
