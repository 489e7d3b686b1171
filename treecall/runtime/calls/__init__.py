"""Carries out the model's calls, with their policies, the write gate and the built-in tools."""
