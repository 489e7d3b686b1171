"""Fits a ridge regression from an encoder's vectors to the kinds of a few written examples."""

import numpy as np

from treecall.retriever.encoder import Floats


def fitted(inputs: Floats, kinds: np.ndarray, ridge: float) -> tuple[Floats, Floats]:
    """Gives the mean of the inputs, and the weights for an input's difference from it."""
    mean = inputs.mean(axis=0)
    centred = inputs - mean
    gram = centred @ centred.T + ridge * np.eye(len(centred))
    return mean, np.asarray(centred.T @ np.linalg.solve(gram, kinds - kinds.mean(axis=0)), np.float32)


def lines_of(examples: str) -> list[str]:
    return [line.strip() for line in examples.strip().splitlines()]
