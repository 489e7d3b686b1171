"""Turns evidence into belief in two steps: which API a request is for, and which of that API's tools."""

import numpy as np
from numpy.typing import NDArray

from treecall.retriever.encoder import Floats


def log_beliefs(evidence: Floats, apis: NDArray[np.intp], weights: Floats) -> Floats:
    """Spreads one unit of belief for each intent over the candidates. `weights` are those of a `Mix`."""
    within, among = evidence @ weights[0], evidence @ weights[1]
    of_api = _log_sums(among, apis) - _log_sums(among, np.zeros_like(apis))
    return np.asarray(of_api + within - _log_sums(within, apis), np.float32)


def softmax(odds: Floats) -> Floats:
    raised = np.exp(odds - odds.max(axis=-1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=-1, keepdims=True), np.float32)


def _log_sums(odds: Floats, groups: NDArray[np.intp]) -> Floats:
    """Gives each candidate the logarithm of the summed odds of its group."""
    order = np.argsort(groups, kind="stable")
    known, starts = np.unique(groups[order], return_index=True)
    sums = np.logaddexp.reduceat(odds[:, order], starts, axis=1)
    return np.asarray(sums[:, np.searchsorted(known, groups)], np.float32)
