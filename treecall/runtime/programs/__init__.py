"""Turns that are Python programs: checked, sandboxed, rehearsed for approval, and resumed from the log."""
