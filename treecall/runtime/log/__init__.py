"""A run's events: how they are stored, and the state, effects and report that are folded from them."""
