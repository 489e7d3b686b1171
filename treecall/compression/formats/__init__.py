"""Finds the files and the tables in a reply."""
