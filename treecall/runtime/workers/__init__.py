"""Decides which process has a run: taking it over, following it, and recovering it from one that died."""
