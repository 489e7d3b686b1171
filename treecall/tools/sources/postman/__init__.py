"""Imports Postman collections of versions 2.0 and 2.1."""

from treecall.tools.sources.postman.collection import import_postman
from treecall.tools.sources.postman.transport import PostmanTransport

__all__ = ["PostmanTransport", "import_postman"]
