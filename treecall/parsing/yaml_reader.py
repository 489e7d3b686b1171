"""Reads YAML 1.2, with limits on nesting and on the expansion of aliases."""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from treecall.parsing.slips import NO_BREAK_SPACE, Slips, is_spaced_by_no_break

MAX_DEPTH = 128
MAX_ALIASED_VALUES = 2_000_000
"""A YAML document's aliases may add at most this many values to it, once they are expanded."""

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_BOOLEAN_WORDS = {
    **dict.fromkeys(("true", "yes", "y", "on"), True),
    **dict.fromkeys(("false", "no", "n", "off"), False),
}
# Digits after a leading zero stay text: in an API document they are a code, such as a month or a postcode.
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9][0-9]{0,99})(\.[0-9]*)?|(\.[0-9]+))([eE][-+]?[0-9]{1,2})?")
_RADIX = re.compile(r"0x[0-9a-fA-F]{1,64}|0o[0-7]{1,64}")


class DecimalText(str):
    """Keeps a bare decimal as it was written: 9.90 is a price, but 1.10 may be a version or a password."""

    __slots__ = ()


def with_decimals(value: Any, read: Callable[[str], float] = float) -> Any:
    """Turns each `DecimalText` in a value into a number, for the places that take any JSON value."""
    if isinstance(value, dict):
        return {key: with_decimals(member, read) for key, member in value.items()}
    if isinstance(value, list):
        return [with_decimals(member, read) for member in value]
    return read(value) if isinstance(value, DecimalText) else value


def as_boolean(value: Any) -> Any:
    """Reads a word such as `yes` or `off` as a boolean, as YAML 1.1 does. Other values are unchanged."""
    return _BOOLEAN_WORDS.get(value.lower(), value) if isinstance(value, str) else value


class YamlReader:
    """Builds values from libyaml's events. PyYAML's own loaders follow YAML 1.1, and set no limits."""

    def __init__(self, text: str, slips: Slips | None) -> None:
        """Starts to read a text. With `slips`, which notes what may have been misread, it is strict."""
        self._slips = slips
        self._strict = slips is not None
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._count = 0
        self._aliased = 0

    def document(self) -> Any:
        first = next((event for event in self._events if isinstance(event, yaml.NodeEvent)), None)
        value = first and self._value(first, 0)
        for event in self._events if self._strict else ():
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
                raise _problem(event, "a second document starts here; remove the `---` before it")
        return value

    def _value(self, event: Any, depth: int, *, is_key: bool = False) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _problem(event, f"the alias *{event.anchor} is undefined or contains itself")
            value, size = self._anchors[event.anchor]
            self._count += size
            self._aliased += size
            if self._aliased > MAX_ALIASED_VALUES:
                raise _problem(event, f"its aliases expand past the limit of {MAX_ALIASED_VALUES:,} values")
            return value
        start = self._count
        self._count += 1
        if isinstance(event, yaml.ScalarEvent):
            # After a key on its line, such a space is part of a sentence.
            is_structure = is_key or not depth or (self._slips and self._slips.starts_line(event))
            if is_structure and not event.style and is_spaced_by_no_break(event.value):
                raise _problem(event, NO_BREAK_SPACE)
            value = _scalar(event)
            if self._slips:
                self._slips.check_scalar(event, value)
                if type(value) in (int, float) and str(value) != event.value:
                    value = DecimalText(event.value) if isinstance(value, float) else event.value
            self._count += len(event.value) // 64
        elif depth >= MAX_DEPTH:
            raise _problem(event, f"it is nested past the limit of {MAX_DEPTH} levels")
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._members()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = value, self._count - start
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        inherited: dict[str, Any] = {}
        for event in self._members():
            key = self._value(event, depth, is_key=True)
            value = self._value(value_event := next(self._events), depth)
            if self._slips and value is None:
                self._slips.check_empty_pair(event, value_event)
            if key == "<<":
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise _problem(event, "`<<` takes a mapping")
                    inherited = merged | inherited
                continue
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(key)
            if self._strict and key in mapping:
                raise _problem(event, f"the key `{key}` is given twice; keep one")
            mapping[key] = value
        return inherited | mapping if inherited else mapping

    def _members(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event


def _scalar(event: yaml.ScalarEvent) -> Any:
    text = event.value
    if not event.implicit[0] and not (event.tag or "").endswith((":int", ":float", ":bool", ":null")):
        return text
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        return float(text) if number.lastindex else int(text)
    return int(text, 0) if _RADIX.fullmatch(text) else text


def _problem(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
