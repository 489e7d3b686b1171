"""Serves treecall as an MCP server."""
