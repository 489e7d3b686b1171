"""One source's guarded transport, without a document, and an API that records what reaches it."""

import inspect
from contextlib import aclosing, asynccontextmanager
from typing import NamedTuple

from aiohttp import web

from tests.support.servers import serving
from treecall.config import SourceConfig
from treecall.tools import Request
from treecall.tools.auth.redaction import Redactor
from treecall.tools.http.retries import Guarded
from treecall.tools.http.transport import HttpTransport


class Received(NamedTuple):
    target: str
    headers: dict
    body: str


@asynccontextmanager
async def api(answer=lambda request: 200):
    """Yields a URL and the requests received. `answer` gives a status or a response, or is a list of them."""
    received = []

    async def handler(request):
        received.append(Received(request.raw_path, dict(request.headers), await request.text()))
        reply = answer.pop(0) if isinstance(answer, list) else answer(request)
        reply = await reply if inspect.isawaitable(reply) else reply
        return web.Response(status=reply) if isinstance(reply, int) else reply

    async with serving(handler) as url:
        yield url, received


@asynccontextmanager
async def calling(url, **settings):
    source = SourceConfig(**{"name": "api", "openapi": "unread.yaml", "base_url": url} | settings)
    async with aclosing(Guarded(HttpTransport(source), source, Redactor.of([source]))) as transport:

        def send(path="/x", method="GET", seconds=None, **parts):
            request = Request(source="api", method=method, url=url + path, **parts)
            return transport.send(request, write=method != "GET", seconds=seconds)

        yield send
