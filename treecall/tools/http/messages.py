"""Defines a request to an API and its reply, as values that can be stored, shown and compared."""

import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Request(BaseModel):
    """A request is exactly what goes on the wire, less the credentials, which its source adds as it sends.

    The same tool and arguments always give an equal request, whatever the order of the arguments.
    """

    model_config = ConfigDict(frozen=True)

    source: str
    method: str
    url: str
    headers: dict[str, str] = {}
    body: str | None = None
    credentials: tuple[str, ...] = ()
    """These name where credentials will be added, such as `header Authorization`, but hold no values."""
    generated: tuple[str, ...] = Field(default=(), exclude_if=lambda marks: not marks)
    """The source replaces these marks, such as `{{$guid}}`, with new values as it sends the request."""

    @property
    def identity(self) -> str:
        """Gives a value that is equal for requests that are identical on the wire."""
        headers = sorted(self.headers.items())
        return repr((self.source, self.method, self.url, headers, self.body, *self.generated))


@dataclass(frozen=True, slots=True)
class Failure:
    """Describes an error that came with a 2xx status."""

    effect: Literal["failed", "unknown"]
    reason: str
    """The reason is a clause to follow "The reply", such as "is an error: no such channel"."""


@dataclass(frozen=True, slots=True)
class Reply:
    status: int | None = None
    """The status is None when no status line arrived."""
    body: bytes = b""
    """The body is decompressed, and in the charset that `content_type` names."""
    content_type: str = ""
    headers: tuple[tuple[str, str], ...] = ()
    """Only headers that a model can use are kept: paging links, totals and a new resource's location."""
    error: str | None = None
    """This tells the model why there is no whole reply.

    The cause may be a timeout, a refused connection or the size cap, for example.
    """
    sent: bool = True
    """This is false only when it is certain that the request never left."""
    retryable: bool = False
    """The error is of a kind that may pass, such as a refused or dropped connection."""
    failure: Failure | None = None
    """The catalog sets this if the status is 2xx and the body says otherwise."""
    is_second_hand: bool = False
    """The reply is from where a write was redirected to, and the first address may have applied it."""

    @property
    def wants_new_token(self) -> bool:
        """Says whether the request was refused for its credentials and had no effect, so it can go again."""
        return self.status == 401 and not self.is_second_hand

    @property
    def ok(self) -> bool:
        if self.failure:
            return False
        return self.error is None and self.status is not None and 200 <= self.status < 300

    @property
    def retry_after(self) -> float:
        """Gives the seconds that the reply asks us to wait, or 0 if it does not say."""
        value = dict(self.headers).get("retry-after", "0")
        with suppress(ValueError):
            return float(value)
        with suppress(ValueError, OverflowError):
            return parsedate_to_datetime(value).timestamp() - time.time()
        return 0

    @property
    def effect(self) -> Literal["succeeded", "failed", "unknown"]:
        """Says what a write with this reply did. A 5xx, or most redirects, can come after the change."""
        if not self.sent:
            return "failed"
        if self.status is None or (self.is_second_hand and not self.ok):
            return "unknown"
        if self.failure:
            return self.failure.effect
        if 200 <= self.status < 300:
            return "succeeded"
        return "failed" if 400 <= self.status < 500 or self.status in (307, 308, 501) else "unknown"
