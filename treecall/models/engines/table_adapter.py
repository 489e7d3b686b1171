"""Finds the LoRA adapter that answers a guided run's narrow questions. See docs/adapter.md."""

from pathlib import Path

from treecall.config import EMBEDDED_MODEL, ModelConfig

SHIPPED = Path(__file__).parents[1] / "table-adapter"
SERVED_AS = "treecall-tables"
"""A server that lists a model of this name has a table adapter."""


def shipped_for(name: str | None) -> Path | None:
    return SHIPPED if name in (None, EMBEDDED_MODEL) and SHIPPED.is_dir() else None


def to_embed(config: ModelConfig) -> Path | None:
    if not (config.table_adapter and config.is_guided) or config.engine == "transformers":
        return None
    return shipped_for(config.name) if config.table_adapter is True else Path(config.table_adapter)
