"""Sends requests to a model server, says what their failures mean, and retries them."""

import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import aclosing, suppress
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property, lru_cache
from typing import TypeVar

import aiohttp
import httpx
from httpx_aiohttp import AiohttpTransport
from tenacity import (
    AsyncRetrying,
    RetryCallState,
    retry_if_exception_type,
    stop_after_attempt,
    stop_before_delay,
    wait_random_exponential,
)

from treecall.config import ModelConfig
from treecall.errors import ConfigError, ContextOverflow, ModelError
from treecall.models.engines.remote.chat_wire import Complaint
from treecall.models.engines.remote.streaming import Assembly
from treecall.tools.http.transport import tls_context

T = TypeVar("T")

MAX_REPLY_BYTES = 64 * 2**20
MAX_RETRY_AFTER = 60.0
CONNECT_SECONDS = 10.0

_backoff = wait_random_exponential(multiplier=0.5, max=20)
_parsed = lru_cache(64)(httpx.URL)


class RequestRefused(ModelError):
    """The server is up and rejected the request; sending it again would not help."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class _Unavailable(ModelError):
    """The server has failed in a way that may pass."""

    def __init__(self, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class NoRoomForOutput(ContextOverflow):
    """The prompt and `max_tokens` do not fit together."""


class Connection:
    def __init__(self, config: ModelConfig) -> None:
        self._config = config
        self._key = config.api_key.get_secret_value().strip() if config.api_key else ""
        if not (self._key.isascii() and self._key.isprintable()):
            raise ConfigError("model.api_key has a line break or a character outside ASCII; copy it again")
        self.headers = {"Content-Type": "application/json", "User-Agent": "treecall"}
        if self._key:
            self.headers["Authorization"] = f"Bearer {self._key}"

    def __str__(self) -> str:
        return f"the model server at {self._config.url}"

    async def aclose(self) -> None:
        if transport := self.__dict__.pop("_transport", None):
            await transport.aclose()

    async def send(
        self,
        method: str,
        url: str,
        content: bytes | None = None,
        headers: Mapping[str, str] | None = None,
        on_text: Callable[[str], None] | None = None,
    ) -> tuple[httpx.Response, bytes]:
        extensions = {"timeout": {"connect": CONNECT_SECONDS}}
        headers = {**self.headers, **(headers or {})}
        request = httpx.Request(method, _parsed(url), content=content, headers=headers, extensions=extensions)
        body, assembly = bytearray(), None
        try:
            async with aclosing(await self._transport.handle_async_request(request)) as response:
                if on_text and "text/event-stream" in response.headers.get("Content-Type", ""):
                    assembly = Assembly(on_text)
                async for chunk in response.aiter_bytes():
                    body += chunk
                    if assembly:
                        assembly.take(body)
                    if len(body) > MAX_REPLY_BYTES:
                        raise ModelError(f"{self} sent over {MAX_REPLY_BYTES:,} bytes; check model.url")
        except (httpx.RequestError, aiohttp.ClientError, OSError) as error:
            cause = self.quote(_cause(error))
            raise _Unavailable(f"cannot reach {self} ({cause}); start it, or fix model.url") from None
        if assembly:
            assembly.take(body + b"\n")
        return response, assembly.whole() if assembly else bytes(body)

    def failure(self, response: httpx.Response, body: bytes) -> ModelError:
        status = response.status_code
        complaint = Complaint.read(body)
        if response.is_success and complaint.status:  # A stream's status is sent before its error is known.
            status = complaint.status
        said = self.quote(complaint.message) or response.reason_phrase
        if complaint.overflow and status != 429:
            kind = NoRoomForOutput if complaint.counts_output else ContextOverflow
            return kind(f"the prompt does not fit the model's context: {said}")
        if 200 <= status < 300:
            return _Unavailable(f"{self} sent something other than a chat completion: {said}")
        # llama.cpp answers 500 when a chat template refuses the messages.
        if status in (408, 429) or (status >= 500 and not complaint.is_from_template):
            return _Unavailable(f"{self} failed with {status}: {said}", _retry_after(response))
        if status < 400:
            target = self.quote(response.headers.get("Location", "another address"))
            return ModelError(f"{self} redirects to {target}; fix model.url")
        fix = {401: "; check model.api_key", 404: "; check model.url and model.name"}.get(status, "")
        return RequestRefused(f"{self} refused the request with {status}: {said}{fix}", status)

    def quote(self, text: str) -> str:
        """Quotes a server's words on one line and without the key, which some servers repeat."""
        if self._key:
            text = text.replace(self._key, "***")
        return " ".join(text[:400].split())

    async def retried(self, attempt: Callable[[], Awaitable[T]]) -> T:
        """Retries an attempt while the server is unavailable.

        The first is made without tenacity, which costs as much as the request.
        """
        try:
            return await attempt()
        except _Unavailable as error:
            first = [error]

        async def again() -> T:
            if first:
                raise first.pop()
            return await attempt()

        result: T = await self._retrying()(again)
        return result

    def _retrying(self) -> AsyncRetrying:
        return AsyncRetrying(
            retry=retry_if_exception_type(_Unavailable),
            wait=_pause,
            stop=stop_after_attempt(self._config.retries + 1) | stop_before_delay(self._config.timeout),
            reraise=True,
        )

    @cached_property
    def _transport(self) -> AiohttpTransport:
        # No cap on connections, since the server's own queue decides what runs. Idle ones are dropped
        # within uvicorn's five seconds. An httpx client would only add cookies and CPU time.
        limits = httpx.Limits(max_connections=None, keepalive_expiry=4)
        return AiohttpTransport(verify=tls_context(), limits=limits)


def _cause(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return "connection refused" if isinstance(error, ConnectionRefusedError) else str(error) or "no reply"


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    # The jitter comes on top, so that runs that were told the same time do not all return at once.
    return _backoff(state) + (error.retry_after if isinstance(error, _Unavailable) else 0)


def _retry_after(response: httpx.Response) -> float:
    value = response.headers.get("Retry-After", "").strip()
    seconds = 0.0
    if re.fullmatch(r"\d+(\.\d+)?", value):
        seconds = float(value)
    elif date := parsedate_tz(value):
        with suppress(ValueError, OverflowError):
            seconds = mktime_tz(date) - time.time()
    return min(max(seconds, 0), MAX_RETRY_AFTER)
