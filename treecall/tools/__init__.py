"""Imports tools from API documents, checks a call's arguments, and sends its request."""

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
    """Imports `Catalog` on first use.

    It brings the HTTP clients, which a worker that reads replies can do without.
    """
    if name != "Catalog":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return import_module("treecall.tools.catalog").Catalog
