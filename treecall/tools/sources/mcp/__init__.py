"""Uses MCP servers as sources. Importing this package imports the SDK, which is slow."""

from treecall.tools.sources.mcp.calling import open_mcp

__all__ = ["open_mcp"]
