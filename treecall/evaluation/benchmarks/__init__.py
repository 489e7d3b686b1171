"""Reads the files of published benchmarks, and scores a model on them."""
