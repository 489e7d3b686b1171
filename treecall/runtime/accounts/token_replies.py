"""Reads the token in a provider's reply, in each of the forms that providers give it."""

import math
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

Token = dict[str, Any]

_LATEST_IN_SECONDS = 1e11
"""A later moment than this, which is in the year 5138, is given in milliseconds."""


def token_in(fields: Mapping[str, Any]) -> Token:
    """Gives the parts of a reply that are kept, with the expiry as a Unix time.

    Raises `ValueError` if the reply has no usable access token.
    """
    access = fields.get("access_token")
    if not isinstance(access, str) or not access or not (access.isascii() and access.isprintable()):
        raise ValueError
    token = {name: fields[name] for name in ("access_token", "refresh_token", "id_token") if fields.get(name)}
    expiry = min(moment_of(fields.get("expires_at")), time.time() + _positive(fields.get("expires_in")))
    if expiry < math.inf:
        token["expires_at"] = math.ceil(expiry)
    return token


def moment_of(value: object) -> float:
    """Reads a Unix time or an ISO date. Anything else is infinitely far away, so that a 401 decides."""
    if (number := _positive(value)) < math.inf:
        return number / 1000 if number > _LATEST_IN_SECONDS else number
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(value))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return math.inf


def _positive(value: Any) -> float:
    """Reads a positive number, or else gives infinity: providers write 0 or -1 for no expiry."""
    with suppress(ValueError, TypeError, OverflowError):
        if (number := float(value)) > 0:
            return number
    return math.inf
