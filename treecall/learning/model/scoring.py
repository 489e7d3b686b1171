"""Scores a model on rows by the replies that they teach. Everything here blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import torch
from transformers import AutoTokenizer, DynamicCache

from treecall.learning.data.rows import Row
from treecall.learning.model.gradients import can_branch
from treecall.learning.model.sequences import Tokenizing
from treecall.models.engines.embedded.chat import shared_length
from treecall.models.engines.embedded.files import model_folder
from treecall.models.engines.embedded.weights import adapted, for_training
from treecall.progress import tracked


@dataclass(frozen=True, slots=True)
class Score:
    loss: float
    """The loss is the mean over a reply's tokens, and then over the rows."""
    exact: float
    """This is the share of the rows whose very reply the model would write."""


def score(rows: Sequence[Row], name: str, adapter: Path | None) -> Score:
    alike_together = sorted(rows, key=lambda row: [message.content for message in row.asked.messages])
    scores = list(map(_scorer(name, adapter), tracked(alike_together, "Scoring")))
    return Score(fmean(one.loss for one in scores), fmean(one.exact for one in scores))


def losses(rows: Sequence[Row], name: str, adapter: Path | None) -> list[float]:
    return list(map(loss_under(name, adapter), tracked(rows, "Measuring the loss")))


def loss_under(name: str, adapter: Path | None) -> Callable[[Row], float]:
    """Loads a model, and gives a function that measures its loss on a row."""
    scorer = _scorer(name, adapter)
    return lambda row: scorer(row).loss


def _scorer(name: str, adapter: Path | None) -> Callable[[Row], Score]:
    """Loads a model to score rows. The start that a row shares with the one before is read once."""
    folder = model_folder(name)
    model, tokenizing = for_training(folder), Tokenizing(AutoTokenizer.from_pretrained(folder))
    model = (adapted(model, adapter) if adapter else model).to("cuda" if torch.cuda.is_available() else "cpu")
    cache = DynamicCache() if can_branch(model) else None
    cached: list[int] = []

    @torch.inference_mode()
    def scored(row: Row) -> Score:
        asked, said = tokenizing.split(row.asked, row.taught)
        known = shared_length(cached, asked[:-1])
        if cache is not None:
            cache.crop(known - len(cached))
            cached[:] = (asked + said)[:-1]
        tokens = torch.tensor([asked + said], device=model.device)
        past = {"use_cache": False} if cache is None else {"cache": cache, "use_cache": True}
        logits = model(input_ids=tokens[:, known:-1], logits_to_keep=len(said), **past).logits[0].float()
        wanted = tokens[0, len(asked) :]
        return Score(
            torch.nn.functional.cross_entropy(logits, wanted).item(), float(logits.argmax(-1).equal(wanted))
        )

    return scored
