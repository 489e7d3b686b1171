"""Takes a small model through a task by narrow questions: which table, and then which statement."""
