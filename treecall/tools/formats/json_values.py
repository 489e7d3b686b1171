"""Reads and writes JSON without changing any value."""

import json
import re
from typing import TypeAlias

import msgspec

from treecall.tools.schema.numerals import Numeral, exact_json

Value: TypeAlias = "dict[str, Value] | list[Value] | str | int | float | bool | None"
Path: TypeAlias = tuple[str, ...]

_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)++"|"[^"]*+"')
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


def _float(text: str) -> float:
    value = float(text)
    return value if repr(value) == text and "e" not in text else Numeral(text)


_DECODER = msgspec.json.Decoder(float_hook=_float)
_LENIENT = json.JSONDecoder(parse_float=_float, parse_constant=Numeral, strict=False)
encoded = msgspec.json.Encoder(enc_hook=lambda numeral: msgspec.Raw(numeral.text)).encode


def parse(text: str) -> list[Value]:
    """Parses one JSON value, or one for each line of NDJSON.

    Raises `ValueError`, or `RecursionError` if the value is very deep.
    """
    try:
        values: list[Value] = _DECODER.decode_lines(text)
    except msgspec.DecodeError:
        # APIs also send NaN, raw line breaks in a text, and halves of surrogate pairs.
        if _SURROGATE.search(text):
            text = exact_json(_LENIENT.decode(text)).encode(errors="replace").decode()
        return [_LENIENT.decode(text)]
    if not values or (values[1:] and not all(isinstance(value, dict | list) for value in values)):
        raise ValueError("neither JSON nor NDJSON")
    return values


def minify(text: str) -> str:
    """Takes the spacing and needless escapes out of JSON. Working on the text keeps repeated keys."""
    try:
        text = msgspec.json.format(text, indent=-1)
    except msgspec.DecodeError:
        return text.strip()
    return _STRING.sub(lambda string: dump(json.loads(string[0])), text) if "\\" in text else text


def dump(value: Value) -> str:
    return encoded(value).decode()


def are_all_same(values: list[Value]) -> bool:
    """Says whether values are written alike. In Python 0 equals false, and two decimals may be one float."""
    return values.count(values[0]) == len(values) and encoded(values) == encoded(values[:1] * len(values))


def bare(value: Value) -> str:
    """Writes a value as JSON, but a string without its quotes."""
    return value if isinstance(value, str) else dump(value)
