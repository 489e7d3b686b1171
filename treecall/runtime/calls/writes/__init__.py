"""What a write passes before it is sent: its policy, the check of `requested`, and a person's approval."""
