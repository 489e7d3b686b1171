"""Makes the table adapter that treecall ships. docs/adapter.md is its card."""
