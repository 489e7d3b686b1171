"""Reads training data in OpenAI's or TRL's other formats as rows of one step each."""

from collections.abc import Iterator
from typing import Any

MAX_MESSAGES = 1000
"""A conversation may have this many messages. Each reply becomes a row, with all that came before it."""

_ROLES = {"developer": "system", "function": "tool"}
_REPLY_KEYS = ("completion", "chosen", "rejected")


def steps_of(record: Any) -> Iterator[Any]:
    """Yields a record's steps, or raises `ValueError`. A record in none of these formats is yielded as is."""
    match record:
        case {"input": {"messages": prompt} as given, "preferred_output": good, "non_preferred_output": bad}:
            yield _step(given, prompt=prompt, chosen=good, rejected=bad)
        case {"chosen": [_, _, *_] as chosen, "rejected": [_, _, *_] as rejected} if (
            chosen[:-1] == rejected[:-1]
        ):
            before = record["prompt"] if isinstance(record.get("prompt"), list) else []
            before = [] if before == chosen[: len(before)] else before
            yield _step(record, prompt=before + chosen[:-1], chosen=chosen[-1:], rejected=rejected[-1:])
        case {"prompt": list(prompt), "completion": [_, _, *_] as completion}:
            yield from _replies(record, prompt + completion, len(prompt))
        case {"prompt": _} if any(map(record.get, _REPLY_KEYS)):
            yield record | {
                key: _messages(record[key], key) for key in ("prompt", *_REPLY_KEYS) if key in record
            }
        case {"messages": list(messages)}:
            yield from _replies(record, messages, 1)
        case dict() if "prompt" not in record:
            raise ValueError("a row needs a list of `messages`, or a `prompt` and its reply")
        case _:
            yield record


def _replies(record: dict[str, Any], messages: list[Any], start: int) -> Iterator[dict[str, Any]]:
    if len(messages) > MAX_MESSAGES:
        raise ValueError(f"the conversation is over the limit of {MAX_MESSAGES:,} messages; split it")
    messages = list(map(_message, messages))
    taught = [
        at
        for at, one in enumerate(messages[start:], start)
        if isinstance(one, dict) and one.get("role") == "assistant" and one.get("weight") != 0
    ]
    if not taught:
        raise ValueError("there is no `assistant` message to learn from; add one, or remove the row")
    for at in taught:
        yield {"prompt": messages[:at], "completion": [messages[at]], **_shared(record)}


def _step(record: dict[str, Any], **parts: Any) -> dict[str, Any]:
    return {key: _messages(part, key) for key, part in parts.items()} | _shared(record)


def _shared(record: dict[str, Any]) -> dict[str, Any]:
    shared = {key: record[key] for key in ("tools", "task") if record.get(key)}
    if isinstance(functions := record.get("functions"), list):
        shared.setdefault("tools", [{"type": "function", "function": one} for one in functions])
    return shared


def _messages(part: Any, key: str) -> Any:
    if isinstance(part, str):
        return [{"role": "user" if key == "prompt" else "assistant", "content": part}]
    return list(map(_message, part)) if isinstance(part, list) else part


def _message(message: Any) -> Any:
    if not isinstance(message, dict):
        return message
    message = dict(message)
    if isinstance(role := message.get("role"), str):
        message["role"] = _ROLES.get(role, role)
    if call := message.pop("function_call", None):
        message["tool_calls"] = [{"type": "function", "function": call}]
    if isinstance(parts := message.get("content"), list):
        if not all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
            raise ValueError("a message has a part that is not text, such as an image; remove it")
        message["content"] = "".join(part["text"] for part in parts)
    return message
