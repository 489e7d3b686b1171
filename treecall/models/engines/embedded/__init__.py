"""Runs a model inside treecall, on llama.cpp or on transformers, with no model server to set up."""

from treecall.models.engines.embedded.engine import EmbeddedEngine

__all__ = ["EmbeddedEngine"]
