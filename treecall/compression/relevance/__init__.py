"""Which fields and rows bear on the question."""
