"""Keeps the attention state of tokens that the model has read, so that it reads a prefix only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from transformers.cache_utils import Cache, DynamicCache, DynamicLayer

_GROWTH_TOKENS = 256


class Prefixes(Protocol):
    cache: Any
    """What the model reads and extends."""
    tokens: list[int]
    """The tokens in `cache`. Whoever runs the model appends to them."""

    def seek(self, tokens: Sequence[int]) -> None:
        """Make `cache` hold the longest known prefix of `tokens`."""

    def recover(self) -> None:
        """Discard what an interrupted pass left in `cache`."""


def prefixes_for(config: Any, spare_bytes: int) -> Prefixes:
    return PrefixTree(spare_bytes) if can_branch(config) else LatestPrefix(config)


def can_branch(config: Any) -> bool:
    """Whether the model's state is just the keys and values of every token so far."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)


class LatestPrefix:
    """For sliding windows and recurrent layers, whose state can be continued but not wound back."""

    def __init__(self, config: Any) -> None:
        self._config = config
        self.recover()

    def seek(self, tokens: Sequence[int]) -> None:
        if shared_length(self.tokens, tokens) < len(self.tokens):
            self.recover()

    def recover(self) -> None:
        self.cache = DynamicCache(config=self._config)
        self.tokens: list[int] = []


@dataclass(frozen=True, slots=True, eq=False)
class _Branch:
    """The state of `tokens[start:]`, as keys and values for each layer."""

    tokens: list[int]
    start: int
    states: list[tuple[torch.Tensor, torch.Tensor]]

    @property
    def size(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.states)


class PrefixTree:
    """One path is live in `cache`. The branches it left wait to be spliced back, up to `spare_bytes`."""

    def __init__(self, spare_bytes: int) -> None:
        self.cache = Cache(layer_class_to_replicate=_InPlaceLayer)
        self.tokens: list[int] = []
        self._spare_bytes = spare_bytes
        self._branches: list[_Branch] = []

    def seek(self, tokens: Sequence[int]) -> None:
        self._shelve(shared_length(self.tokens, tokens))
        while branch := self._next_branch(tokens):
            self._splice(branch, shared_length(branch.tokens, tokens))
        # A branch is shelved before the one that it grows from, so the oldest is always a leaf.
        excess = sum(branch.size for branch in self._branches) - self._spare_bytes
        while excess > 0:
            excess -= self._branches.pop(0).size

    def recover(self) -> None:
        for layer in self.cache.layers:
            layer.truncate(len(self.tokens))

    def drop(self, count: int) -> None:
        """Forget the live path's last tokens."""
        del self.tokens[len(self.tokens) - count :]
        self.recover()

    def _shelve(self, start: int) -> None:
        """Take the live path's tokens from `start` on out of the cache, and keep those that fit."""
        if start == len(self.tokens):
            return
        live = [(layer.keys, layer.values) for layer in self.cache.layers]
        token_bytes = _Branch(self.tokens, 0, live).size // len(self.tokens)
        end = min(len(self.tokens), start + self._spare_bytes // token_bytes)
        self._branches.append(_Branch(self.tokens[:end], start, _copy(live, start, end)))
        self.drop(len(self.tokens) - start)

    def _next_branch(self, tokens: Sequence[int]) -> _Branch | None:
        for branch in self._branches:
            if branch.start == len(self.tokens) < shared_length(branch.tokens, tokens):
                return branch
        return None

    def _splice(self, branch: _Branch, end: int) -> None:
        """Move the branch's tokens up to `end` to the live path. The rest stays on the shelf."""
        count = end - branch.start
        for layer, (keys, values) in zip(self.cache.layers, branch.states, strict=True):
            layer.update(keys[..., :count, :], values[..., :count, :])
        self.tokens = branch.tokens[:end]
        self._branches.remove(branch)
        if end < len(branch.tokens):
            self._branches.append(_Branch(branch.tokens, end, _copy(branch.states, count, None)))


class _InPlaceLayer(DynamicLayer):  # type: ignore[misc]
    """Appends into spare room, where its parent copies the whole context for every new token."""

    keys: torch.Tensor
    values: torch.Tensor

    def update(
        self, keys: torch.Tensor, values: torch.Tensor, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        start = self.get_seq_length()
        if not self.is_initialized:
            self.lazy_initialization(keys, values)
            self._key_room, self._value_room = keys[..., :0, :], values[..., :0, :]
        self._key_room = _written(self._key_room, start, keys)
        self._value_room = _written(self._value_room, start, values)
        self.truncate(start + keys.shape[-2])
        return self.keys, self.values

    def truncate(self, length: int) -> None:
        self.keys, self.values = self._key_room[..., :length, :], self._value_room[..., :length, :]


def _written(room: torch.Tensor, start: int, states: torch.Tensor) -> torch.Tensor:
    end = start + states.shape[-2]
    if end > room.shape[-2]:
        larger = room.new_empty(*room.shape[:-2], end + _GROWTH_TOKENS, room.shape[-1])
        larger[..., :start, :] = room[..., :start, :]
        room = larger
    room[..., start:end, :] = states
    return room


def _copy(
    states: list[tuple[torch.Tensor, torch.Tensor]], start: int, end: int | None
) -> list[tuple[torch.Tensor, torch.Tensor]]:
    return [(keys[..., start:end, :].clone(), values[..., start:end, :].clone()) for keys, values in states]


def shared_length(left: Sequence[int], right: Sequence[int]) -> int:
    differences = (index for index, (a, b) in enumerate(zip(left, right, strict=False)) if a != b)
    return next(differences, min(len(left), len(right)))
