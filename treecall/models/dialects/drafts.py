"""Finds the part of an unfinished reply that is sure to be the start of its answer."""

import json
import re

from treecall.models.dialects.call_markup import split_thinking

_PREAMBLE_CHARS = 200
"""Before a call, a model may say what it is about to do. Text that is longer than this is an answer."""
_MARKUP = re.compile(r"<[a-z|\uff5c/]|<$|\[(?:[A-Z_]*$|TOOL_CALLS)|```|`+$|^[\[{]|^\w+\(")
_JSON_ANSWER = re.compile(r'\s*\{\s*"answer"\s*:\s*"((?:[^"\\]|\\[^u]|\\u[0-9a-fA-F]{4})*)')


def in_prose(text: str, *, may_call: bool) -> str:
    if "<think>".startswith(text.lstrip()):
        return ""
    text = split_thinking(text)[1]
    if not may_call:
        return text
    if markup := _MARKUP.search(text):
        text = text[: markup.start()].rstrip()
    return text if len(text) > _PREAMBLE_CHARS else ""


def in_json(text: str) -> str:
    if (begun := _JSON_ANSWER.match(split_thinking(text)[1])) is None:
        return ""
    try:
        answer: str = json.loads(f'"{begun[1]}"', strict=False)
    except ValueError:
        return ""
    # The other half of a surrogate pair has yet to come.
    return re.sub(r"[\ud800-\udfff].*", "", answer, flags=re.DOTALL)
