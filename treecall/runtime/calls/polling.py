"""Waits for work that an API has accepted and not finished, so that the model need not."""

import asyncio
import time
from collections.abc import Callable
from urllib.parse import urljoin, urlsplit

from treecall.runtime.log.journal import Journal
from treecall.tools import Catalog, Reply, Request

ACCEPTED = 202
_FIRST_SECONDS, _LONGEST_SECONDS, _SHORTEST_SECONDS = 0.5, 8, 0.1


async def read(
    journal: Journal, catalog: Catalog, request: Request, is_stale: Callable[[Reply], bool] = lambda _: False
) -> tuple[Reply, int]:
    """A read's reply, and the requests that it took. `is_stale` knows the reply that was to be waited out."""
    patience = min(catalog.sources[request.source].max_wait, journal.seconds_left / 2)
    end, usual, requests = time.monotonic() + patience, _FIRST_SECONDS, 0
    while True:
        journal.requests_left -= 1
        requests += 1
        reply = await catalog.send(request, write=False, seconds=journal.seconds_left)
        # Some APIs answer every read with a 202, so that alone says nothing.
        is_pending = reply.status == ACCEPTED and {"retry-after", "location"} & dict(reply.headers).keys()
        pause = max(reply.retry_after, _SHORTEST_SECONDS) if reply.retry_after > 0 else usual
        may_go_on = journal.requests_left > 0 and time.monotonic() + pause <= end
        if not (reply.ok and (is_pending or is_stale(reply)) and may_go_on):
            return reply, requests
        await asyncio.sleep(pause)
        request, usual = _next(request, reply), min(2 * usual, _LONGEST_SECONDS)


def _next(request: Request, reply: Reply) -> Request:
    """A 202 may say where to ask from now on."""
    location = dict(reply.headers).get("location") if reply.status == ACCEPTED else None
    try:
        url = urljoin(request.url, location or "").partition("#")[0]
        is_at_home = urlsplit(url)[:2] == urlsplit(request.url)[:2]
    except ValueError:
        return request
    return (
        request.model_copy(update={"url": url, "method": "GET", "body": None})
        if location and is_at_home
        else request
    )
