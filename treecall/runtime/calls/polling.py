"""Waits for work that an API has accepted and not finished, so that the model need not."""

import asyncio
import json
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urljoin, urlsplit

from treecall.runtime.log.journal import Journal
from treecall.tools import Catalog, Reply, Request

ACCEPTED = 202
_FIRST_SECONDS, _LONGEST_SECONDS, _SHORTEST_SECONDS = 0.5, 8, 0.1
_ADDRESSES = ("location", "operation-location", "azure-asyncoperation")
_UNFINISHED = ("notstarted", "running", "inprogress", "pending", "queued", "accepted", "processing")
_FAILED = ("failed", "canceled", "cancelled")
_MOST_STATUS_BYTES = 2**16


async def read(
    journal: Journal,
    catalog: Catalog,
    request: Request,
    is_stale: Callable[[Reply], bool] = lambda _: False,
    *,
    is_own: bool = False,
) -> tuple[Reply, int]:
    """Gives a read's reply, and the requests that it took. `is_stale` knows the reply to be waited out.

    The runtime's own look at a table waits for nothing.
    """
    patience = 0 if is_own else min(catalog.sources[request.source].max_wait, journal.seconds_left / 2)
    end, usual, requests = time.monotonic() + patience, _FIRST_SECONDS, 0
    is_at_status = False
    while True:
        journal.requests_left -= 1
        requests += 1
        reply = await catalog.send(request, write=False, seconds=journal.seconds_left, is_own_read=is_own)
        if is_at_status and reply.ok:
            reply = _as_progress(reply)
        following = _next(request, reply, is_at_status)
        if following is None and reply.ok and not _address(reply) and is_stale(reply):
            following = request
        pause = max(reply.retry_after, _SHORTEST_SECONDS) if reply.retry_after > 0 else usual
        if following is None or journal.requests_left <= 0 or time.monotonic() + pause > end:
            return reply, requests
        await asyncio.sleep(pause)
        is_at_status |= following.url != request.url
        request, usual = following, min(2 * usual, _LONGEST_SECONDS)


def _address(reply: Reply) -> str | None:
    """Gives the place at which a 202 says to ask from now on."""
    headers = dict(reply.headers) if reply.status == ACCEPTED else {}
    return next((headers[name] for name in _ADDRESSES if headers.get(name)), None)


def _next(request: Request, reply: Reply, is_at_status: bool) -> Request | None:
    """Gives the request that asks how the work is going, or None if there is nothing to wait for."""
    if not reply.ok or reply.status != ACCEPTED:
        return None
    if (address := _address(reply)) is None:
        # Some APIs answer every read with a 202, so that alone says nothing.
        return request if is_at_status or "retry-after" in dict(reply.headers) else None
    with suppress(ValueError):
        url = urljoin(request.url, address).partition("#")[0]
        if urlsplit(url)[:2] == urlsplit(request.url)[:2]:
            return request.model_copy(update={"url": url, "method": "GET", "body": None})
    # To post it again would begin the work again.
    return request if request.method == "GET" else None


def _as_progress(reply: Reply) -> Reply:
    """Reads a report on the work, which is a 200 whether that is unfinished, has failed or is elsewhere."""
    report: Any = None
    if len(reply.body) <= _MOST_STATUS_BYTES:
        with suppress(ValueError, RecursionError):
            report = json.loads(reply.body)
    if not isinstance(report, dict) or not isinstance(status := report.get("status"), str):
        return reply
    status = "".join(filter(str.isalpha, status.lower()))
    if status in _UNFINISHED:
        return replace(reply, status=ACCEPTED)
    if status in _FAILED:
        return replace(reply, error=f"The API accepted the request, and then reported it as {status}.")
    if isinstance(result := report.get("resourceLocation"), str):
        return replace(reply, status=ACCEPTED, headers=(*reply.headers, ("location", result)))
    return reply
