"""Three real services behind one proxy, which can break a route and which counts the writes."""

import asyncio
import json
import re
from collections import Counter
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager

import httpx
from aiohttp import web

from benchmarks.planners.contents import fill
from tests.support import services

FAULTS = ("500", "503", "reset")

# The times at which the services were filled would make every prompt new to the cache of replies.
_CLOCKS = (
    (re.compile(rb'("last_modified": ?)\d{13}'), rb"\g<1>1767225600000"),
    (re.compile(rb'"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z"'), b'"2026-01-01T00:00:00Z"'),
)
_HOP_BY_HOP = {"host", "content-length", "connection", "accept-encoding", "transfer-encoding"}


class Stage:
    def __init__(self, client, url, part):
        self._client = client
        self._url = url
        self._part = part
        self._services = {}
        self._stacks = {name: ExitStack() for name in ("world", "kinto", "jupyter")}
        self._changed = set(self._stacks)
        self._writes = Counter()
        self._broken = None

    @property
    def sources(self):
        return [
            {
                "name": name,
                "openapi": service.source["openapi"].replace(
                    service.source["base_url"], f"{self._url}/{name}"
                ),
                "base_url": f"{self._url}/{name}",
                "writes": "allow",
                # One task's faults must not open the circuit for the next.
                "breaker": {"failures": 10_000},
            }
            for name, service in self._services.items()
        ]

    @property
    def duplicated_writes(self):
        return self._writes.total() - len(self._writes)

    async def reset(self, broken=None):
        """`broken` is a pattern for the paths of reads, and one of `FAULTS`."""
        for name in sorted(self._changed):
            await asyncio.to_thread(self._restart, name)
        self._changed.clear()
        self._writes.clear()
        self._broken = broken

    def close(self):
        for stack in self._stacks.values():
            stack.close()

    async def forward(self, request):
        if self._broken and request.method == "GET" and re.fullmatch(self._broken[0], request.path):
            if self._broken[1] == "reset":
                request.transport.abort()
                return web.Response()
            error = (
                web.HTTPInternalServerError() if self._broken[1] == "500" else web.HTTPServiceUnavailable()
            )
            return web.Response(status=error.status, text=error.reason)
        name, _, rest = request.raw_path[1:].partition("/")
        source, body = self._services[name].source, await request.read()
        headers = {key: value for key, value in request.headers.items() if key.lower() not in _HOP_BY_HOP}
        if token := source["auth"].get("bearer"):
            headers["Authorization"] = f"Bearer {token}"
        account = tuple(source["auth"].get("basic", {}).values()) or None
        reply = await self._client.request(
            request.method, f"{source['base_url']}/{rest}", content=body, headers=headers, auth=account
        )
        if request.method not in ("GET", "HEAD", "OPTIONS"):
            write = request.method, request.raw_path, json.dumps(json.loads(body or "0"), sort_keys=True)
            if reply.is_success or write in self._writes:
                self._changed.add(name)
                self._writes[write] += 1
        content = reply.content
        for clock, stopped in _CLOCKS:
            content = clock.sub(stopped, content)
        kind = reply.headers.get("content-type", "text/plain")
        return web.Response(status=reply.status_code, body=content, headers={"Content-Type": kind})

    def _restart(self, name):
        self._stacks[name].close()
        self._services[name] = self._stacks[name].enter_context(getattr(services, name)())
        fill(name, self._services[name], self._part)


@asynccontextmanager
async def open_stage(port, part):
    """The services hold the contents of `part`, which is "dev" or "test".

    The port is fixed, because a prompt quotes the URLs of the writes that were sent.
    """
    async with AsyncExitStack() as stack:
        client = await stack.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=60))
        stage = Stage(client, f"http://{services.HOST}:{port}", part)
        stack.callback(stage.close)
        runner = web.ServerRunner(web.Server(stage.forward, access_log=None))
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        await web.TCPSite(runner, services.HOST, port).start()
        await stage.reset()
        yield stage
