"""Takes back the writes of a run, in a new run that makes no model call."""
