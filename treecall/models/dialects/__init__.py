"""Holds the dialects: the ways to tell a model about tools, and to read its calls."""
