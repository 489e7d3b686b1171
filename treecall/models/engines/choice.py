"""Makes the engine that the configuration chooses. No other place makes that choice."""

from treecall.config import ModelConfig
from treecall.models.engines.embedded import EmbeddedEngine
from treecall.models.engines.engine import Engine
from treecall.models.engines.remote.engine import RemoteEngine

_TASKS_AT_ONCE = 4


def engine_for(config: ModelConfig) -> Engine:
    """Gives the configured engine, which has neither connected nor loaded anything yet."""
    return RemoteEngine(config) if config.url else EmbeddedEngine(config)


def tasks_at_once(config: ModelConfig) -> int:
    """Says how many tasks a batch should run at once.

    It is no more than there are slots, since a run's clock goes on while it waits for one.
    """
    return engine_for(config).capabilities.slots or _TASKS_AT_ONCE
