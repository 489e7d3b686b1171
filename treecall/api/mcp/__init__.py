"""treecall as an MCP server."""
