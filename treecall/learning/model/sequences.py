"""Turns rows into tokens, by the encoder that the embedded engine prompts with."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from jinja2 import TemplateError

from treecall.errors import ConfigError
from treecall.models.engines.embedded.chat import ChatEncoder, shared_length
from treecall.models.engines.engine import Message, Prompt

_OPENING_TOKENS = 6
"""This many tokens may differ, as a template may open a finished turn and an unwritten one differently."""


@dataclass(frozen=True, slots=True)
class Tokenized:
    tokens: list[int]
    taught: list[bool]
    """This marks the tokens that the loss is taken on."""

    @classmethod
    def of(cls, asked: list[int], said: list[int]) -> Self:
        return cls(asked + said, [False] * len(asked) + [True] * len(said))


class Tokenizing:
    def __init__(self, tokenizer: Any) -> None:
        if not tokenizer.chat_template:
            raise ConfigError("the model has no chat template; train its instruct version")
        self._chat = ChatEncoder(tokenizer)
        self._ends = {number for number, token in tokenizer.added_tokens_decoder.items() if token.special}

    def split(self, prompt: Prompt, reply: Message) -> tuple[list[int], list[int]]:
        """Gives the tokens of the prompt as it is served, and those of the reply to the end of its turn."""
        try:
            asked, whole = self._chat.encode(prompt), self._chat.encode(prompt, reply)
            start = shared_length(asked, whole)
            if len(asked) - start <= _OPENING_TOKENS:
                asked = asked[:start]
            else:  # Mistral's templates move the system message and the tools once there is a reply.
                start = shared_length(whole, self._chat.encode(prompt, Message("assistant", "")))
        except TemplateError as error:
            raise ConfigError(
                f"the model's chat template refuses a row ({error}); try another --dialect"
            ) from error
        said = whole[start:]
        said = said[: max((at for at, token in enumerate(said, 1) if token in self._ends), default=None)]
        if reply.tool_calls and whole == self._chat.encode(prompt, Message("assistant", reply.content)):
            raise ConfigError(
                "this model's chat template drops tool calls; make the data with --dialect json"
            )
        if not (asked and said):
            raise ConfigError("the model's chat template drops a row's reply; try another --dialect")
        return asked, said

    def sequence(self, prompt: Prompt, reply: Message) -> Tokenized:
        return Tokenized.of(*self.split(prompt, reply))


def merged(sequences: Iterable[Tokenized]) -> list[Tokenized]:
    """Merges each sequence into one that extends it, so that a path's last step teaches all of its steps."""
    kept: list[Tokenized] = []
    # In this order, whatever extends a sequence comes just before it.
    for one in sorted(sequences, key=lambda one: one.tokens, reverse=True):
        if kept and kept[-1].tokens[: len(one.tokens)] == one.tokens:
            kept[-1].taught[: len(one.taught)] = map(max, zip(kept[-1].taught, one.taught, strict=False))
        else:
            kept.append(Tokenized(one.tokens, list(one.taught)))
    return kept
