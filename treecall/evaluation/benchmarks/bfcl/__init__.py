"""Reads and scores the cases of the Berkeley Function Calling Leaderboard (BFCL)."""
