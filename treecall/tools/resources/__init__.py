"""Reads an API's operations as collections of records, with their keys, names and columns."""
