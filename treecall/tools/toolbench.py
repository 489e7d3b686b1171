"""Exports `toolbench_name` at the path that the docs give."""

from treecall.tools.sources.toolbench import toolbench_name

__all__ = ["toolbench_name"]
