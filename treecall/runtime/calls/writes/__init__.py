"""Checks each write before it is sent: its policy, whether it was `requested`, and a person's approval."""
