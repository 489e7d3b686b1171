"""Opening a source of any kind: its tools, and the way to call them."""

import asyncio
import importlib
from pathlib import Path

from treecall.config import SourceConfig
from treecall.tools.http.transport import HttpTransport, Transport
from treecall.tools.sources.declared import declared_tool
from treecall.tools.sources.loading.importing import imported
from treecall.tools.sources.openapi import import_openapi
from treecall.tools.sources.postman import import_postman
from treecall.tools.sources.toolbench import RapidApiTransport, RelayTransport, import_toolbench
from treecall.tools.tool import Skipped, Tool


async def open_source(source: SourceConfig, cache_dir: Path) -> tuple[list[Tool | Skipped], Transport]:
    """The caller closes the transport. Raises `SourceError`, and then leaves nothing open."""
    if source.mcp:
        # The SDK takes a second to import, which only those who use it should pay, and not on the loop.
        await asyncio.to_thread(importlib.import_module, "treecall.tools.sources.mcp")
        from treecall.tools.sources.mcp import open_mcp

        return await open_mcp(source, source.mcp)
    if source.http:
        return [declared_tool(source, source.http)], HttpTransport(source)
    if source.toolbench:
        found = await imported(source, import_toolbench, cache_dir)
        return found, RelayTransport(source, source.relay) if source.relay else RapidApiTransport(source)
    importer = import_postman if source.postman else import_openapi
    return await imported(source, importer, cache_dir), HttpTransport(source)
