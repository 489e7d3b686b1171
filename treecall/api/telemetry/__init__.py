"""Reports on the service with metrics and traces."""
