"""Files that come with a task or from an API. The model has only their ids."""
