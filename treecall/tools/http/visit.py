"""Carries what a transport needs to know of a request's source and run, and cannot learn from the request."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from treecall.tools.http.cookies import Jar


@dataclass(frozen=True, slots=True)
class Visit:
    declared_headers: frozenset[str] = frozenset()
    jar: Jar | None = None
    is_own_read: bool = False
    """The runtime reads for itself, and can do without the reply."""


_visit: ContextVar[Visit | None] = ContextVar("visit", default=None)


def current_visit() -> Visit:
    return _visit.get() or Visit()


@contextmanager
def visiting(visit: Visit) -> Iterator[None]:
    before = _visit.set(visit)
    try:
        yield
    finally:
        _visit.reset(before)
