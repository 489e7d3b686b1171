"""The records behind an API's operations: collections, with their keys, names and columns."""
