"""Carrying out the model's calls: policy, the write gate, the ledger and the built-in tools."""
