"""A run's events, their store, and what is worked out from them."""
