"""Guesses the next tokens from earlier ones, so that one pass of the model can settle several.

Calls and answers mostly quote the prompt, and a pass over a few tokens costs little more than a pass over one
(prompt lookup decoding). Each token is still chosen from its own logits, the same up to rounding.
"""

from collections.abc import Callable, Sequence

import torch

from treecall.models.embedded.prefixes import Prefixes, PrefixTree, shared_length

_LONGEST_MATCH = 26


def guess(tokens: Sequence[int]) -> list[int]:
    """What followed the last time that the text ended as it does now. A longer match earns a longer guess."""
    ending = tokens[: -_LONGEST_MATCH - 1 : -1]
    matches = (
        (shared_length(tokens[max(end - _LONGEST_MATCH, 0) : end][::-1], ending), end)
        for end in range(1, len(tokens))
        if tokens[end - 1] == tokens[-1]
    )
    length, end = max(matches, default=(0, len(tokens)))
    return list(tokens[end : end + 2 + length // 2])


class Lookahead:
    """Reads one output. `read(tokens, n)` extends `prefixes`, and gives the logits after the last n."""

    def __init__(
        self, read: Callable[[list[int], int], torch.Tensor], prefixes: Prefixes, context: int
    ) -> None:
        self._read = read
        self._prefixes = prefixes
        self._context = context
        self._guessed: list[int] = []
        self._logits = torch.empty(0)

    def after(self, unread: list[int]) -> torch.Tensor:
        """The logits of the token that follows `unread`."""
        prefixes, right = self._prefixes, shared_length(self._guessed, unread)
        if right == len(unread):
            self._guessed, self._logits = self._guessed[right:], self._logits[right:]
            return self._logits[0]
        unread = unread[right:]
        if isinstance(prefixes, PrefixTree):  # The other kind cannot take a wrong guess back.
            prefixes.drop(len(self._guessed) - right)
            known = prefixes.tokens + unread
            self._guessed = guess(known)[: self._context - len(known)]
        self._logits = self._read(unread + self._guessed, len(self._guessed) + 1)
        return self._logits[0]
