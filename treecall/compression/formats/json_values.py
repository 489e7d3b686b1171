"""JSON that is read and written without changing a value."""

import json
import re
from collections.abc import Iterator
from typing import TypeAlias

Value: TypeAlias = "dict[str, Value] | list[Value] | str | bytes | bool | None"
"""Bytes are a number as it was written: a float would turn 1.10 into 1.1, and round a long decimal."""
Path: TypeAlias = tuple[str, ...]

_STRING_OR_SPACE = re.compile(r'("[^"\\]*+(?:\\.[^"\\]*+)*+")|\s+')
_SPACE = re.compile(r"\s*")
_WORDS = {True: "true", False: "false", None: "null"}


def parse(text: str) -> list[Value]:
    """One value, or one for each line of NDJSON. Raises `ValueError`, or `RecursionError` if very deep."""
    # The hooks are Python functions, because other threads can only run when the parser calls one.
    decoder = json.JSONDecoder(
        object_hook=lambda fields: fields,
        parse_int=_number,
        parse_float=_number,
        parse_constant=_number,
        strict=False,
    )
    values: list[Value] = []
    text, at = text.strip(), 0
    while at < len(text):
        value, at = decoder.raw_decode(text, at)
        values.append(value)
        if len(values) > 1 and not isinstance(value, dict | list):
            raise ValueError("neither JSON nor NDJSON")
        if space := _SPACE.match(text, at):
            at = space.end()
    return values


def _number(written: str) -> bytes:
    return written.encode()


def minify(text: str) -> str:
    """Valid JSON without its spacing and needless escapes. Working on the text keeps repeated keys."""

    def shorten(match: re.Match[str]) -> str:
        string = match[1] or ""
        return dump(json.loads(string, strict=False)) if "\\" in string else string

    return _STRING_OR_SPACE.sub(shorten, text)


def dump(value: Value) -> str:
    if isinstance(value, str):
        return json.encoder.encode_basestring(value)
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, dict):
        return "{" + ",".join([f"{dump(key)}:{dump(member)}" for key, member in value.items()]) + "}"
    if isinstance(value, list):
        return "[" + ",".join([dump(member) for member in value]) + "]"
    return _WORDS[value]


def dump_start(value: Value, size: int) -> str:
    """At most `size` characters of `dump(value)`, at the cost of only those."""
    pieces, room = [], size
    for piece in _pieces(value, size):
        pieces.append(piece)
        room -= len(piece)
        if room <= 0:
            break
    return "".join(pieces)[:size]


def dump_within(value: Value, size: int) -> str | None:
    """None if it would be longer than `size`."""
    text = dump_start(value, size + 1)
    return text if len(text) <= size else None


def _pieces(value: Value, size: int) -> Iterator[str]:
    if isinstance(value, dict) and value:
        for at, (key, member) in enumerate(value.items()):
            yield f"{',' if at else '{'}{dump(key[:size])}:"
            yield from _pieces(member, size)
        yield "}"
    elif isinstance(value, list) and value:
        for at, member in enumerate(value):
            yield "," if at else "["
            yield from _pieces(member, size)
        yield "]"
    else:
        yield dump(value[:size] if isinstance(value, str) else value)


def bare(value: Value) -> str:
    """A value as text, a string without its quotes."""
    return value if isinstance(value, str) else dump(value)


def number(count: int) -> bytes:
    return b"%d" % count
