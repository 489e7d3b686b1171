"""Builds requests and sends them, with retries and circuit breakers."""
