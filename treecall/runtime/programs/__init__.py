"""Runs the turns that are Python programs: checked, sandboxed, rehearsed for approval, and resumable."""
