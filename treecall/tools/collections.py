"""Which operation lists the records that a path's placeholder names."""

from collections.abc import Iterable

from treecall.tools.tool import Tool


def listing_for(tool: Tool, placeholder: str, among: Iterable[Tool]) -> Tool | None:
    """For `book` in `/shelves/{shelf}/books/{book}`, the read of `/shelves/{shelf}/books`."""
    folder, found, _ = tool.path.partition(f"/{{{placeholder}}}")
    reads = (one for one in among if one.method == "GET" and one.source == tool.source and found)
    return next((one for one in reads if one.path.rstrip("/") == folder), None)
