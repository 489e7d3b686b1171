"""A self-hosted agent runtime: an open model, your HTTP APIs, and a search that gets the task done."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from treecall.agent import Agent, Pending, Run

__all__ = ["Agent", "Pending", "Run"]


def __getattr__(name: str) -> object:
    """Imports the public names when they are first used, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'treecall' has no attribute {name!r}")
    return getattr(import_module("treecall.agent"), name)
