"""Keeps a circuit breaker for each host and operation of a source, so that one broken part fails alone."""

import math
import re
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from treecall.config.sources import BreakerConfig
from treecall.tools.http.messages import Reply, Request

_MAX_CIRCUITS = 1000
_IDENTIFIER = re.compile(r"(?<=/)(?!v\d+(?:/|$))[^/\d]*+\d[^/]*+")


@dataclass(slots=True)
class _Circuit:
    first_failed: str
    failures: int = 0
    open_until: float = 0.0


class Breaker:
    """Holds a source's circuits.

    Each lasts from a failure to the next answer, and once open admits one probe a period.
    """

    def __init__(self, config: BreakerConfig) -> None:
        self._config = config
        self._circuits: dict[str, _Circuit] = {}

    def admit(self, request: Request) -> str | None:
        """Says why a request may not go, or returns None if it may."""
        if not self._circuits:
            return None
        now = time.monotonic()
        circuits = [self._circuits.get(key) for key in _keys(request)]
        for what, circuit in zip(("API", "operation"), circuits, strict=True):
            if circuit and circuit.open_until > now:
                return (
                    f"Not sent: this {what} failed {circuit.failures} times in a row, and is left alone "
                    f"for {math.ceil(circuit.open_until - now)} s more. Try another way."
                )
        for circuit in circuits:
            if circuit and circuit.open_until:
                circuit.open_until = now + self._config.seconds
        return None

    def record(self, request: Request, reply: Reply) -> None:
        answered = reply.status is not None and reply.status < 500
        if answered and not self._circuits:
            return
        host, operation = _keys(request)
        if answered:
            self._circuits.pop(operation, None)
        elif reply.sent:
            self._count(self._circuit(operation, operation), may_open=True)
        # Any other status, even a 500, comes from a server that is up.
        if reply.status in (None, 502, 503, 504):
            circuit = self._circuit(host, operation)
            self._count(circuit, may_open=not reply.sent or operation != circuit.first_failed)
        else:
            self._circuits.pop(host, None)

    def _circuit(self, key: str, operation: str) -> _Circuit:
        if key not in self._circuits and len(self._circuits) >= _MAX_CIRCUITS:
            del self._circuits[next(iter(self._circuits))]
        return self._circuits.setdefault(key, _Circuit(operation))

    def _count(self, circuit: _Circuit, *, may_open: bool) -> None:
        circuit.failures += 1
        if may_open and circuit.failures >= self._config.failures:
            circuit.open_until = time.monotonic() + self._config.seconds


def _keys(request: Request) -> tuple[str, str]:
    """Gives the keys of a request's host and operation. A path segment with a digit counts as an argument."""
    url = urlsplit(request.url)
    return url.netloc, f"{request.method} {url.netloc}{_IDENTIFIER.sub('*', url.path)}"
