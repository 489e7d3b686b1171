"""Makes and checks training data."""
