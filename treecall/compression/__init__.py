"""Fits an API's reply into a number of tokens, and reads what was left out."""

from treecall.compression.focus import Focus
from treecall.compression.observation import Observation, compress
from treecall.compression.read_reply import READ_REPLY, read

__all__ = ["READ_REPLY", "Focus", "Observation", "compress", "read"]
