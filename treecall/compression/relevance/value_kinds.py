"""Tells what kind of thing a value is, and puts values of one kind in order."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import cast

from treecall.tools.formats.json_values import Value

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-][\d:]+)?)?")
_MAIL_DATE = re.compile(r"\w{3}, \d\d? \w{3} \d{4} \d\d:\d\d[\w :+-]*")
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d+)?(?:[eE][-+]?\d{1,3})?")
_LINK = re.compile(r"[a-z][a-z+]{1,9}://|/[\w.-]+(?:/|\.\w)|git@")
_EPOCH = datetime(1970, 1, 1)
_PHRASE_CHARS = 100
_WORD_CHARS = 24
_EXACT_AS_FLOAT = 2**53


class ValueKind(Enum):
    EMPTY = auto()
    FLAG = auto()
    NUMBER = auto()
    DATE = auto()
    LINK = auto()
    CODE = auto()
    """A code is a hash, a cursor or the like."""
    PHRASE = auto()
    PROSE = auto()
    LIST = auto()


def kind_of(value: Value) -> ValueKind:
    if isinstance(value, bool):
        return ValueKind.FLAG
    if isinstance(value, int | float):
        return ValueKind.NUMBER
    if not value:
        return ValueKind.EMPTY
    if isinstance(value, dict | list):
        return ValueKind.LIST
    if _NUMBER.fullmatch(value):
        return ValueKind.NUMBER
    if _ISO_DATE.fullmatch(value) or _MAIL_DATE.fullmatch(value):
        return ValueKind.DATE
    start = value[:_PHRASE_CHARS]
    if " " not in start and start.isascii():
        if _LINK.match(start):
            return ValueKind.LINK
        if len(value) > _PHRASE_CHARS or (len(value) >= _WORD_CHARS and start.rstrip("=").isalnum()):
            return ValueKind.CODE
    return ValueKind.PROSE if len(value) > _PHRASE_CHARS else ValueKind.PHRASE


def _amount(value: Value) -> float | None:
    """Reads a number. A whole one stays an int, since a float would round an id or a time in nanoseconds."""
    if isinstance(value, int):
        return value
    try:
        if isinstance(value, str) and value.removeprefix("-").isdecimal():
            return int(value)
        size = float(value) if isinstance(value, str | float) else math.nan
    except ValueError:
        return None
    return None if math.isnan(size) else size


def _moment(value: Value) -> float | None:
    if not isinstance(value, str):
        return None
    try:
        moment = datetime.fromisoformat(value) if value < "A" else parsedate_to_datetime(value)
    except (ValueError, OverflowError):
        return None
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def _length(value: Value) -> float | None:
    return len(value) if isinstance(value, list) else None


MEASURES = {ValueKind.NUMBER: _amount, ValueKind.DATE: _moment, ValueKind.LIST: _length}
"""Each kind that has an order has a measure, which gives None for a value of another kind."""


def measure_all(values: Sequence[Value], kind: ValueKind) -> Sequence[float | None]:
    """Measures values so that they sort as by `MEASURES`, but more quickly where all are of the kind."""
    texts = cast("Sequence[str]", values)
    with suppress(TypeError, ValueError, OverflowError):
        if kind is ValueKind.NUMBER and math.hypot(*(sizes := list(map(float, texts)))) < _EXACT_AS_FLOAT:
            return sizes
        if kind is ValueKind.DATE:
            first, parse = datetime.fromisoformat(texts[0]), datetime.fromisoformat
            return [(parse(text) - first).total_seconds() for text in texts]
    measure = MEASURES[kind]
    return [measure(value) for value in values]
