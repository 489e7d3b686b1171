"""Learns a last layer for an encoder, which moves queries nearer to their tools. Everything here blocks.

The layers below stay as they are, so each text passes through them once, and a CPU is enough.
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from treecall.learning.progress import tracked
from treecall.retriever.encoder import Encoder, Floats

_BATCH = 256
_HARD_NEGATIVES = 8
_SAMPLE = 512
"""Tools that stand for the catalog, when a query's mean similarity and its spread are taken."""
_SCALE = 0.8
"""Log odds for each standard deviation. A low value asks for margins wide enough to outvote a stray word."""


class Projected(Encoder):
    """A copy of an encoder that no search shares, since it is about to change."""

    def fit(
        self,
        queries: Floats,
        tools: Floats,
        answers: list[list[int]],
        *,
        epochs: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        """Takes this encoder's vectors, and for each query the rows of its right tools."""
        from sentence_transformers.sentence_transformer.modules import Dense, Normalize

        device, width = self._model.device, tools.shape[1]
        asked, catalog = torch.from_numpy(queries).to(device), torch.from_numpy(tools).to(device)
        dense = Dense(
            width, width, activation_function=None, init_weight=torch.eye(width), init_bias=torch.zeros(width)
        ).to(device)

        def project(vectors: Tensor) -> Tensor:
            return torch.nn.functional.normalize(dense.linear(vectors))

        chance = torch.Generator().manual_seed(seed)
        orders = (torch.randperm(len(asked), generator=chance) for _ in range(epochs))
        batches = [batch for order in orders for batch in torch.split(order, _BATCH)]
        optimizer = torch.optim.Adam(dense.parameters(), lr=learning_rate)
        schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, len(batches))
        for batch in tracked(batches, "Training"):
            right = torch.zeros(len(batch), len(catalog), dtype=torch.bool, device=device)
            for row, at in enumerate(batch.tolist()):
                right[row, answers[at]] = True
            vectors = project(asked[batch])
            with torch.no_grad():
                chosen = candidates(vectors @ project(catalog).T, right)
            sample = torch.randperm(len(catalog), generator=chance)[:_SAMPLE]
            usual = vectors @ project(catalog[sample]).T
            _loss(self._model, vectors, project(catalog[chosen]), right[:, chosen], usual).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        if not isinstance(self._model[-1], Normalize):  # The new layer has learnt from unit vectors.
            self._model.append(Normalize())
        self._model.extend([dense.to(self._model.dtype), Normalize()])

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)


def candidates(similarities: Tensor, right: Tensor, negatives: int = _HARD_NEGATIVES) -> Tensor:
    """A batch's distinct tools: each query's right ones, and the wrong ones that it ranks highest."""
    hardest = similarities.masked_fill(right, -torch.inf).topk(min(negatives, right.shape[1])).indices
    return right.any(dim=0).index_fill(0, hardest.flatten(), True).nonzero().flatten()


def _loss(model: Any, queries: Tensor, tools: Tensor, right: Tensor, usual: Tensor) -> Any:
    """Each right tool competes once with each tool that is wrong for its query.

    They compete as in the ranking: in standard deviations of `usual`, a query's similarities at large.
    """
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    asked, answer = right.nonzero(as_tuple=True)
    spread = (usual.var(dim=1, keepdim=True) + 1e-8).sqrt()[asked]
    # The loss scores a query against every pair's positive and then against the tools, which hold those
    # positives again. Of the first, only its own counts; of the second, only the wrong ones.
    ignored = torch.cat([~torch.eye(len(asked), dtype=torch.bool, device=right.device), right[asked]], 1)
    loss = MultipleNegativesRankingLoss(
        model, _SCALE, lambda a, b: (a @ b.T / spread).masked_fill(ignored, -torch.inf)
    )
    return loss.compute_loss_from_embeddings([queries[asked], tools[answer], tools], None)
