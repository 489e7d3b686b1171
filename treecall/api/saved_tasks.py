"""Holds what the routes, the chats and the terminal share about saved tasks."""

import re
import shlex
from collections.abc import Iterable

from treecall.api.access import Client
from treecall.errors import RequestError
from treecall.runtime.saved.definition import NAME
from treecall.runtime.saved.library import Library
from treecall.runtime.saved.records import Requester
from treecall.runtime.service import Runtime

_COMMAND = re.compile(rf"/?run\s+({NAME})((?:\s+\w+=.*)?)", re.IGNORECASE | re.DOTALL)
_MOST_CHARS = 100_000


def library_of(runtime: Runtime, client: Client) -> Library:
    return Library(runtime, Requester(client.access, client.name, client.may_approve))


def pairs_in(words: Iterable[str]) -> dict[str, str]:
    """Reads words of the form name=value. Raises `RequestError`."""
    pairs = {}
    for word in words:
        name, sign, value = word.partition("=")
        if not sign or name in pairs:
            raise RequestError(
                f"Write each as name=value, once, and quote a value with spaces: {word[:80]!r}."
            )
        pairs[name] = value
    return pairs


def run_command_in(message: str) -> tuple[str, str] | None:
    """Gives the name and the unread arguments, if a message has the form `run NAME name=value`."""
    found = _COMMAND.fullmatch(message.strip().strip("`")) if len(message) <= _MOST_CHARS else None
    return (found[1].rstrip("."), found[2]) if found else None


def arguments_in(text: str) -> dict[str, str]:
    try:
        return pairs_in(shlex.split(text))
    except ValueError:
        raise RequestError('A quote is never closed. Write each argument as name="value".') from None
