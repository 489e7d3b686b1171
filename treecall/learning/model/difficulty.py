"""How hard each row is for a model: its own mean loss on the reply. Everything here blocks."""

from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from transformers import AutoTokenizer

from treecall.learning.data.rows import Row
from treecall.learning.model.sequences import Tokenizing
from treecall.learning.progress import tracked
from treecall.models.engines.embedded.files import model_folder
from treecall.models.engines.embedded.weights import load_model


def losses(rows: Sequence[Row], name: str, adapter: Path | None) -> list[float]:
    return list(map(loss_under(name, adapter), tracked(rows, "Measuring the loss")))


def loss_under(name: str, adapter: Path | None) -> Callable[[Row], float]:
    """Loads the model."""
    folder = model_folder(name)
    model, tokenizing = load_model(folder, adapter), Tokenizing(AutoTokenizer.from_pretrained(folder))

    @torch.inference_mode()
    def loss(row: Row) -> float:
        asked, said = tokenizing.split(row.asked, row.taught)
        tokens = torch.tensor([asked + said], device=model.device)
        logits = model(input_ids=tokens[:, :-1], logits_to_keep=len(said), use_cache=False).logits[0]
        return torch.nn.functional.cross_entropy(logits.float(), tokens[0, len(asked) :]).item()

    return loss
