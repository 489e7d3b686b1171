"""Splits a task into the things that it may ask for, by its punctuation alone."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from treecall.retriever.literals import without_values
from treecall.tools.resources.words import split_words

MAX_INTENTS = 8
_MAX_CHARS = 4000
_MESSAGES = 4
_OLDER_MESSAGE_WEIGHT = 0.4
_SHORTEST_PART = 12
_OPENING_WORDS, _OPENING_CHARS = 2, 24
_BREAK = re.compile(r"(?<=[.?!;])\s+|(?<=[\u3002\uff01\uff1f])|\n")


@dataclass(frozen=True, slots=True)
class Intent:
    text: str
    weight: float
    whole: int
    """This is the position of the intent that gives this one its context."""

    @property
    def words(self) -> str:
        return split_words(self.text)

    @property
    def gist(self) -> str:
        """Gives what the encoder reads: the words without the values that they quote."""
        return split_words(without_values(self.text))

    @property
    def opening(self) -> str:
        """Gives the first words, which tend to say what to do and which an encoder's average would drown."""
        return split_words(
            " ".join(self.text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS])[:_OPENING_CHARS]
        )


def texts_to_encode(intents: Sequence[Intent]) -> list[str]:
    """Gives the gist of each intent, and after those the opening of each."""
    return [*(intent.gist for intent in intents), *(intent.opening for intent in intents)]


def read_intents(messages: Sequence[str]) -> list[Intent]:
    """Gives the intents: the last message, its parts, and the earlier messages, which count ever less."""
    *earlier, last = [_both_ends(message) for message in messages if message.strip()][-_MESSAGES:] or [""]
    intents = [Intent(last, 1, 0)]
    if len(parts := _parts(last)) > 1:
        intents += (Intent(part, 1, 0) for part in parts)
    for age, message in enumerate(reversed(earlier), 1):
        intents.append(Intent(message, _OLDER_MESSAGE_WEIGHT**age, len(intents)))
    if earlier:
        # "Now delete it" says what to do, and the message before says to what.
        intents.append(Intent(f"{last} {earlier[-1]}", 1, len(intents)))
    return intents


def _both_ends(message: str) -> str:
    """Keeps both ends of a long message, since the request comes before or after what was pasted into it."""
    half = _MAX_CHARS // 2
    return message if len(message) <= _MAX_CHARS else f"{message[:half]}\n{message[-half:]}"


def _parts(task: str) -> list[str]:
    parts = list(dict.fromkeys(part.strip() for part in _BREAK.split(task) if len(part) >= _SHORTEST_PART))
    half = MAX_INTENTS // 2
    return parts if len(parts) <= MAX_INTENTS else parts[:half] + parts[-half:]
