"""Finds, reads and caches a source's documents."""
