"""Puts a history into plainer forms, for chat templates that refuse the usual one or lose a part of it."""

from collections.abc import Sequence
from dataclasses import replace

from treecall.models.engines.engine import Message

_FILLER = "..."


def one_call_a_turn(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Splits each turn of several calls into several turns, each followed by its result."""
    split: list[Message] = []
    waiting: list[Message] = []
    for message in messages:
        if len(message.tool_calls) > 1:
            first, *others = message.tool_calls
            split.append(replace(message, tool_calls=(first,)))
            waiting = [Message("assistant", "", (call,)) for call in others]
            continue
        if message.role == "tool" and waiting and split[-1].role == "tool":
            split.append(waiting.pop(0))
        split.append(message)
    return tuple(split)


def alternating(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Has the user speak first, and then only after the assistant has said something without a call.

    Words that follow a result stay the user's: inside it, they would teach the model to obey results.
    """
    turns: list[Message] = []
    for message in messages:
        last = turns[-1] if turns else Message("system", "")
        if message.role == last.role and message.role in ("user", "assistant") and not last.tool_calls:
            text = "\n\n".join(filter(None, [turns.pop().content, message.content]))
            message = replace(message, content=text)
        elif (last.role, message.role) == ("system", "assistant"):
            turns.append(Message("user", _FILLER))
        elif (last.role, message.role) == ("tool", "user"):
            turns.append(Message("assistant", _FILLER))
        turns.append(message)
    return tuple(turns)


def without_system(messages: Sequence[Message]) -> tuple[Message, ...]:
    """Moves the instructions to the start of the user's first message."""
    return alternating([replace(one, role="user") if one.role == "system" else one for one in messages])
