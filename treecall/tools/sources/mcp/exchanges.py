"""Records what HTTP said to each MCP message. The SDK reports every status alike, and calls overlap."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from treecall.tools.http.messages import Reply


@dataclass(slots=True)
class HttpExchange:
    refusal: Reply | None = None
    """This is the answer to the latest POST if it was an HTTP error, or why that POST could not be sent."""
    in_session: bool = False
    """The latest POST named a session."""
    was_accepted: bool = False
    """Some POST was accepted. A call can take several, and the tool may have run before one is refused."""
    was_redirected: bool = False
    """Some POST was redirected, and the address that redirected it may have run the tool."""

    @property
    def status(self) -> int | None:
        return self.refusal.status if self.refusal else None


# The SDK posts a message in the context of the task that sent it.
_current: ContextVar[HttpExchange] = ContextVar("exchange")


@contextmanager
def recording(exchange: HttpExchange) -> Iterator[None]:
    token = _current.set(exchange)
    try:
        yield
    finally:
        _current.reset(token)


def current_exchange() -> HttpExchange:
    return _current.get(None) or HttpExchange()
