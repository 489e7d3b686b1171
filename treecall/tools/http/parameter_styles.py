"""Writes one value in one of OpenAPI's parameter styles, which extend RFC 6570."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import Any
from urllib.parse import quote

from treecall.tools.http.endpoint import Encoding, is_json
from treecall.tools.schema.numerals import Numeral, exact_json

Escape = Callable[[str], str]

_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}


def percent(text: str | bytes) -> str:
    return quote(text, safe="")


def as_json(value: Any) -> str:
    return exact_json(value, (",", ":"))


def as_text(value: Any) -> str:
    if isinstance(value, Numeral):
        return value.text
    if isinstance(value, float):  # Many servers read no exponent in a URL.
        return format(Decimal(repr(value)), "f").removesuffix(".0")
    return value if isinstance(value, str) else "" if value is None else as_json(value)


def in_media_type(value: Any, media_type: str) -> str:
    return as_json(value) if is_json(media_type) else as_text(value)


def inline(name: str, value: Any, encoding: Encoding, escape: Escape) -> str:
    """Writes a value for a path or a header, in the style `simple`, `label` or `matrix`."""
    if encoding.media_type:
        return escape(in_media_type(value, encoding.media_type))
    if encoding.style == "matrix":
        named = pairs(name, value, encoding, escape)
        return "".join(f";{key}={text}" if text else f";{key}" for key, text in named)
    prefix = "." if encoding.style == "label" else ""
    if encoding.explode and isinstance(value, dict):
        texts = [f"{escape(key)}={escape(as_text(item))}" for key, item in value.items()]
    else:
        texts = [escape(as_text(item)) for item in _listed(value)]
    return prefix + (prefix if prefix and encoding.explode else _delimiter(encoding, escape)).join(texts)


def pairs(name: str, value: Any, encoding: Encoding, escape: Escape) -> Iterator[tuple[str, str]]:
    """Yields escaped names and values for a query, a form or cookies."""
    if encoding.media_type:
        yield escape(name), escape(in_media_type(value, encoding.media_type))
    elif encoding.style == "deepObject":
        yield from _bracketed(name, value, escape)
    elif encoding.explode and isinstance(value, dict):
        for key, item in value.items():
            yield from ((escape(key), escape(as_text(one))) for one in _repeated(item))
    elif encoding.explode:
        yield from ((escape(name), escape(as_text(item))) for item in _repeated(value))
    elif items := _listed(value):
        yield escape(name), _delimiter(encoding, escape).join(escape(as_text(item)) for item in items)


def _bracketed(name: str, value: Any, escape: Escape) -> Iterator[tuple[str, str]]:
    """Writes a value as `a[b]=c`. OpenAPI defines one level; deeper ones follow Rails, PHP and Stripe."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{name}[{key}]", item, escape)
    else:
        yield escape(name), escape(as_text(value))


def _delimiter(encoding: Encoding, escape: Escape) -> str:
    return escape(_DELIMITERS[encoding.style]) if encoding.style in _DELIMITERS else ","


def _repeated(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _listed(value: Any) -> list[Any]:
    return [part for pair in value.items() for part in pair] if isinstance(value, dict) else _repeated(value)
