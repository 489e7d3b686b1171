"""Trains on rows that open with one of a few long, fixed texts, without reading that text at every step.

The model's state after an opening is taken as given: no gradient goes back through it, and it is read anew
only every few steps. That is not exact, and takes a third of the time.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, islice
from random import Random
from typing import Any

import torch

from treecall.learning.model.gradients import States, likelihoods, read, shared_start
from treecall.learning.model.sequences import Tokenized

_TELLING_TOKENS = 96
"""Rows that share so many first tokens have the same opening."""
_STEPS_FOR_A_READING = 5
_MEASURED_TOGETHER = 12


class Openings:
    def __init__(self, sequences: Sequence[Tokenized]) -> None:
        self._groups = _by_opening(sequences)
        self._lengths = {
            key: shared_start([sequences[at] for at in some]) for key, some in self._groups.items()
        }
        self._states: dict[tuple[int, ...], tuple[States, int]] = {}

    def in_batches(self, size: int, seed: int) -> list[int]:
        """Orders the sequences so that each batch has one opening. A few come twice, to fill a batch."""
        random, batches = Random(seed), []
        for group in self._groups.values():
            endless = cycle(random.sample(group, len(group)))
            batches += [list(islice(endless, size)) for _ in range(0, len(group), size)]
        random.shuffle(batches)
        return [at for batch in batches for at in batch]

    def likelihoods(self, model: Any, batch: Sequence[Tokenized]) -> torch.Tensor:
        """Gives the log-probability of each reply in one of the batches, for a step of training."""
        key = _key(batch[0])
        states, uses_left = self._states.get(key, ([], 0))
        if not uses_left:
            states, uses_left = self._read(model, batch[0]), _STEPS_FOR_A_READING
        self._states[key] = states, uses_left - 1
        return likelihoods(model, batch, self._lengths[key], states)

    @torch.no_grad()
    def measure(self, model: Any, sequences: Sequence[Tokenized]) -> list[float]:
        """Gives the log-probability of each reply, under a model that is not changing."""
        found: dict[int, float] = {}
        for key, places in _by_opening(sequences).items():
            states = self._read(model, sequences[places[0]])
            for first in range(0, len(places), _MEASURED_TOGETHER):
                some = places[first : first + _MEASURED_TOGETHER]
                values = likelihoods(model, [sequences[at] for at in some], self._lengths[key], states)
                found |= zip(some, values.tolist(), strict=True)
        return [found[at] for at in range(len(sequences))]

    @torch.no_grad()
    def _read(self, model: Any, sequence: Tokenized) -> States:
        length = self._lengths[_key(sequence)]
        return read(model, sequence.tokens[:length]) if length else []


def _by_opening(sequences: Sequence[Tokenized]) -> dict[tuple[int, ...], list[int]]:
    groups = defaultdict(list)
    for at, one in enumerate(sequences):
        groups[_key(one)].append(at)
    return groups


def _key(sequence: Tokenized) -> tuple[int, ...]:
    return tuple(sequence.tokens[: min(_TELLING_TOKENS, sequence.taught.index(True))])
