"""Builds what the model is shown, and makes the calls to it."""
