"""Handles people's own credentials: those that a request passes, and those that signing in gives."""
