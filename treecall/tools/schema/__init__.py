"""Checks a tool's arguments, and shows them to a model."""
