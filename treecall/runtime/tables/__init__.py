"""Runs SQL over the tables of APIs and attached files, from a statement to its requests and its result."""
