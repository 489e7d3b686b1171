"""Holds the engines, which run a model on a server or inside treecall itself."""
