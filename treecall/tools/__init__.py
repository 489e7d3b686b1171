"""Tools: import them from API documents, check a call's arguments, and send the request."""

from treecall.tools.catalog import Catalog
from treecall.tools.http.messages import Reply, Request
from treecall.tools.schema.signatures import signature
from treecall.tools.schema.slim import slim_schema
from treecall.tools.tool import Skipped, Tool

__all__ = ["Catalog", "Reply", "Request", "Skipped", "Tool", "signature", "slim_schema"]
