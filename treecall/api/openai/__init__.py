"""Serves OpenAI's chat, responses and models routes."""
