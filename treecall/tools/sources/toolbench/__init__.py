"""Imports ToolBench's descriptions of RapidAPI services, and calls them directly or through a relay."""

from treecall.tools.sources.toolbench.calling import RapidApiTransport, RelayTransport
from treecall.tools.sources.toolbench.names import toolbench_name
from treecall.tools.sources.toolbench.services import import_toolbench

__all__ = ["RapidApiTransport", "RelayTransport", "import_toolbench", "toolbench_name"]
