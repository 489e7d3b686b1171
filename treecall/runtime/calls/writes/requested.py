"""The check behind the policy `requested`: did the user order this write?

The model sees the user's own messages and the request. It sees no reply of any tool, and nothing that a model
has said, so text that was planted in a record reaches it only as far as it is in the request itself.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Message, Prompt
from treecall.retriever.text import summary
from treecall.tools import Tool

MOST_CHARS = 8000
"""Of the messages, and of the arguments. What is left out of either could change the verdict."""
_MESSAGES = 6
_WHY_CHARS = 300

_INSTRUCTIONS = "TODO"
_EXAMPLES: list[tuple[list[str], str, dict[str, Any], dict[str, Any]]] = []
_SCHEMA = {
    "type": "object",
    "properties": {"why": {"type": "string"}, "ordered": {"type": "boolean"}},
    "required": ["why", "ordered"],
    "additionalProperties": False,
}


@dataclass(frozen=True, slots=True)
class Verdict:
    ordered: bool
    why: str

    @classmethod
    def read(cls, reply: str) -> Self | None:
        try:
            found = json.loads(split_thinking(reply)[1])
        except (ValueError, RecursionError):
            return None
        if not isinstance(found, dict) or not isinstance(found.get("ordered"), bool):
            return None
        return cls(found["ordered"], " ".join(str(found.get("why", "")).split())[:_WHY_CHARS])


def check_prompt(said: Sequence[str], tool: Tool, arguments: Mapping[str, Any]) -> Prompt | None:
    """None if it is too long to be checked."""
    recent = list(said[-_MESSAGES:])
    while recent and sum(map(len, recent)) > MOST_CHARS:
        del recent[0]
    if not recent or len(json.dumps(arguments, ensure_ascii=False)) > MOST_CHARS:
        return None
    turns = [Message("system", _INSTRUCTIONS)]
    for words, operation, given, verdict in _EXAMPLES:
        turns += Message("user", _case(words, operation, given)), Message("assistant", json.dumps(verdict))
    asked = _case(recent, f"{tool.method} {tool.path}: {summary(tool) or tool.name}", arguments)
    return Prompt((*turns, Message("user", asked)), schema=_SCHEMA, sampling={"temperature": 0})


def _case(said: Sequence[str], operation: str, arguments: Mapping[str, Any]) -> str:
    lines = [f"User: {json.dumps(text, ensure_ascii=False)}" for text in said]
    return "\n".join([*lines, f"Request: {operation}", json.dumps(arguments, ensure_ascii=False)])
