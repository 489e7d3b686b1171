"""Writes the chosen parts within a number of tokens."""
