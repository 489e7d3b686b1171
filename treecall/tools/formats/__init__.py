"""Reads a reply's body, whatever its format, as values or as text."""
