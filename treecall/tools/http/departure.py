"""Tells the sender of a write when its request is about to leave: after any wait for a turn or a token."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[], Awaitable[None]] | None] = ContextVar("departure", default=None)


@contextmanager
def before_departure(listener: Callable[[], Awaitable[None]]) -> Iterator[None]:
    """Makes the write that is sent within wait for `listener`, and stay unsent if that raises."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


async def announce_departure() -> None:
    if listener := _listener.get():
        _listener.set(None)  # A Python function that is a tool may go on to send requests of its own.
        await listener()
