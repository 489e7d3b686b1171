"""Imports Swagger 2.0 and OpenAPI 3 documents."""

from treecall.tools.sources.openapi.sources import import_openapi

__all__ = ["import_openapi"]
