"""SQL over the tables of APIs and of attached files: from a statement to its requests, and to its result."""
