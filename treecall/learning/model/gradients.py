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
    """Adds a batch's gradients, and gives its mean loss on the taught tokens. Long sequences go singly."""
    branches = can_branch(model)
    start = shared_start(batch) if branches else 0
    if branches and start + sum(len(one.tokens) - start for one in batch) <= _MOST_TOKENS_TOGETHER:
        return backward(mean_loss(likelihoods(model, batch), batch)).item()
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
        total += backward(loss).item()
    flat = zip((s for layer in states for s in layer), (s for layer in leaves for s in layer), strict=True)
    if trained := {state: leaf.grad for state, leaf in flat if state.requires_grad and leaf.grad is not None}:
        torch.autograd.backward(list(trained), list(trained.values()))
    return total


def likelihoods(
    model: Any, batch: Sequence[Tokenized], start: int = 0, states: States | None = None
) -> torch.Tensor:
    """Gives the log-probability of each sequence's taught tokens, from one pass.

    The sequences go in one row, with each start that some of them share only once, and a mask hides each
    from the others. `states` are those after the first `start` tokens, which are then not read again.
    """
    places: dict[tuple[int, int], int] = {}  # A place is known by the one before it, and by its token.
    paths = []
    for one in batch:
        path = [-1]
        for token in one.tokens[:-1]:
            path.append(places.setdefault((path[-1], token), len(places)))
        paths.append(torch.tensor(path[1:]))
    is_visible = torch.zeros(len(places), len(places), dtype=torch.bool)
    for steps in paths:
        is_visible[steps[:, None], steps] = torch.ones(len(steps), len(steps), dtype=torch.bool).tril()
    taught = [torch.tensor(one.taught[1:]) for one in batch]
    before = torch.cat([steps[marks] for steps, marks in zip(paths, taught, strict=True)])
    wanted = torch.cat(
        [torch.tensor(one.tokens[1:])[marks] for one, marks in zip(batch, taught, strict=True)]
    )
    past = {"cache": DynamicCache(states), "use_cache": True} if states else {"use_cache": False}
    logits = model(
        input_ids=torch.tensor([[token for _, token in places][start:]]),
        position_ids=is_visible[None, start:].sum(-1) - 1,
        attention_mask=torch.where(is_visible[None, None, start:], 0, -torch.inf).to(model.dtype),
        logits_to_keep=before - start,
        **past,
    ).logits[0]
    each = -torch.nn.functional.cross_entropy(logits.float(), wanted, reduction="none")
    return torch.stack([some.sum() for some in torch.split(each, [int(marks.sum()) for marks in taught])])


def mean_loss(likelihoods: torch.Tensor, batch: Sequence[Tokenized]) -> torch.Tensor:
    return -likelihoods.sum() / sum(sum(one.taught[1:]) for one in batch)


def backward(loss: torch.Tensor) -> torch.Tensor:
    """Adds a loss's gradients, and gives its value."""
    torch.autograd.backward(loss)
    return loss.detach()


def can_branch(model: Any) -> bool:
    """Says whether the model's state is just the keys and values of every token so far."""
    cache = DynamicCache(config=model.config.get_text_config())
    return all(type(layer) is DynamicLayer for layer in cache.layers)


def shared_start(batch: Sequence[Tokenized]) -> int:
    """Gives the length of a batch's shared start, up to the first position whose prediction is taught."""
    ends = (min(shared_length(batch[0].tokens, one.tokens), one.taught.index(True) - 1) for one in batch)
    return max(min(ends), 0) if batch[1:] else 0


def read(model: Any, tokens: list[int]) -> States:
    cache = DynamicCache()
    model(input_ids=torch.tensor([tokens]), cache=cache, use_cache=True, logits_to_keep=1)
    return [(layer.keys, layer.values) for layer in cache.layers]
