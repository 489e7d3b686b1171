"""Building a request and sending it: transport, retries and circuit breakers."""
