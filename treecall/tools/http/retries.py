"""Guards the calls to any source with limits, a circuit breaker, retries and redaction."""

import asyncio
import math
import time
from contextlib import suppress

from aiolimiter import AsyncLimiter
from tenacity import AsyncRetrying, RetryCallState, retry_if_result, wait_exponential, wait_random

from treecall.config import SourceConfig
from treecall.tools.auth.credentials import Credentials
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.breaker import Breaker
from treecall.tools.http.departure import announce_departure
from treecall.tools.http.messages import Reply, Request
from treecall.tools.http.transport import HttpTransport, Transport

MAX_RETRY_AFTER = 60
_TIMER_SLACK = 0.01
_BACKOFF = wait_exponential(multiplier=0.075, max=5) + wait_random(0, 0.05)


class _StillQueued(Exception):
    """Time ran out while a request waited for its turn. The message is written for the model."""


class Guarded:
    def __init__(self, transport: Transport, source: SourceConfig, redactor: Redactor) -> None:
        self._transport = transport
        self._source = source
        self._redactor = redactor
        self._breaker = Breaker(source.breaker)
        self._slots = asyncio.Semaphore(source.concurrency)
        # A bucket of one spaces requests evenly, so that no second holds more than its share.
        self._pace = AsyncLimiter(1, 1 / source.rate_limit) if source.rate_limit else None

    @property
    def credentials(self) -> Credentials:
        return self._transport.credentials

    async def send(self, request: Request, *, write: bool, seconds: float | None = None) -> Reply:
        if seconds is not None and seconds <= 0:
            return Reply(error="No time was left to send the request.", sent=False)
        if refusal := self._breaker.admit(request):
            return Reply(error=refusal, sent=False)
        deadline = math.inf if seconds is None else time.monotonic() + seconds
        try:
            reply = await self._attempt(request, write, deadline)
        except _StillQueued as problem:
            return Reply(error=str(problem), sent=False)
        if not write and self._source.retries and _may_pass(reply):
            reply = await self._retried(request, reply, deadline)
        # A caller that ran out of time, or a request that could not be made, says nothing about the source.
        if reply.status or (time.monotonic() + _TIMER_SLACK < deadline and (reply.sent or reply.retryable)):
            self._breaker.record(request, reply)
        return await self._redactor.reply(reply)

    async def aclose(self) -> None:
        await self._transport.aclose()

    async def _attempt(self, request: Request, write: bool, deadline: float) -> Reply:
        await self._take_turn(deadline)
        try:
            # HTTP may still have to wait for a token, and so announces a write itself.
            if write and not isinstance(self._transport, HttpTransport):
                await announce_departure()
            seconds = None if deadline == math.inf else deadline - time.monotonic()
            return await self._transport.send(request, write=write, seconds=seconds)
        finally:
            self._slots.release()

    async def _take_turn(self, deadline: float) -> None:
        if not self._pace and not self._slots.locked():
            await self._slots.acquire()
            return
        patience = self._source.timeout if deadline == math.inf else deadline - time.monotonic()
        limit = f"{self._source.concurrency} requests at once"
        try:
            async with asyncio.timeout(patience):
                await self._slots.acquire()
                if self._pace:
                    limit = f"{self._source.rate_limit:g} requests a second"
                    try:
                        await self._pace.acquire()
                    except asyncio.CancelledError:
                        self._slots.release()
                        raise
        except TimeoutError:
            raise _StillQueued(
                f"Not sent: time ran out while waiting on the API's limit of {limit}."
            ) from None

    async def _retried(self, request: Request, reply: Reply, deadline: float) -> Reply:
        """Goes on from a first attempt, which was made without tenacity since most calls need no second."""

        def wait(state: RetryCallState) -> float:
            return max(_BACKOFF(state), reply.retry_after)

        def stop(state: RetryCallState) -> bool:
            patience = min(MAX_RETRY_AFTER, deadline - time.monotonic())
            return state.attempt_number > self._source.retries or state.upcoming_sleep > patience

        attempts = AsyncRetrying(
            retry=retry_if_result(_may_pass), wait=wait, stop=stop, retry_error_callback=lambda _: None
        )
        with suppress(_StillQueued):
            async for attempt in attempts:
                if attempt.retry_state.attempt_number > 1:
                    reply = await self._attempt(request, False, deadline)
                attempt.retry_state.set_result(reply)
        return reply


def _may_pass(reply: Reply) -> bool:
    if reply.status == 403:  # Some APIs answer so when a rate limit is reached.
        return "retry-after" in dict(reply.headers)
    if reply.status is not None and reply.status >= 400:
        return reply.status == 429 or (reply.status >= 500 and reply.status != 501)
    return reply.error is not None and reply.retryable
