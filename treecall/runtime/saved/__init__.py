"""Keeps saved tasks, which run again with no model, and their schedules."""
