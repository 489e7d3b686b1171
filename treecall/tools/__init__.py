"""Tools: import them from API documents, check a call's arguments, and send the request."""

from importlib import import_module
from typing import TYPE_CHECKING

from treecall.tools.http.messages import Reply, Request
from treecall.tools.schema.signatures import signature
from treecall.tools.schema.slim import slim_schema
from treecall.tools.tool import Skipped, Tool

if TYPE_CHECKING:
    from treecall.tools.catalog import Catalog

__all__ = ["Catalog", "Reply", "Request", "Skipped", "Tool", "signature", "slim_schema"]


def __getattr__(name: str) -> object:
    """The catalog brings the HTTP clients with it, which a worker that only reads replies can do without."""
    if name != "Catalog":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("treecall.tools.catalog").Catalog
