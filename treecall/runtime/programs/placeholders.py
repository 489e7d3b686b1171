"""Shows a write that needs an earlier one's result with a placeholder, and recognises it once filled in."""

import ast
import json
import operator
import re
import secrets
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import islice, product
from typing import Any

from treecall.errors import InvalidCall
from treecall.models.dialects.dialect import Call
from treecall.runtime.log.events import Placeholder
from treecall.tools import Request

HELD_AS_TEXT = "_tc_Held"
_KEY = r"'[\w .:@-]*'|-?\d+"
_HELD = re.compile(rf"{HELD_AS_TEXT}<(\d+)((?:/(?:{_KEY}))*)>")
_MOST_TRIES = 27
_LARGE = 1_900_000_000
"""A stand-in above this is unlikely to be in a request by chance, and still fits into 32 bits."""


def is_held(call: Call) -> bool:
    return HELD_AS_TEXT in str(call.arguments)


def without_held(text: str, stand_in: str) -> str:
    return re.sub(rf"{HELD_AS_TEXT}<[^>\n]*>", stand_in, text)


def needs_of(call: Call, ids: Sequence[str]) -> tuple[Placeholder, ...] | None:
    """Gives a call's placeholders, or None if a held value is not plainly a part of a planned write's reply.

    `ids` are the plan's rows so far.
    """
    found = {}
    for text in _texts(call.arguments):
        for held in _HELD.finditer(text):
            if not 0 < int(held[1]) <= len(ids):
                return None
            path = tuple(map(ast.literal_eval, re.findall(_KEY, held[2])))
            found[held[0]] = Placeholder(held[0], ids[int(held[1]) - 1], path)
    rest = filled(call, dict.fromkeys(found, ""))
    return None if is_held(rest) else tuple(found.values())


def for_people(call: Call, needs: Sequence[Placeholder], prepare: Callable[[Call], Request]) -> Request:
    """Makes the request with stand-ins that its schema takes, and names them. Raises `InvalidCall`."""
    first = _LARGE + secrets.randbelow(10**8)
    kinds = [
        (number, f"x{number}", str(uuid.UUID(int=number, version=4))) for number, _ in enumerate(needs, first)
    ]
    for chosen in islice(product(*kinds), _MOST_TRIES):
        with suppress(InvalidCall):
            request = prepare(filled(call, {need.text: one for need, one in zip(needs, chosen, strict=True)}))
            return _named(request, {str(one): _name(need) for need, one in zip(needs, chosen, strict=True)})
    raise InvalidCall("No stand-in suits the operation.")


def value_at(reply: Any, path: Sequence[str | int]) -> Any:
    """Gives the value at a path in a reply. Raises `LookupError` if there is none."""
    try:
        return reduce(operator.getitem, path, reply)
    except TypeError as error:
        raise LookupError(path) from error


def filled(call: Call, values: Mapping[str, Any]) -> Call:
    def fill(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: fill(one) for name, one in value.items()}
        if isinstance(value, list):
            return list(map(fill, value))
        return values.get(value, _in_text(value, values)) if isinstance(value, str) else value

    return replace(call, arguments=fill(call.arguments))


def is_filled_in(shown: Any, given: Any, values: Mapping[str, Any]) -> bool:
    """Says whether `given` is `shown` with these values in place of its placeholders.

    A program may have made a text of any one of the values, which a rehearsal cannot tell.
    """
    if isinstance(shown, dict) and isinstance(given, dict):
        return shown.keys() == given.keys() and all(is_filled_in(shown[k], given[k], values) for k in shown)
    if isinstance(shown, list) and isinstance(given, list):
        pairs = zip(shown, given, strict=False)
        return len(shown) == len(given) and all(is_filled_in(*pair, values) for pair in pairs)
    if isinstance(shown, str) and HELD_AS_TEXT in shown:
        return given in (values.get(shown, shown), _in_text(shown, values))
    return bool(shown == given)


def _in_text(text: str, values: Mapping[str, Any]) -> str:
    return _HELD.sub(lambda held: str(values.get(held[0], held[0])), text)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for one in value.values() if isinstance(value, dict) else value:
            yield from _texts(one)


def _name(need: Placeholder) -> str:
    return f"{{write {need.row}{': ' if need.path else ''}{'.'.join(map(str, need.path))}}}"


def _named(request: Request, names: Mapping[str, str]) -> Request:
    """Puts names in place of a request's stand-ins.

    A JSON body stays JSON, so a number's name is quoted too.
    """
    stand_ins = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))

    def named(text: str) -> str:
        return re.sub(stand_ins, lambda one: names[one[0]], text)

    def in_json(token: re.Match[str]) -> str:
        return named(token[0]) if token[0].startswith('"') else f'"{named(token[0])}"'

    body = request.body and named(request.body)
    with suppress(ValueError):
        json.loads(request.body or "")
        body = re.sub(rf'"(?:[^"\\]|\\.)*"|{stand_ins}', in_json, request.body or "")
    headers = {name: named(value) for name, value in request.headers.items()}
    return request.model_copy(update={"url": named(request.url), "headers": headers, "body": body})
