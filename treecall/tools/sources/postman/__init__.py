"""The importer for Postman collections, versions 2.0 and 2.1."""

from treecall.tools.sources.postman.collection import import_postman

__all__ = ["import_postman"]
