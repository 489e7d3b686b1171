"""Trains an encoder to move queries nearer to their tools. Everything here blocks.

First its transformer is fine-tuned. That is slow on a CPU, so the rest is left to a new last layer, for
which each text passes through the transformer only once.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from sentence_transformers.util import batch_to_device
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from treecall.progress import tracked
from treecall.retriever.backends.torch_model import TorchModel
from treecall.retriever.encoder import Encoder, Floats, usual_prompts
from treecall.retriever.mix import FILE
from treecall.retriever.text import VIEW_WEIGHTS, VIEWS

_BATCH = 256
_HARD_NEGATIVES = 8
_TUNING_BATCH = 64
_TUNING_RATE = 1e-4
_TUNING_SCALE = 20.0
_TEXTS_AT_ONCE = 32
_SAMPLE = 512
"""This many tools stand for the catalog, when a query's mean similarity and its spread are taken."""
_SCALE = 0.8
"""These are the log odds for each standard deviation.

A low value asks for margins wide enough to outvote a stray word.
"""


class StudentEncoder(Encoder):
    """A student is a copy of an encoder that no search shares, since it is about to change."""

    def _load(self) -> TorchModel:
        backend = TorchModel(self.name, usual_prompts(self.name))
        self._model = backend.model
        return backend

    def fine_tune(
        self,
        queries: Sequence[str],
        tools: Sequence[Sequence[str]],
        answers: list[list[int]],
        hardest: list[int],
        *,
        epochs: int,
        seed: int,
    ) -> None:
        """Trains the transformer on the tools' views.

        Each query's right tools and a hard negative are given by row.
        """
        chance = torch.manual_seed(seed)  # Dropout draws from it too.
        batches = [batch.tolist() for batch in _shuffled(len(queries), _TUNING_BATCH, epochs, chance)]
        optimizer = torch.optim.AdamW(self._model.parameters(), lr=_TUNING_RATE)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
        self._model.train()
        for batch in tracked(batches, "Fine-tuning"):
            chosen = sorted({row for at in batch for row in (*answers[at], hardest[at])})
            right = torch.tensor(
                [[row in answers[at] for row in chosen] for at in batch], device=self._model.device
            )
            asked = self._with_gradients([queries[at] for at in batch], "query")
            seen = self._with_gradients([text for row in chosen for text in tools[row]], "document")
            offered = torch.nn.functional.normalize(
                seen.new_tensor(VIEW_WEIGHTS) @ seen.view(len(chosen), VIEWS, -1)
            )
            _loss(
                self._model, asked, offered, right, torch.full_like(asked[:, :1], _SCALE / _TUNING_SCALE)
            ).backward()
            torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        self._model.eval()

    def _with_gradients(self, texts: Sequence[str], role: str) -> Tensor:
        prompt = self._model.prompts.get(role) or ""
        # A batch is padded to its longest text.
        order = torch.tensor([len(text) for text in texts]).argsort()
        parts = []
        for part in torch.split(order, _TEXTS_AT_ONCE):
            features = self._model.preprocess([prompt + texts[at] for at in part])
            parts.append(self._model(batch_to_device(features, self._model.device))["sentence_embedding"])
        return torch.nn.functional.normalize(torch.cat(parts)[order.argsort()])

    def add_layer(
        self,
        queries: Floats,
        tools: Floats,
        answers: list[list[int]],
        *,
        epochs: int,
        learning_rate: float,
        seed: int,
    ) -> None:
        """Trains a new last layer on this encoder's vectors, given the rows of each query's right tools."""
        from sentence_transformers.sentence_transformer.modules import Dense, Normalize

        device, width = self._model.device, tools.shape[1]
        asked, catalog = torch.from_numpy(queries).to(device), torch.from_numpy(tools).to(device)
        dense = Dense(
            width, width, activation_function=None, init_weight=torch.eye(width), init_bias=torch.zeros(width)
        ).to(device)

        def project(vectors: Tensor) -> Tensor:
            return torch.nn.functional.normalize(dense.linear(vectors))

        chance = torch.Generator().manual_seed(seed)
        batches = _shuffled(len(asked), _BATCH, epochs, chance)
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
            spread = ((vectors @ project(catalog[sample]).T).var(dim=1, keepdim=True) + 1e-8).sqrt()
            _loss(self._model, vectors, project(catalog[chosen]), right[:, chosen], spread).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        if not isinstance(self._model[-1], Normalize):  # The new layer has learnt from unit vectors.
            self._model.append(Normalize())
        self._model.extend([dense.to(self._model.dtype), Normalize()])

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)
        (folder / FILE).write_text(self.mix.model_dump_json(indent=2), encoding="utf-8")


def _shuffled(count: int, size: int, epochs: int, chance: torch.Generator) -> list[Tensor]:
    orders = (torch.randperm(count, generator=chance) for _ in range(epochs))
    return [batch for order in orders for batch in torch.split(order, size)]


def candidates(similarities: Tensor, right: Tensor, negatives: int = _HARD_NEGATIVES) -> Tensor:
    """Gives a batch's distinct tools: each query's right ones, and the wrong ones that it ranks highest."""
    hardest = similarities.masked_fill(right, -torch.inf).topk(min(negatives, right.shape[1])).indices
    return right.any(dim=0).index_fill(0, hardest.flatten(), True).nonzero().flatten()


def _loss(model: Any, queries: Tensor, tools: Tensor, right: Tensor, spread: Tensor) -> Any:
    """Gives a loss in which each right tool competes once with each tool that is wrong for its query.

    They compete as in the ranking: in units of `spread`, that of a query's similarities at large.
    """
    from sentence_transformers.sentence_transformer.losses import MultipleNegativesRankingLoss

    asked, answer = right.nonzero(as_tuple=True)
    # The loss scores a query against every pair's positive and then against the tools, which hold those
    # positives again. Of the first, only its own counts; of the second, only the wrong ones.
    ignored = torch.cat([~torch.eye(len(asked), dtype=torch.bool, device=right.device), right[asked]], 1)
    loss = MultipleNegativesRankingLoss(
        model, _SCALE, lambda a, b: (a @ b.T / spread[asked]).masked_fill(ignored, -torch.inf)
    )
    return loss.compute_loss_from_embeddings([queries[asked], tools[answer], tools], None)
