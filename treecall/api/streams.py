"""Keeps a client's connection open while its run goes on, and stops the run when the client leaves."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable

from fastapi import Request, Response
from starlette.types import Receive, Scope, Send

from treecall.api.errors import outage
from treecall.errors import TreecallError
from treecall.parsing import wire
from treecall.runtime.log.report import Run
from treecall.runtime.service import Runtime

KEEP_ALIVE_SECONDS = 10.0


def frame(data: bytes, event: str | None = None, event_id: int | None = None) -> bytes:
    """Builds one server-sent event. `data` is JSON, which has no line breaks."""
    fields = (
        f"{name}: {value}\n" for name, value in (("id", event_id), ("event", event)) if value is not None
    )
    return "".join(fields).encode() + b"data: " + data + b"\n\n"


class EventStream(Response):
    """Sends server-sent events, with comments in between so that no proxy gives up during a slow tool."""

    media_type = "text/event-stream"

    def __init__(self, frames: AsyncIterator[bytes], on_close: Callable[[], None] = lambda: None) -> None:
        self.status_code = 200
        self.background = None
        self.init_headers({"Cache-Control": "no-cache", "X-Accel-Buffering": "no"})
        self._frames = frames
        self._on_close = on_close

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        def write(data: bytes, *, more: bool = True) -> Awaitable[None]:
            return send({"type": "http.response.body", "body": data, "more_body": more})

        async def relay() -> None:
            try:
                async for data in self._frames:
                    await write(data)
            except TreecallError as error:  # The status has been sent, so the error goes in the stream.
                await write(frame(wire.dump({"type": "error", **outage(error)[1]}), "error"))

        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        tasks = relaying, _ = asyncio.create_task(relay()), asyncio.create_task(_departure(receive))
        try:
            while not (await asyncio.wait(tasks, timeout=KEEP_ALIVE_SECONDS, return_when="FIRST_COMPLETED"))[
                0
            ]:
                await write(b": keep-alive\n\n")
            if relaying.done():
                relaying.result()
                await write(b"", more=False)
        finally:
            for task in tasks:
                task.cancel()
            self._on_close()


async def attend(request: Request, runtime: Runtime, run: str) -> Run:
    """Waits for a foreground run, and stops it if the client leaves."""

    async def stop_on_departure() -> None:
        await _departure(request.receive)
        runtime.abandon(run)

    watching = asyncio.create_task(stop_on_departure())
    try:
        return await runtime.wait(run, request.scope["treecall.client"].access)
    finally:
        watching.cancel()


async def _departure(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
