"""A session with a server, which any task may use or close."""

import asyncio

from mcp import Client

from treecall.errors import SourceError
from treecall.tools.sources.mcp.channels import Http, Stdio


class Connection:
    """The SDK's cancel scopes must be left by the task that entered them, so one task holds them."""

    def __init__(self, channel: Stdio | Http, patience: float) -> None:
        self._channel = channel
        self._client: Client | None = None
        self._failure = "was closed"
        self._settled = asyncio.Event()
        self._ending = asyncio.Event()
        self.task = asyncio.create_task(self._hold(patience))
        self.task.add_done_callback(lambda _: self._settled.set())

    @property
    def is_over(self) -> bool:
        return self._ending.is_set() or self.task.done()

    async def client(self) -> Client:
        await self._settled.wait()
        if self._client is None:
            raise SourceError(f"{self._channel.label} {self._failure}")
        return self._client

    def end(self) -> None:
        """Begin to close; `task` finishes when the server is gone."""
        if not self._ending.is_set() and not self._settled.is_set():
            self.task.cancel()
        self._ending.set()

    async def _hold(self, patience: float) -> None:
        try:
            async with (
                asyncio.timeout(patience) as limit,
                # A result that strays from its schema is still the result, perhaps of a write.
                Client(self._channel.opened(), validate_tool_results=False) as client,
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

    def _in_words(self, error: Exception, patience: float) -> str:
        """Never the exception's own text, which can quote a secret."""
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        clue = f" ({self._channel.clue})" if self._channel.clue else ""
        if isinstance(error, TimeoutError):
            return f"did not answer in {patience:g} s{clue}; check it, or raise `timeout`"
        if isinstance(self._channel, Http):
            return f"could not be connected to{clue}; check its `url` and `auth`"
        if isinstance(error, OSError):
            return f"cannot be started: {error.strerror}; check `command` (a list of words) and `cwd`"
        return f"ended before it answered{clue}; run it by hand to see why"
