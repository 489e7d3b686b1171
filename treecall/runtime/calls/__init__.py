"""Carrying out the model's calls: policy, the write gate and the built-in tools."""
