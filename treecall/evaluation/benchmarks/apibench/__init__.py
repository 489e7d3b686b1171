"""APIBench, from the Gorilla paper: a line of Python that loads a fitting model from a hub."""
