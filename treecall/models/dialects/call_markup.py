"""Reads tool calls: arguments as models really write them, and markup that a server left unparsed."""

import json
import re
from collections.abc import Collection, Iterator
from typing import Any

from treecall.models.dialects.dialect import Call
from treecall.tools.schema.numerals import read_float

MAX_DEPTH = 64

_MARKERS = re.compile(
    r"<tool_calls?>|<function_call>|<function=|\[TOOL_CALLS\]|<\|python_tag\|>|<\|tool_call|<\uff5ctool\u2581call"
)
_XML_CALL = re.compile(r"<function=([\w.-]+)>(.*?)</function>", re.DOTALL)
_XML_ARGUMENT = re.compile(r"<parameter=([^>]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_MISTRAL_CALL = re.compile(r"\[TOOL_CALLS\]([\w.-]+)(?:\[ARGS\])?(?=\{)")
_LAST_FENCE = re.compile(r"```\w*\s*([^`]*)(?:```)?\Z")
_PYTHONIC = re.compile(r"\[?\s*([\w-]+)\((?:\w+\s*=|\)).*(?<![.!?])\Z", re.DOTALL)
_OPENING = re.compile(r'\[\s*\{|\{\s*"')
_NAMED = re.compile(r'[\[\s]*\{\s*"name"\s*:\s*"([^"]+)"\s*,\s*"(?:arguments|parameters)"')
_DECODER = json.JSONDecoder(strict=False, parse_float=read_float)


def read_call(name: str, arguments: object, call_id: str = "") -> Call:
    """Reads one call. Missing or empty arguments are `{}`, and text is decoded, twice if need be."""
    name = name.encode(errors="replace").decode()
    try:
        for _ in range(2):
            if isinstance(arguments, str):
                arguments = _DECODER.decode(arguments) if arguments.strip() else None
    except (ValueError, RecursionError):
        return Call(name, id=call_id, problem="The arguments were not valid JSON.")
    if arguments in (None, []):
        arguments = {}
    if not isinstance(arguments, dict):
        return Call(name, id=call_id, problem="The arguments must be a JSON object of names and values.")
    if problem := json_problem(arguments):
        return Call(name, id=call_id, problem=f"The call {problem}.")
    return Call(name, arguments, call_id)


def json_problem(value: object) -> str | None:
    """Says what Python's parser let through that could be neither sent nor stored, if anything."""
    if _deeper_than(value, MAX_DEPTH):
        return f"nests more than {MAX_DEPTH} levels deep"
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return "holds NaN, Infinity or half a surrogate pair, which JSON does not allow"
    return None


def split_thinking(text: str) -> tuple[str, str]:
    """Splits a reply into the reasoning that a server left in it, and the rest.

    The chat template may have opened the tag.
    """
    thinking, closed, rest = text.partition("</think>")
    if closed or text.lstrip().startswith("<think>"):
        return thinking.strip().removeprefix("<think>").strip(), rest.strip()
    return "", text.strip()


def find_calls(text: str, tools: Collection[str]) -> tuple[str, list[Call]] | None:
    """Gives the prose before call markup and the calls in it, or None if there is no markup.

    Broken markup gives no calls. Without a marker, it must name a tool and be the whole text or its last code
    block, since answers hold JSON too.
    """
    if marker := _MARKERS.search(text):
        return text[: marker.start()].strip(), list(_marked_calls(text[marker.start() :]))
    fence = _LAST_FENCE.search(text)
    prose, code = (text[: fence.start()].strip(), fence[1].strip()) if fence and fence[1] else ("", text)
    calls = list(_json_calls(code)) if _OPENING.match(code) else []
    named = _NAMED.match(code) or _PYTHONIC.match(code)
    if any(call.name in tools for call in calls) or (named and named[1] in tools):
        return prose, calls
    return None


def json_values(text: str) -> Iterator[Any]:
    """Gives the JSON objects and lists of objects in a text, up to the first broken one."""
    position = 0
    while opening := _OPENING.search(text, position):
        try:
            value, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            return
        yield value


def calls_in(value: object) -> Iterator[Call]:
    for item in value if isinstance(value, list) else [value]:
        if isinstance(item, dict) and isinstance(item.get("function"), dict):
            item = item["function"]
        if isinstance(item, dict) and isinstance(item.get("name"), str):
            yield read_call(item["name"], item.get("arguments", item.get("parameters")))


def _marked_calls(text: str) -> Iterator[Call]:
    if found := _XML_CALL.findall(text):
        for name, body in found:
            pairs = _XML_ARGUMENT.findall(body)
            yield read_call(name, {key: _xml_value(value) for key, value in pairs} if pairs else body)
    elif named := list(_MISTRAL_CALL.finditer(text)):
        for match in named:
            yield read_call(match[1], text[match.end() :].partition("[TOOL_CALLS]")[0])
    else:
        yield from _json_calls(text)


def _json_calls(text: str) -> Iterator[Call]:
    for value in json_values(text):
        yield from calls_in(value)


def _xml_value(text: str) -> object:
    """Reads an XML argument. A scalar stays text, since only the tool's schema knows if 007 is a number."""
    try:
        return _DECODER.decode(text) if text.startswith(("{", "[")) else text
    except (ValueError, RecursionError):
        return text


def _deeper_than(value: object, limit: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return limit == 0 or any(_deeper_than(item, limit - 1) for item in items)
