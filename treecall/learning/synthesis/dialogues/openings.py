"""Holds a request with the calls that met it, and makes the same request with other values."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from treecall.learning.data.rule_verification import NUMBER, leaves
from treecall.learning.synthesis.blueprints import Blueprint
from treecall.learning.synthesis.dialogues.playing import PlayedExchange
from treecall.models.dialects.dialect import Call
from treecall.tools import Tool
from treecall.tools.schema.json_schema import Schema

_Value = str | int | float

_ODDS_OF_A_SWAP = 0.7
_LISTED = (2, 2, 3, 4)
_MOST_COMPARED = 20
_YEARS = range(1900, 2101)


@dataclass(frozen=True, slots=True)
class Opening:
    text: str
    calls: tuple[Call, ...]
    tools: Mapping[str, Blueprint]
    """These are the tools that the opening calls."""
    built_in: tuple[Tool, ...] = ()

    @classmethod
    def of(cls, exchange: PlayedExchange, blueprints: Mapping[str, Blueprint]) -> "Opening | None":
        """Gives an exchange's opening, or None unless its first turn makes every call the request needs."""
        tree, turn = exchange.tree, exchange.path[0].turn
        if turn is None or tree.labels["kind"] not in ("single", "parallel", "turns"):
            return None
        tools = {call.name: blueprints[call.name] for call in turn.calls}
        return cls(exchange.said.text, turn.calls, tools, tuple(one for one in tree.tools if one.built_in))

    @property
    def domains(self) -> set[str]:
        return {tool.domain for tool in self.tools.values()}


@dataclass(frozen=True, slots=True)
class _Slot:
    """A slot is an argument's value that the request states once, just as it is passed."""

    name: str
    schema: Schema
    value: _Value
    found: re.Match[str]

    def filled(self, values: Sequence[_Value]) -> str:
        """Gives the request with these values in the slot's place."""
        *first, last = (f"{self.found[1]}{_spelled(value)}{self.found[1]}" for value in values)
        listed = f"{', '.join(first)} and {last}" if first else last
        return self.found.string[: self.found.start()] + listed + self.found.string[self.found.end() :]

    def put(self, call: Call, value: _Value) -> Call:
        return Call(call.name, {k: value if _is(v, self.value) else v for k, v in call.arguments.items()})


class ValueSwapper:
    """Draws other values: a number near the old one, or a text that some request gave for that name."""

    def __init__(self, openings: Sequence[Opening]) -> None:
        self._texts: defaultdict[str, list[str]] = defaultdict(list)
        for slot in (slot for opening in openings for slot in _slots(opening)):
            if isinstance(slot.value, str):
                self._texts[slot.name].append(slot.value)

    def swapped(self, opening: Opening, draw: random.Random) -> Opening:
        for value in [slot.value for slot in _slots(opening) if draw.random() < _ODDS_OF_A_SWAP]:
            slot = next((one for one in _slots(opening) if _is(one.value, value)), None)
            if slot and (others := self._others(slot, opening, draw)):
                calls = tuple(slot.put(call, others[0]) for call in opening.calls)
                opening = replace(opening, text=slot.filled(others[:1]), calls=calls)
        return opening

    def listed(self, opening: Opening, most_calls: int, draw: random.Random) -> Opening:
        """Lists more values, as "in Oslo and Lima" does for "in Oslo", with a call for each."""
        slots = list(_slots(opening)) if len(opening.calls) == 1 else []
        for slot in draw.sample(slots, len(slots)):
            if others := self._others(slot, opening, draw):
                values = [slot.value, *others][: min(draw.choice(_LISTED), most_calls)]
                calls = tuple(slot.put(opening.calls[0], value) for value in values)
                return replace(opening, text=slot.filled(values), calls=calls)
        return opening

    def _others(self, slot: _Slot, opening: Opening, draw: random.Random) -> list[_Value]:
        drawn: list[_Value]
        if isinstance(slot.value, str) or "enum" in slot.schema:
            known = [
                v for v in slot.schema.get("enum") or self._texts[slot.name] if type(v) is type(slot.value)
            ]
            drawn = draw.sample(known, min(len(known), _MOST_COMPARED))
        else:
            drawn = [_near(slot.value, slot.schema, draw) for _ in range(max(_LISTED))]
        taken = f"{opening.text} {opening.calls}".lower()
        fresh = {_spelled(value).lower(): value for value in drawn}
        return [value for spelled, value in fresh.items() if not _places(spelled, taken)]


def _slots(opening: Opening) -> Iterator[_Slot]:
    given = [
        (name, opening.tools[call.name].parameters[name], value)
        for call in opening.calls
        for name, value in call.arguments.items()
    ]
    for at, (name, schema, value) in enumerate(given):
        if type(value) not in (str, int, float) or any(_is(value, one) for *_, one in given[:at]):
            continue
        # What another argument holds too, or holds a part of, cannot change alone.
        others = [one for key, _, one in given if key != name or not _is(one, value)]
        if any(_overlap(leaf, value) for leaf in leaves(others)):
            continue
        if not isinstance(value, str):
            # A number may be there once more in another form, such as 5kg, 5.00 or five.
            written = [float(number) for number in NUMBER.findall(opening.text)]
            if written.count(value) != 1 or sum(_is(value, one) for *_, one in given) > 1:
                continue
        if len(places := _places(_spelled(value), opening.text)) == 1:
            yield _Slot(name, schema, value, places[0])


def _overlap(other: object, value: _Value) -> bool:
    text, spelled = str(other).lower(), _spelled(value).lower()
    # A date holds its year, but 1.5 holds no 5.
    pieces = re.findall(r"\b\d+\b", text) if isinstance(other, str) and not isinstance(value, str) else []
    return bool(spelled in pieces or _places(spelled, text) or _places(text, spelled))


def _places(value: str, text: str) -> list[re.Match[str]]:
    """Finds where a value stands by itself, with its quotes, and not as a piece of a date or a code."""
    pattern = rf"""(?<![\w.-])(?<!\w[,:/'])(['"]?){re.escape(value)}\1(?![-.,:/]?\w)"""
    case = re.NOFLAG if value.isalpha() and value.isupper() else re.IGNORECASE  # US is not us.
    return list(re.finditer(pattern, text, case)) if value.strip() else []


def _near(number: float, schema: Schema, draw: random.Random) -> float:
    if number != int(number):
        near = round(number * draw.uniform(0.5, 1.5), len(str(number).partition(".")[2]))
    elif number in _YEARS:
        near = int(number) + draw.randint(-20, 5)
    else:
        near = draw.randint(*sorted((int(number) // 2 + 1, int(number) * 2 + 5)))
    return near if schema.get("minimum", near) <= near <= schema.get("maximum", near) else number


def _spelled(value: _Value) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def _is(one: object, other: object) -> bool:
    """Says whether two values are equal and of one type, so that True is not 1."""
    return type(one) is type(other) and one == other
