"""Checks clients' JSON Schemas, and values against them.

A schema is a program that we run for the client, so only a plain one runs in this process.
"""

import asyncio
import hashlib
import json
import re
from collections import OrderedDict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

from treecall.errors import RequestError
from treecall.isolation import TooHeavy, Workers
from treecall.tools.schema.expansion import check_expansion
from treecall.tools.schema.validators import local_validator

T = TypeVar("T")

MOST_SECONDS = 10
"""Trying a schema out, or checking one value against it, may take this long."""
_MOST_SUBSCHEMAS = 10_000
_MOST_PLAIN_CHARS = 8000
_MOST_PLAIN_WORK = 2_000_000
_MOST_REMEMBERED = 4096
# Without these keywords, a validator's work is at most the schema's size times the value's.
_NOT_PLAIN = re.compile(r'"(?:\$\w*[rR]ef|pattern\w*|unevaluated\w+|format|content[A-Z]\w+)":')
_TRIAL_VALUES: tuple[Any, ...] = (None, 0, "", [], {})

_usable: OrderedDict[bytes, None] = OrderedDict()
"""These are the digests of the schemas that passed, since a client sends the same ones with each request."""


def try_out(schema: Mapping[str, Any]) -> None:
    """Raises ValueError if a schema is unusable. It may never return, so call it through `check_usable`."""
    check_expansion(schema, _MOST_SUBSCHEMAS, may_loop=False)
    validator = local_validator(schema)
    for value in _TRIAL_VALUES:
        validator.is_valid(value)


async def check_usable(
    trial: Callable[[Mapping[str, Any]], None], schema: Mapping[str, Any], workers: Workers
) -> None:
    """Runs a trial of a schema. Raises the trial's ValueError, or one for a trial that had to be stopped."""
    text = json.dumps(schema)
    digest = hashlib.sha256(f"{trial.__name__} {text}".encode()).digest()
    if digest in _usable:
        _usable.move_to_end(digest)
        return
    work = partial(trial, schema)
    try:
        await (asyncio.to_thread(work) if _is_plain(text) else workers.run(work, MOST_SECONDS))
    except TooHeavy:
        raise ValueError(f"it takes over {MOST_SECONDS} seconds, or too much memory; simplify it") from None
    _usable[digest] = None
    if len(_usable) > _MOST_REMEMBERED:
        _usable.popitem(last=False)


async def validating(work: Callable[[], T], schema: Mapping[str, Any], chars: int, workers: Workers) -> T:
    """Does `work`, which checks a value of this many characters against the schema. Raises `TooHeavy`."""
    text = json.dumps(schema)
    if _is_plain(text) and len(text) * chars <= _MOST_PLAIN_WORK:
        return work()
    return await workers.run(work, MOST_SECONDS)


def json_of(value: object, most: int, what: str, param: str) -> str:
    """Gives a client's value as JSON. Refuses what JSON cannot hold, and what is over `most` characters."""
    try:
        text = json.dumps(value, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise RequestError(f"{what} cannot be used: it is not JSON ({error})", param=param) from None
    if len(text) > most:
        raise RequestError(f"{what} cannot be used: it is over the limit of {most:,} characters", param=param)
    return text


def _is_plain(text: str) -> bool:
    return len(text) <= _MOST_PLAIN_CHARS and not _NOT_PLAIN.search(text)
