"""Listens for changes to an MCP server's tools."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from mcp import Client, MCPError
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

_ACKNOWLEDGEMENT_SECONDS = 5
_LONGEST_PAUSE = 60


@asynccontextmanager
async def subscribed(client: Client, on_change: Callable[[], None] | None) -> AsyncIterator[None]:
    """Subscribes to changes of the tools. Servers before the protocol of 2026-07-28 tell everyone unasked."""
    tools = client.server_capabilities.tools
    if not (
        on_change and tools and tools.list_changed and client.protocol_version in MODERN_PROTOCOL_VERSIONS
    ):
        yield
        return
    started = asyncio.Event()
    task = asyncio.create_task(_listen(client, on_change, started))
    try:
        # The tools are listed after this, so that no change falls between the list and the subscription.
        with suppress(TimeoutError):
            await asyncio.wait_for(started.wait(), _ACKNOWLEDGEMENT_SECONDS)
        started.set()
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _listen(client: Client, on_change: Callable[[], None], started: asyncio.Event) -> None:
    pause = 1
    while True:
        with suppress(MCPError, RuntimeError, ValueError, TimeoutError):
            async with client.listen(tools_list_changed=True) as events:
                if started.is_set():  # A server does not repeat what it said while nobody listened.
                    on_change()
                started.set()
                async for _ in events:
                    pause = 1
                    on_change()
        started.set()
        await asyncio.sleep(pause)
        pause = min(2 * pause, _LONGEST_PAUSE)
