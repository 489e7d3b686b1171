"""Published benchmarks: how their files are read, and how a model is scored on them."""
