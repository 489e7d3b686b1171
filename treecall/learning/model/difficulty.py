"""How hard each row is for a model: its own mean loss on the reply. Everything here blocks."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoTokenizer

from treecall.learning.data.rows import Row
from treecall.learning.model.sequences import Tokenizing
from treecall.learning.progress import tracked
from treecall.models.engines.embedded.files import model_folder
from treecall.models.engines.embedded.weights import load_model


@torch.inference_mode()
def losses(rows: Sequence[Row], name: str, adapter: Path | None) -> list[float]:
    folder = model_folder(name)
    model, tokenizing = load_model(folder, adapter), Tokenizing(AutoTokenizer.from_pretrained(folder))
    found = []
    for row in tracked(rows, "Measuring the loss"):
        asked, said = tokenizing.split(row.asked, row.taught)
        tokens = torch.tensor([asked + said], device=model.device)
        logits = model(input_ids=tokens[:, :-1], logits_to_keep=len(said), use_cache=False).logits[0]
        found.append(torch.nn.functional.cross_entropy(logits.float(), tokens[0, len(asked) :]).item())
    return found
