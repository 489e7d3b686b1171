"""Opens a source of any kind, which gives its tools and the transport that calls them."""

import asyncio
import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Protocol, runtime_checkable

from treecall.config import SourceConfig
from treecall.tools.auth.personal import PerCaller
from treecall.tools.http.transport import HttpTransport, Transport
from treecall.tools.sources.declared import declared_tool
from treecall.tools.sources.loading.importing import imported
from treecall.tools.sources.openapi import import_openapi
from treecall.tools.sources.postman import PostmanTransport, import_postman
from treecall.tools.sources.toolbench import RapidApiTransport, RelayTransport, import_toolbench
from treecall.tools.tool import Skipped, Tool


@runtime_checkable
class Changing(Protocol):
    """A changing transport is one whose source says when its tools change."""

    is_stale: bool
    on_change: Callable[[], None]

    async def tools(self) -> list[Tool | Skipped] | None:
        """Lists the tools again, or returns None if they have not changed after all. Raises `SourceError`."""


async def open_source(source: SourceConfig, cache_dir: Path) -> tuple[list[Tool | Skipped], Transport]:
    """Gives a source's tools and a transport for the caller to close. A `SourceError` leaves nothing open."""
    found: list[Tool | Skipped]
    if source.mcp:
        # The SDK takes a second to import, which only those who use it should pay, and not on the loop.
        await asyncio.to_thread(importlib.import_module, "treecall.tools.sources.mcp")
        from treecall.tools.sources.mcp import open_mcp

        listing = source.model_copy(update={"auth": source.listing_auth or source.auth.shared})
        found, session = await open_mcp(listing, source.mcp)
        if not (source.is_personal or source.listing_auth):
            return found, session
        await session.aclose()
    elif source.http:
        found = [declared_tool(source, source.http)]
    else:
        importer = (
            import_toolbench if source.toolbench else import_postman if source.postman else import_openapi
        )
        found = await imported(source, importer, cache_dir)
    transport = transport_for(source)
    return found, PerCaller(transport.credentials) if source.is_personal else transport


def transport_for(source: SourceConfig) -> Transport:
    """Makes a source's transport, which connects when it is first used."""
    if source.mcp:
        from treecall.tools.sources.mcp.calling import McpTransport

        return McpTransport(source, source.mcp)
    if source.toolbench:
        return RelayTransport(source, source.relay) if source.relay else RapidApiTransport(source)
    return PostmanTransport(source) if source.postman else HttpTransport(source)
