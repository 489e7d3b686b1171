"""APIBench, from the Gorilla paper, asks for a line of Python that loads a fitting model from a hub."""
