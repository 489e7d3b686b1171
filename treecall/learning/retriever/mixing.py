"""Fits how much each kind of evidence counts, to labelled queries. Everything here blocks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from treecall.retriever.dense import DenseIndex
from treecall.retriever.encoder import Floats
from treecall.retriever.intents import read_intents
from treecall.retriever.mix import KINDS, ApiMix, Mix
from treecall.retriever.ranking import DEPTH, Ranker

_STEPS = 60


@dataclass(frozen=True, slots=True)
class LabelledQuery:
    evidence: Floats
    apis: NDArray[np.intp]
    """This is the API of each candidate, numbered from 0."""
    weights: Floats
    """This is how much each of the query's intents counts."""
    needs: Floats
    """This has a row for each thing that the query needs, with a 1 for each candidate that would do."""


def case_of(ranker: Ranker, dense: DenseIndex, query: str, needs: Sequence[Collection[str]]) -> LabelledQuery:
    pool, apis, weights, evidence = ranker.evidence.gather(read_intents([query]), DEPTH, dense, None)
    rows = np.array([[ranker.tools[at].name in need for at in pool] for need in needs], np.float32)
    return LabelledQuery(
        evidence, np.unique(apis, return_inverse=True)[1], weights / weights.sum(), rows[rows.any(axis=1)]
    )


def fit_mix(cases: Sequence[LabelledQuery], start: Mix, caution: float) -> Mix:
    """Fits a mix by maximum likelihood. `caution` holds it near `start`, which matters with few cases."""
    usual = torch.from_numpy(start.weights)
    mix = usual.clone().requires_grad_()
    is_used = torch.tensor([[True] * len(KINDS), [kind in ApiMix.model_fields for kind in KINDS]])
    tensors = [list(map(torch.from_numpy, (one.evidence, one.apis, one.weights, one.needs))) for one in cases]
    optimizer = torch.optim.LBFGS([mix], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = caution * (mix - usual).square().sum()
        for evidence, apis, weights, needs in tensors:
            beliefs = needs @ (weights @ _beliefs(evidence, apis, mix * is_used))
            total = total - (beliefs + 1e-9).log().sum() / max(len(needs), 1)
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    within, among = ({k: round(w, 2) for k, w in zip(KINDS, row, strict=True)} for row in mix.tolist())
    return Mix(**within, among_apis=ApiMix(**{kind: among[kind] for kind in ApiMix.model_fields}))


def _beliefs(evidence: torch.Tensor, apis: torch.Tensor, mix: torch.Tensor) -> torch.Tensor:
    """Does what the ranking's `log_beliefs` does, with gradients and without the logarithm."""
    within, among = (evidence @ mix.T).double().softmax(dim=1).unbind(dim=2)

    def of_api(shares: torch.Tensor) -> torch.Tensor:
        return torch.zeros_like(shares).index_add(1, apis, shares)[:, apis]

    return (of_api(among) * within / of_api(within).clamp_min(1e-100)).float()
