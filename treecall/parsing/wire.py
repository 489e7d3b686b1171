"""Reads and writes the JSON that programs send to each other, quickly."""

import json
from typing import Any

import msgspec

_decode, _encode = msgspec.json.Decoder().decode, msgspec.json.Encoder().encode


def load(data: bytes | str) -> Any:
    """Parses one JSON value, and raises `ValueError` for anything else."""
    try:
        return _decode(data)
    except RecursionError:
        raise ValueError("the JSON is nested too deeply") from None


def is_json(data: bytes | str) -> bool:
    try:
        load(data)
    except ValueError:
        return False
    return True


def dump(value: object) -> bytes:
    try:
        return _encode(value)
    except (TypeError, UnicodeError):
        # Half of a surrogate pair can arrive in any API's reply or document.
        return json.dumps(value, ensure_ascii=False, default=dict).encode(errors="replace")
