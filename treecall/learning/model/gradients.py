"""Takes a supervised step on the CPU with as little arithmetic as possible, and the usual gradients.

Most tokens of a step are the instructions and the tools, which the batch's sequences share and which take no
loss. So the shared start is read once, and only the positions that are taught go through the output layer.
Short sequences go through the model together, since every pass has to read all the weights.
"""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache, DynamicLayer

from treecall.learning.model.sequences import Tokenized
from treecall.models.engines.embedded.chat import shared_length

States = list[tuple[torch.Tensor, torch.Tensor]]
"""The states are the keys and the values of each layer."""

_MOST_TOKENS_TOGETHER = 1024


def add_gradients(model: Any, batch: Sequence[Tokenized]) -> float:
    """Adds a batch's gradients, and gives its mean loss on the taught tokens. Long sequences go one at a
    time."""
    branches = can_branch(model)
    start = shared_start(batch) if branches else 0
    if branches and start + sum(len(one.tokens) - start for one in batch) <= _MOST_TOKENS_TOGETHER:
        return in_one_pass(model, batch, start)
    states = read(model, batch[0].tokens[:start]) if start else []
    # Each sequence leaves its gradient on these, and the sum then goes back through the start.
    leaves = [tuple(state.detach().requires_grad_() for state in layer) for layer in states]
    count, total = sum(sum(one.taught[1:]) for one in batch), 0.0
    for one in batch:
        tokens = torch.tensor(one.tokens[start:])
        before = torch.tensor(one.taught[start + 1 :]).nonzero()[:, 0]
        past = {"cache": DynamicCache(leaves), "use_cache": True} if start else {"use_cache": False}
        logits = model(input_ids=tokens[None, :-1], logits_to_keep=before, **past).logits[0]
        loss = torch.nn.functional.cross_entropy(logits.float(), tokens[before + 1], reduction="sum") / count
        torch.autograd.backward(loss)
        total += loss.item()
    flat = zip((s for layer in states for s in layer), (s for layer in leaves for s in layer), strict=True)
    if trained := {state: leaf.grad for state, leaf in flat if state.requires_grad and leaf.grad is not None}:
        torch.autograd.backward(list(trained), list(trained.values()))
    return total


def in_one_pass(model: Any, batch: Sequence[Tokenized], start: int, states: States | None = None) -> float:
    """Adds a batch's gradients in one pass, and gives its loss.

    What each sequence has after the shared start, or its `states`, goes in one row, and a mask hides each
    from the others.
    """
    places = [(0, at) for at in range(start)]
    places += ((row, at) for row, one in enumerate(batch) for at in range(start, len(one.tokens) - 1))
    rows, positions = torch.tensor(places).T
    is_visible = ((rows[:, None] == rows) | (positions < start)) & (positions[:, None] >= positions)
    known = start if states else 0
    mask = torch.where(is_visible[known:], 0, -torch.inf).to(model.dtype)
    places, positions = places[known:], positions[known:]
    past = {"cache": DynamicCache(states), "use_cache": True} if states else {"use_cache": False}
    taught = [place for place, (row, at) in enumerate(places) if batch[row].taught[at + 1]]
    logits = model(
        input_ids=torch.tensor([[batch[row].tokens[at] for row, at in places]]),
        position_ids=positions[None],
        attention_mask=mask[None, None],
        logits_to_keep=torch.tensor(taught),
        **past,
    ).logits[0]
    wanted = torch.tensor([batch[row].tokens[at + 1] for row, at in map(places.__getitem__, taught)])
    loss = torch.nn.functional.cross_entropy(logits.float(), wanted)
    torch.autograd.backward(loss)
    return loss.item()


def can_branch(model: Any) -> bool:
    """Says whether the model's state is just the keys and values of every token so far."""
    cache = DynamicCache(config=model.config.get_text_config())
    return all(type(layer) is DynamicLayer for layer in cache.layers)


def shared_start(batch: Sequence[Tokenized]) -> int:
    """Gives the length of a batch's shared start, which ends before the first position whose prediction is
    taught."""
    ends = (min(shared_length(batch[0].tokens, one.tokens), one.taught.index(True) - 1) for one in batch)
    return max(min(ends), 0) if batch[1:] else 0


def read(model: Any, tokens: list[int]) -> States:
    cache = DynamicCache()
    model(input_ids=torch.tensor([tokens]), cache=cache, use_cache=True, logits_to_keep=1)
    return [(layer.keys, layer.values) for layer in cache.layers]
