"""Fetches lists that come in pages, by how a tool pages and by what each reply says about the rest."""
