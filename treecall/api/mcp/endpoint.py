"""Serves /mcp over streamable HTTP. It keeps no session, so any replica can answer."""

import asyncio
from importlib import import_module

from starlette.types import ASGIApp, Receive, Scope, Send

from treecall.runtime.service import Runtime


class McpEndpoint:
    """Loads the MCP SDK at the first request, so that those who do not use it do not wait for it."""

    def __init__(self) -> None:
        self._ready: asyncio.Future[ASGIApp] | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        state = scope["app"].state
        if self._ready is None or self._ready.get_loop() is not asyncio.get_running_loop():
            self._ready = asyncio.get_running_loop().create_future()
            state.reloader.in_background(self._serve(state.runtime, self._ready))
        await (await asyncio.shield(self._ready))(scope, receive, send)

    async def _serve(self, runtime: Runtime, ready: asyncio.Future[ASGIApp]) -> None:
        try:
            await asyncio.to_thread(import_module, "treecall.api.mcp.tools")
            from mcp.server.transport_security import TransportSecuritySettings

            from treecall.api.mcp.tools import mcp_server

            server = mcp_server(runtime)
            server.streamable_http_app(
                stateless_http=True,
                max_request_body_size=runtime.config.server.max_body_bytes,
                # Keys and origins have been checked at the door.
                transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            )
            async with server.session_manager.run():
                ready.set_result(server.session_manager.handle_request)
                await asyncio.Event().wait()
        finally:
            self._ready = None
            ready.cancel()
