"""Stores a run's events, and folds its state, effects and report from them."""
