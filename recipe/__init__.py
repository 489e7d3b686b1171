"""Makes a table adapter from public APIs, as docs/adapter.md describes."""
