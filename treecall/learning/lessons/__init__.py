"""Teaches a small model the narrow questions of a guided run, from tasks whose right statement is known."""
