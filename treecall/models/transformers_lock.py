"""transformers is not safe to import, or to load a model with, from two threads at once."""

import threading

TRANSFORMERS = threading.RLock()
"""The embedded engine and an encoder that needs torch start together, and each holds this lock."""
