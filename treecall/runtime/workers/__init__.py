"""Which process runs which run, and what a serving process does in the background."""
