"""transformers is not safe to import, or to load a model with, from two threads at once."""

import threading

TRANSFORMERS = threading.RLock()
"""Held by the embedded engine and by an encoder that needs torch, which start together."""
