"""API-Bank: the next call in a recorded dialogue."""
