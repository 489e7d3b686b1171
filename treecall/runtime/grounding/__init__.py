"""Links a task's words to the records, tables and columns that they are about. No model has a part in it."""
