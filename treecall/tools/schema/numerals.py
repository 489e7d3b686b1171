"""Keeps numbers as they were written. A float would round a long one, and turn 1.10 into 1.1."""

import json
import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import cache
from typing import Any, Self

_JSON_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?")
_LONG_DECIMAL = re.compile(r"(?<![\w.\"'])-?(?=[0-9.]{17})[0-9]{1,100}\.[0-9]{1,100}(?![\w.])")


class Numeral(float):
    __slots__ = ("text",)
    text: str

    def __new__(cls, text: str) -> Self:
        numeral = super().__new__(cls, text)
        numeral.text = text
        return numeral


def read_float(text: str) -> float:
    """Reads a float, which is a `Numeral` if a plain float would be written differently."""
    value = float(text)
    is_altered = repr(value) != text and math.isfinite(value) and _JSON_NUMBER.fullmatch(text)
    return Numeral(text) if is_altered else value


def read_exactly(text: str) -> float | Decimal:
    """Gives a `Decimal` if a float would have another value."""
    return float(text) if Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def long_decimals(text: str) -> dict[float, float]:
    """Finds the decimals in JSON or a program that a float cannot hold, each by the float that it becomes."""
    found = map(read_float, _LONG_DECIMAL.findall(text))
    return {float(one): one for one in found if isinstance(one, Numeral)}


def with_floats(value: Any, change: Callable[[float], float]) -> Any:
    """Changes every float in a value. With `float`, that suits the libraries that take no `Numeral`."""
    if isinstance(value, dict):
        return {key: with_floats(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [with_floats(item, change) for item in value]
    return change(value) if isinstance(value, float) else value


def numerals_in(value: Any) -> tuple[str, ...]:
    """Gives the text of every float in a value, in order, if any of them is a `Numeral`."""
    floats = list(_floats(value))
    return tuple(map(_text, floats)) if any(isinstance(one, Numeral) for one in floats) else ()


def with_numerals(value: Any, numerals: Sequence[str]) -> Any:
    """Puts back what `numerals_in` took. If the floats have changed since, the value stays as it is."""
    if not numerals or list(_floats(value)) != list(map(float, numerals)):
        return value
    texts = iter(numerals)
    return with_floats(value, lambda _: read_float(next(texts)))


def exact_json(value: Any, separators: tuple[str, str] = (", ", ": ")) -> str:
    if not numerals_in(value):
        return _encoder(separators).encode(value)
    comma, colon = separators
    if isinstance(value, dict):
        fields = (f"{exact_json(key)}{colon}{exact_json(item, separators)}" for key, item in value.items())
        return f"{{{comma.join(fields)}}}"
    if isinstance(value, list | tuple):
        return f"[{comma.join(exact_json(item, separators) for item in value)}]"
    return _text(value)


@cache
def _encoder(separators: tuple[str, str]) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=False, separators=separators)


def _text(value: float) -> str:
    return value.text if isinstance(value, Numeral) else repr(value)


def _floats(value: Any) -> Iterator[float]:
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, float):
            yield item
        elif isinstance(item, dict | list | tuple):
            pending += reversed(item.values() if isinstance(item, dict) else item)
