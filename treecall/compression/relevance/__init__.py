"""Judges which fields and rows of a reply bear on the question."""
