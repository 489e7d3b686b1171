"""Fits how much each kind of evidence counts, to labelled queries. Everything here blocks."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import torch

from treecall.retriever.dense import DenseIndex
from treecall.retriever.encoder import Floats
from treecall.retriever.intents import read_intents
from treecall.retriever.mix import Mix
from treecall.retriever.ranking import DEPTH, Ranker

_STEPS = 60


@dataclass(frozen=True, slots=True)
class Case:
    evidence: Floats
    weights: Floats
    """Of its intents."""
    needs: Floats
    """A row for each thing that it needs, with a 1 for each candidate that would do."""


def case_of(ranker: Ranker, dense: DenseIndex, query: str, needs: Sequence[Collection[str]]) -> Case:
    pool, weights, evidence = ranker.evidence.gather(read_intents([query]), DEPTH, dense, None)
    rows = np.array([[ranker.tools[at].name in need for at in pool] for need in needs], np.float32)
    return Case(evidence, weights / weights.sum(), rows[rows.any(axis=1)])


def fit_mix(cases: Sequence[Case], start: Mix, caution: float) -> Mix:
    """By maximum likelihood. `caution` holds it near `start`, which matters when there are few cases."""
    usual = torch.tensor([weight for _, weight in start])
    mix = usual.clone().requires_grad_()
    tensors = [[torch.from_numpy(part) for part in (one.evidence, one.weights, one.needs)] for one in cases]
    optimizer = torch.optim.LBFGS([mix], max_iter=_STEPS, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        total = caution * (mix - usual).square().sum()
        for evidence, weights, needs in tensors:
            beliefs = needs @ (weights @ (evidence @ mix).softmax(dim=1))
            total = total - (beliefs + 1e-9).log().sum() / max(len(needs), 1)
        torch.autograd.backward(total)
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    return Mix(
        **{name: round(weight, 2) for name, weight in zip(Mix.model_fields, mix.tolist(), strict=True)}
    )
