"""Credentials: adding them to requests, and keeping them out of everything else."""
