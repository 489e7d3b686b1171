"""Defines the configuration's shape and defaults, and reads it."""

from treecall.config.loading import load_config, parse_config
from treecall.config.section import Section, describe_problem, explain, is_url
from treecall.config.settings import (
    EMBEDDED_MODEL,
    Budget,
    Config,
    ModelConfig,
    PlannerConfig,
    RetrievalConfig,
)
from treecall.config.sources import SourceConfig

__all__ = [
    "EMBEDDED_MODEL",
    "Budget",
    "Config",
    "ModelConfig",
    "PlannerConfig",
    "RetrievalConfig",
    "Section",
    "SourceConfig",
    "describe_problem",
    "explain",
    "is_url",
    "load_config",
    "parse_config",
]
