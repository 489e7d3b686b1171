"""Where the docs have always said that `toolbench_name` is."""

from treecall.tools.sources.toolbench import toolbench_name

__all__ = ["toolbench_name"]
