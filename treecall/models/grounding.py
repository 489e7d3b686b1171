"""Holds a small model to arguments that it has grounds for. Left free, it makes them up."""

import re
from typing import Any

from treecall.models.dialect import Transcript

_MAX_CHOICES = 200
_ID = re.compile(r"(^|[_-])(id|ID)$|[a-z](Id|ID)$")
# Whole numbers, not the parts of a decimal, a date or a word.
_NUMBER = re.compile(r"(?<![^\W_])(?<!\d[.:-])\d{1,15}(?![^\W_]|[.:-]\d)")
_WORD = re.compile(r"[^\W_]{3,}")
_ENDING = re.compile(r"(?<=\w{3})(ing|ed|es|e|s)$")
_QUANTITY = re.compile(r"(?<![^\W_])\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|half)\b")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_PLUMBING = re.compile(r"[_$]|[A-Z]\w*-[A-Z]")
_SEARCH_TEXT = re.compile(r"q|query|search|term|keywords?|text")


def seen_numbers(transcript: Transcript) -> list[int]:
    texts = [message.content for message in transcript.conversation]
    texts += [text for step in transcript.steps for text in step.observations if not text.startswith("HTTP ")]
    return list(dict.fromkeys(int(number) for text in texts for number in _NUMBER.findall(text)))


def grounded(arguments: dict[str, Any], numbers: list[int]) -> dict[str, Any] | None:
    """The arguments' schema with its integer ids narrowed. None if it requires one and none has been seen."""
    if len(numbers) > _MAX_CHOICES:
        return arguments
    fields = dict(arguments["properties"])
    for name, field in arguments["properties"].items():
        if field.get("type") != "integer" or "enum" in field or not _ID.search(name):
            continue
        if numbers:
            fields[name] = {"type": "integer", "enum": numbers}
        elif name in arguments.get("required", ()):
            return None
        else:
            del fields[name]
    return {**arguments, "properties": fields}


def without_idle_options(
    arguments: dict[str, Any], transcript: Transcript, *, write: bool = False
) -> dict[str, Any]:
    """A schema less the optional arguments that the user has given no cause for.

    A small model fills them with junk. In a write, or where nothing is required, they may be the tool's whole
    point, so only those that look like plumbing go.
    """
    said = " ".join(message.content for message in transcript.conversation).lower()
    words, required = _stems(said), arguments.get("required", ())

    def has_cause(name: str, field: dict[str, Any]) -> bool:
        if name in required or ((write or not required) and not _PLUMBING.match(name)):
            return True
        if field.get("type") in ("integer", "number"):
            return _QUANTITY.search(said) is not None
        # Any word of the task could be the value of a text, if the model is told what the text is for.
        is_text = field.get("type") != "boolean" and "enum" not in field
        if is_text and field.get("description") and not _PLUMBING.match(name):
            return True
        own = _stems(f"{_HUMP.sub(' ', name)} {field.get('enum', '')}".lower())
        return not words.isdisjoint(own) or bool(_SEARCH_TEXT.fullmatch(name))

    return {**arguments, "properties": {n: f for n, f in arguments["properties"].items() if has_cause(n, f)}}


def _stems(text: str) -> set[str]:
    return {_ENDING.sub("", word) for word in _WORD.findall(text)}
