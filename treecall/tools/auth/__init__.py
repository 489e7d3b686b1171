"""Adds credentials to requests, and keeps them out of everything else."""
