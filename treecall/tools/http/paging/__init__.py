"""Reads that come in pages: how a tool pages, what a reply says about the rest, and fetching all of it."""
