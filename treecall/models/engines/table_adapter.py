"""Finds the LoRA adapter that answers a guided run's narrow questions. See docs/adapter.md."""

from pathlib import Path

from treecall.config import EMBEDDED_MODEL, ModelConfig

SHIPPED = Path(__file__).parents[1] / "table-adapter"
SERVED_AS = "treecall-tables"
"""A server that lists a model of this name has a table adapter."""


def shipped_for(name: str | None) -> Path | None:
    return SHIPPED if name in (None, EMBEDDED_MODEL) and SHIPPED.is_dir() else None


def chosen_for(name: str | None, config: ModelConfig) -> Path | None:
    """Gives the folder that `model.table_adapter` stands for, with the model of this name."""
    if config.table_adapter is True:
        return shipped_for(name)
    return Path(config.table_adapter) if config.table_adapter else None


def to_embed(config: ModelConfig) -> Path | None:
    return chosen_for(config.name, config) if config.is_guided and config.engine != "transformers" else None
