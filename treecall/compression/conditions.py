"""Implements the filters and orders of `read_reply`. What the model writes is parsed, never run."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation

from treecall.compression.relevance.value_kinds import MEASURES, ValueKind, kind_of
from treecall.tools.formats.json_values import Value, bare
from treecall.tools.formats.paths import values_at

Test = Callable[[Value], bool]
Rank = tuple[int, Decimal | float | str]

_FIELD = r"[\w@#$.\[\]-]+"
_OPERATOR = r"!=|>=|<=|==|=|>|<|~"
_CONDITION = re.compile(rf"({_FIELD})\s*({_OPERATOR})\s*(.*)", re.DOTALL)
_JOINT = re.compile(rf"(?:\sand\s|&&?|,)\s*(?={_FIELD}\s*(?:{_OPERATOR}))", re.IGNORECASE)
_EITHER = re.compile(rf"(?:\sor\s|\|\|)\s*(?={_FIELD}\s*(?:{_OPERATOR}))", re.IGNORECASE)
_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}


def parse_where(where: str, resolve: Callable[[str], str]) -> Test:
    """Parses a filter such as `price>10 and state=open or id=7`, or plain words to look for.

    `resolve` gives the path that a field's name stands for.
    """
    alternatives = [_all_of(part, resolve) for part in _EITHER.split(where)]
    return lambda item: any(test(item) for test in alternatives)


def _all_of(where: str, resolve: Callable[[str], str]) -> Test:
    tests = []
    for clause in _JOINT.split(where):
        condition = _CONDITION.fullmatch(clause.strip())
        if condition:
            tests.append(_field_test(resolve(condition[1]), condition[2], condition[3].strip("\"'")))
        else:
            tests.append(has_words(clause))
    return lambda item: all(test(item) for test in tests)


def has_words(text: str) -> Test:
    words = [word.strip("\"'") for word in text.casefold().split()]

    def test(item: Value) -> bool:
        held = _text(item).casefold()
        return all(word in held for word in words)

    return test


def rank(value: Value) -> Rank | None:
    """Gives a value's sort key, or None for a blank.

    Numbers go by size, dates by time, lists by length and text by the alphabet.
    """
    kind = kind_of(value)
    if kind is ValueKind.NUMBER:
        try:
            exact = Decimal(bare(value))
        except InvalidOperation:
            return None
        return None if exact.is_nan() else (0, exact)
    if kind in MEASURES and (size := MEASURES[kind](value)) is not None:
        return int(kind is ValueKind.DATE), size
    return None if kind is ValueKind.EMPTY else (2, bare(value).casefold())


def _field_test(path: str, sign: str, wanted: str) -> Test:
    folded, bound = wanted.casefold(), rank(wanted)

    def holds(value: Value) -> bool:
        if sign == "~":
            return folded in _text(value).casefold()
        if sign not in _COMPARISONS:
            members = value if isinstance(value, list) else [value]
            return any(equals(member) for member in members)
        found = rank(value)
        if found and bound and found[0] == 1 != bound[0]:  # A date against a year or a month.
            return bool(_COMPARISONS[sign](bare(value)[: len(wanted)], wanted))
        return bool(found and bound and found[0] == bound[0] and _COMPARISONS[sign](found, bound))

    def equals(value: Value) -> bool:
        if isinstance(value, dict):
            return any(equals(member) for member in value.values())
        return bare(value).casefold() == folded or (type(value) is not str and rank(value) == bound)

    return lambda item: any(holds(value) for value in values_at(item, path)) != (sign == "!=")


def _text(value: Value) -> str:
    if isinstance(value, dict | list):
        return "\n".join([_text(member) for member in (value.values() if isinstance(value, dict) else value)])
    return bare(value)
