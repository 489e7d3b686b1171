"""Limits how much text a task may have, since everything that is done with a task grows with that."""

import asyncio
from collections.abc import Callable, Sequence
from typing import ParamSpec, TypeVar

from treecall.errors import RequestError
from treecall.models.engines.engine import Message

P = ParamSpec("P")
T = TypeVar("T")

MAX_TEXT = 1_000_000
MAX_REASON = 10_000
_MOST_CHARS_ON_LOOP = 20_000
_KEPT_AFTER_A_CUT = MAX_TEXT * 3 // 4
"""A cut leaves room to spare, so that the next messages need no cut, and share the conversation's start."""


def check_length(chars: int, what: str, param: str, most: int = MAX_TEXT) -> None:
    if chars > most:
        fix = "shorten it, or send the bulk as a file" if most == MAX_TEXT else "shorten it"
        message = f"{what} has {chars:,} characters, and the limit is {most:,}; {fix}."
        raise RequestError(message, param=param, code="string_above_max_length")


def within_limit(conversation: Sequence[Message]) -> list[Message]:
    """Drops a conversation's oldest turns until it fits. Too long instructions or a last turn are refused."""
    instructions = sum(len(one.content) for one in conversation if one.role == "system")
    check_length(instructions, "The text of the instructions", "instructions")
    size, from_turn = 0, dict[int, int]()
    for at, one in reversed(list(enumerate(conversation))):
        size += 0 if one.role == "system" else len(one.content)
        if one.role == "user":
            from_turn[at] = size
    last = max(from_turn, default=0)
    check_length(from_turn.get(last, size), "The task", "input")
    if size <= MAX_TEXT:
        return list(conversation)
    first = min((at for at, chars in from_turn.items() if chars <= _KEPT_AFTER_A_CUT), default=last)
    return [one for at, one in enumerate(conversation) if at >= first or one.role == "system"]


def latest_within_limit(texts: Sequence[str]) -> list[str]:
    room, kept = MAX_TEXT, []
    for text in reversed(texts):
        if (room := room - len(text)) < 0:
            break
        kept.append(text)
    return kept[::-1]


async def sized(chars: int, work: Callable[P, T], *given: P.args, **named: P.kwargs) -> T:
    """Does work on so much text in a thread, unless changing threads would cost more than the work."""
    if chars <= _MOST_CHARS_ON_LOOP:
        return work(*given, **named)
    return await asyncio.to_thread(work, *given, **named)
