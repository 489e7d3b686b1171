"""Gathers what a run knows beside its task: who is asking, their facts, and the operator's instructions."""
