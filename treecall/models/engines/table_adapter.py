"""Finds the LoRA adapter that answers a guided run's narrow questions. See docs/adapter.md."""

from pathlib import Path

from treecall.config import ModelConfig

SERVED_AS = "treecall-tables"
"""A server that lists a model of this name has a table adapter."""


def to_embed(config: ModelConfig) -> Path | None:
    """Gives the folder of the table adapter that the embedded model is to load, if there is one."""
    return Path(config.table_adapter) if isinstance(config.table_adapter, str) and config.is_guided else None
