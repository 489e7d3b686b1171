"""A tool's arguments: checking them, and showing them to a model."""
