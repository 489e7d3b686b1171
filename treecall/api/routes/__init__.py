"""Serves treecall's own HTTP API, with one module for each group of routes."""
