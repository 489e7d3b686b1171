"""Holds the lock for transformers, which is not safe to import or load a model with in two threads."""

import threading

TRANSFORMERS = threading.RLock()
"""The embedded engine and an encoder that needs torch start together, and each holds this lock."""
