"""Adapts TRL's trainers to rows that are tokenized already, and to the cheaper steps that a CPU needs."""

from collections.abc import Sequence
from typing import Any

import torch
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from treecall.learning.model.gradients import add_gradients, backward, mean_loss
from treecall.learning.model.openings import Openings
from treecall.learning.model.sequences import Tokenized

IGNORED = -100
"""This label marks a token that takes no loss."""

Inputs = dict[str, torch.Tensor]


def supervised(settings: dict[str, Any], *, has_fixed_openings: bool) -> tuple[Any, Any]:
    """Gives a trainer's class, and its config."""
    if (config := SFTConfig(**settings)).device.type != "cpu":
        return SFTTrainer, config
    return _SFTAfterOpenings if has_fixed_openings else _FrugalSFT, SFTConfig(**_in_whole_batches(settings))


def by_preference(settings: dict[str, Any], *, has_fixed_openings: bool) -> tuple[Any, Any]:
    """Gives a trainer's class, and its config."""
    # Without the supervised term, the better replies grow less likely too, and a model gives up on all.
    settings = settings | {"loss_type": ["sigmoid", "sft"]}
    if (config := DPOConfig(**settings)).device.type != "cpu" or not has_fixed_openings:
        return _TokenizedDPO, config
    return _DPOAfterOpenings, DPOConfig(**_in_whole_batches(settings))


def _in_whole_batches(settings: dict[str, Any]) -> dict[str, Any]:
    batch = settings["gradient_accumulation_steps"]
    return settings | {"per_device_train_batch_size": batch, "gradient_accumulation_steps": 1}


class _FrugalSFT(SFTTrainer):  # type: ignore[misc]
    def training_step(self, model: Any, inputs: Inputs, *_: Any, **__: Any) -> torch.Tensor:
        return torch.tensor(add_gradients(model.train(), _unpadded(inputs, inputs["labels"] != IGNORED)))


class _SFTAfterOpenings(SFTTrainer):  # type: ignore[misc]
    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        rows = self.train_dataset
        self._openings = Openings(
            [Tokenized(one["input_ids"], [label != IGNORED for label in one["labels"]]) for one in rows]
        )

    def _get_train_sampler(self, *_: Any) -> list[int]:
        return self._openings.in_batches(self.args.per_device_train_batch_size, self.args.seed)

    def training_step(self, model: Any, inputs: Inputs, *_: Any, **__: Any) -> torch.Tensor:
        batch = _unpadded(inputs, inputs["labels"] != IGNORED)
        return backward(mean_loss(self._openings.likelihoods(model.train(), batch), batch))


class _TokenizedDPO(DPOTrainer):  # type: ignore[misc]
    def _prepare_dataset(self, dataset: Any, *_: Any, **__: Any) -> Any:
        return dataset


class _DPOAfterOpenings(_TokenizedDPO):
    """Takes TRL's loss, but reads a pair's prompt once for both of its replies, and its opening seldom."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        pairs = [_sides(one) for one in self.train_dataset]
        self._openings = Openings([chosen for chosen, _ in pairs])
        # The reference is the model as it is now, before any checkpoint is loaded.
        sides = [side for pair in pairs for side in pair]
        before = self._openings.measure(self.model, sides)
        self._reference = {tuple(one.tokens): value for one, value in zip(sides, before, strict=True)}

    def _get_train_sampler(self, *_: Any) -> list[int]:
        return self._openings.in_batches(self.args.per_device_train_batch_size, self.args.seed)

    def training_step(self, model: Any, inputs: Inputs, *_: Any, **__: Any) -> torch.Tensor:
        batch = _unpadded(inputs, inputs["completion_mask"].bool())  # The chosen replies are the first half.
        now = self._openings.likelihoods(model.train(), batch)
        chosen, rejected = (now - torch.tensor([self._reference[tuple(one.tokens)] for one in batch])).chunk(
            2
        )
        preference = -torch.nn.functional.logsigmoid(self.beta * (chosen - rejected)).mean()
        return backward(preference + mean_loss(now[: len(chosen)], batch[: len(chosen)]))


def _sides(pair: dict[str, list[int]]) -> Sequence[Tokenized]:
    return [Tokenized.of(pair["prompt_ids"], pair[side]) for side in ("chosen_ids", "rejected_ids")]


def _unpadded(inputs: Inputs, taught: torch.Tensor) -> list[Tokenized]:
    rows = zip(inputs["input_ids"], taught, inputs["attention_mask"].bool(), strict=True)
    return [Tokenized(tokens[real].tolist(), marks[real].tolist()) for tokens, marks, real in rows]
