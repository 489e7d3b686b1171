"""Converts values on their way out of a program, as a call, and back into it, from a reply."""

import json
import re
from contextlib import suppress
from datetime import date, time
from decimal import Decimal
from typing import Any

from treecall.errors import InvalidCall
from treecall.isolation import yielding
from treecall.models.dialects.dialect import Call
from treecall.runtime.programs.placeholders import HELD_AS_TEXT
from treecall.runtime.programs.sandbox import Arguments
from treecall.tools import Reply, Tool
from treecall.tools.formats.decoding import decode, media_type
from treecall.tools.formats.documents import read_document, shown_value
from treecall.tools.formats.json_values import dump
from treecall.tools.http.endpoint import is_json
from treecall.tools.schema.arguments import plain_json
from treecall.tools.schema.numerals import read_float, with_floats
from treecall.tools.schema.stubs import bound

MAX_ARGUMENT_BYTES = 2**20
_DIGITS_OF_A_FLOAT = 16
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")

Decimals = dict[float, float]
"""The sandbox has only floats. These are the longer numbers that it was given, to be sent on as they were."""


def call_of(tool: Tool, arguments: Arguments, decimals: Decimals) -> Call:
    """Makes a call of a program's values. If they make no arguments, its `problem` says why."""
    try:
        text = json.dumps(bound(tool, *arguments), default=_as_json)
        if len(text) > MAX_ARGUMENT_BYTES:
            raise InvalidCall(f"The arguments are larger than {MAX_ARGUMENT_BYTES:,} bytes.")
        values = plain_json(json.loads(text))
        return Call(tool.name, with_floats(values, lambda number: decimals.get(number, number)))
    except InvalidCall as error:
        return Call(tool.name, problem=str(error))
    except (TypeError, ValueError, RecursionError):
        return Call(tool.name, problem="Arguments are texts, numbers, booleans, lists and dicts.")


def value_of(reply: Reply, drop: tuple[str, ...], decimals: Decimals) -> Any:
    """Gives a reply as parsed JSON or text, without the fields in `drop`, or None for an empty body."""

    def parse_float(written: str) -> float:
        if len(written) > _DIGITS_OF_A_FLOAT:
            decimals[float(written)] = read_float(written)
        return float(written)

    text = decode(reply.body, reply.content_type)
    if text is None:
        return f"(binary, {len(reply.body)} bytes, {media_type(reply.content_type) or 'unknown type'})"
    if drop:
        document = read_document(text, reply.content_type)
        if (shown := shown_value(document, drop)) is not document.value:
            text = shown if isinstance(shown, str) else dump(shown)
    if is_json(reply.content_type) or text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            value = json.loads(text, strict=False, parse_float=parse_float, object_hook=yielding)
            if _SURROGATE.search(text):  # The sandbox takes no half of a pair.
                return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
            return value
    return text or None


def _as_json(value: object) -> object:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, set | frozenset):
        return sorted(value, key=repr)  # The same in every process.
    if isinstance(value, Decimal):
        return str(value)
    if getattr(value, "name", None) == HELD_AS_TEXT:  # The sandbox hands out a proxy of the object.
        return f"{HELD_AS_TEXT}<{getattr(value, 'attributes', {}).get('_tc_path')}>"
    raise TypeError
