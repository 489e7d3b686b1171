"""Plays dialogues among a simulated user, an assistant and simulated tools."""
