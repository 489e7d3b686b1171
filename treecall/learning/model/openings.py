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

from treecall.learning.model.gradients import States, in_one_pass, read, shared_start
from treecall.learning.model.sequences import Tokenized

_TELLING_TOKENS = 96
"""Rows that share so many first tokens have the same opening."""
_STEPS_FOR_A_READING = 5


class Openings:
    def __init__(self, sequences: Sequence[Tokenized]) -> None:
        self._groups = defaultdict[tuple[int, ...], list[int]](list)
        for at, one in enumerate(sequences):
            self._groups[_key(one)].append(at)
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

    def add_gradients(self, model: Any, batch: Sequence[Tokenized]) -> float:
        key = _key(batch[0])
        states, uses_left = self._states.get(key, ([], 0))
        if not uses_left and self._lengths[key]:
            with torch.no_grad():
                states, uses_left = read(model, batch[0].tokens[: self._lengths[key]]), _STEPS_FOR_A_READING
        self._states[key] = states, max(uses_left - 1, 0)
        return in_one_pass(model, batch, self._lengths[key], states)


def _key(sequence: Tokenized) -> tuple[int, ...]:
    return tuple(sequence.tokens[:_TELLING_TOKENS])
