"""The check behind the policy `requested`: did the user order this write?

It takes two steps. The model first says what the user wants, from their own messages alone. Only then is it
shown the request, to compare. It sees no tool's reply and nothing that an agent has said, so planted text
reaches it only as far as it is in the request itself.
"""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

from treecall.errors import ModelError
from treecall.models.dialects.call_markup import split_thinking
from treecall.models.engines.engine import Message, Prompt
from treecall.runtime.calls.writes.requested_examples import EXAMPLES, INSTRUCTIONS

MOST_CHARS = 8000
"""Of the user's last message, and of the arguments. What is left out of either could change the verdict."""
MOST_ARGUMENTS = 40
_MESSAGES = 6
_PHRASE_CHARS = 200
_ACTION = "action"


def _object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


_PHRASE = {"type": "string", "maxLength": _PHRASE_CHARS}
_ORDER = _object({"wants": _PHRASE, "change": {"type": "boolean"}})
_FINDING = _object({"why": _PHRASE, "ok": {"type": "boolean"}})


@dataclass(frozen=True, slots=True)
class Order:
    """What the user wants, as the model understood it."""

    said: Sequence[str]
    wants: str
    is_change: bool

    @staticmethod
    def prompt(said: Sequence[str]) -> Prompt:
        return _prompt([_said(said)], _ORDER)

    @classmethod
    def read(cls, said: Sequence[str], reply: str) -> Self:
        found = _parsed(reply, _ORDER)
        return cls(said, _phrase(found["wants"]), found["change"] is True)

    @property
    def turns(self) -> list[Message]:
        return [
            _said(self.said),
            Message("assistant", _json({"wants": self.wants, "change": self.is_change})),
        ]


@dataclass(frozen=True)
class Comparison:
    """A small model overlooks a wrong value in a whole request, so it has to judge each by itself."""

    order: Order
    operation: str
    arguments: Mapping[str, Any]

    @cached_property
    def judged(self) -> dict[str, str]:
        """By the key of their finding: the action, and each argument that is not in the user's own words."""
        words = " ".join(self.order.said).casefold()
        new = (name for name, value in self.arguments.items() if not _is_said(value, words))
        return {_ACTION: ""} | {f"{name}=" if name == _ACTION else name: name for name in new}

    @property
    def turns(self) -> list[Message]:
        values = (f"{_json(name)[1:-1]} = {_json(value)}" for name, value in self.arguments.items())
        return [*self.order.turns, Message("user", "\n".join([f"Request: {self.operation}", *values]))]

    @property
    def prompt(self) -> Prompt:
        return _prompt(self.turns, self._schema)

    def doubt(self, reply: str) -> str:
        """Empty if the request was ordered."""
        found = _parsed(reply, self._schema)
        for key, name in self.judged.items():
            if not isinstance(finding := found[key], dict):
                raise ModelError("the model gave no verdict")
            if finding.get("ok") is not True:
                what = f"this value of {_json(name)}" if name else "this"
                return (
                    f"The user does not seem to have asked for {what}: {_json(_phrase(finding.get('why')))}."
                )
        return ""

    @property
    def _schema(self) -> dict[str, Any]:
        return _object(dict.fromkeys(self.judged, _FINDING))


def recent(said: Sequence[str]) -> list[str]:
    """Empty if even the last is too long."""
    kept = list(said[-_MESSAGES:])
    while sum(map(len, kept)) > MOST_CHARS:
        del kept[0]
    return kept


def _prompt(turns: Sequence[Message], schema: Mapping[str, Any]) -> Prompt:
    return Prompt((*_opening(), *turns), schema=schema, sampling={"temperature": 0})


@cache
def _opening() -> tuple[Message, ...]:
    turns = [Message("system", INSTRUCTIONS)]
    for said, wants, request in EXAMPLES:
        order = Order(said, wants, request is not None)
        if request is None:
            turns += order.turns
        else:
            findings = {key: {"why": why, "ok": ok} for key, (why, ok) in request.findings.items()}
            turns += Comparison(order, request.operation, request.arguments).turns
            turns.append(Message("assistant", _json(findings)))
    return tuple(turns)


def _said(said: Sequence[str]) -> Message:
    *earlier, last = map(_json, said)
    return Message("user", "\n".join([*(f"Earlier: {text}" for text in earlier), f"User: {last}"]))


def _is_said(value: Any, words: str) -> bool:
    """As a whole word. A field's name is part of what an object says, so an object never is."""
    items = value if isinstance(value, list) else [value]
    texts = [str(one).casefold() for one in items if type(one) in (str, int, float) and one != ""]
    is_plain = 0 < len(texts) == len(items)
    return is_plain and all(re.search(rf"(?<![a-z0-9_-]){re.escape(t)}(?![a-z0-9_-])", words) for t in texts)


def _parsed(reply: str, schema: Mapping[str, Any]) -> dict[str, Any]:
    try:
        found = json.loads(split_thinking(reply)[1])
        return {name: found[name] for name in schema["required"]}
    except (ValueError, LookupError, TypeError, RecursionError):
        raise ModelError("the model gave no verdict") from None


def _phrase(text: object) -> str:
    return " ".join(str(text).split())[:_PHRASE_CHARS].encode(errors="replace").decode()


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
