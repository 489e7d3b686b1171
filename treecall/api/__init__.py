"""Holds the HTTP service, and what its front ends share with the terminal."""
