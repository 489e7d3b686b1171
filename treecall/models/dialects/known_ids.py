"""Keeps a small model from making up an integer id, which may well be that of some other record."""

import re
from collections.abc import Sequence

from treecall.models.dialects.dialect import Transcript
from treecall.tools.schema.json_schema import Schema

_ID_NAME = re.compile(r"(?:^|[_-])(?:id|ID)$|[a-z]I[dD]$")
# Not a part of a word, a date, a time or a decimal. Scripts without spaces put letters right beside one.
_WHOLE_NUMBER = re.compile(r"(?<![A-Za-z_0-9])(?<![0-9][.:-])[0-9]{1,20}(?![A-Za-z_0-9]|[.:-][0-9])")
_MOST_CHOICES = 200


def numbers_seen(transcript: Transcript) -> list[int]:
    """In the conversation and in the results. An error may only echo a guess."""
    results = (text for step in transcript.steps for text in step.observations)
    texts = [
        *(message.content for message in transcript.conversation),
        *(text for text in results if not text.startswith(("HTTP ", "Not sent."))),
    ]
    return list(dict.fromkeys(int(number) for text in texts for number in _WHOLE_NUMBER.findall(text)))


def with_ids_among(arguments: Schema, numbers: Sequence[int]) -> Schema | None:
    """None if the arguments require an id, and there is no number that it could be."""
    ids = [name for name, field in arguments["properties"].items() if _is_integer_id(name, field)]
    if not ids or len(numbers) > _MOST_CHOICES:
        return arguments
    if numbers:
        choice = {"type": "integer", "enum": list(numbers)}
        return arguments | {"properties": arguments["properties"] | dict.fromkeys(ids, choice)}
    if not set(ids).isdisjoint(arguments.get("required", ())):
        return None
    rest = {name: field for name, field in arguments["properties"].items() if name not in ids}
    return arguments | {"properties": rest}


def _is_integer_id(name: str, field: Schema) -> bool:
    types = {branch.get("type") for branch in field.get("anyOf", [field])} - {"null"}
    return types == {"integer"} and "enum" not in field and _ID_NAME.search(name) is not None
