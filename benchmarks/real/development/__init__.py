"""These services are for development: read their tasks and failures, and tune on them freely."""
