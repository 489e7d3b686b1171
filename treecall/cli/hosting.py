"""Runs an ASGI app under uvicorn, so that a failure to start is one line of ours and not a traceback."""

import asyncio
import gc
import logging
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from typing import Literal

import uvicorn
from starlette.types import ASGIApp

from treecall.cli.logs import log_as
from treecall.config import Config
from treecall.errors import ConfigError
from treecall.server import create_app

logger = logging.getLogger(__name__)

_LAST_WORDS_SECONDS = 2
"""The replies to runs that a drain had to stop get this long to be sent."""


def serve_forever(read_config: Callable[[], Config], host: str, port: int, *, no_auth: bool) -> None:
    config = read_config()
    log_as(config.server.log_format)
    _allow_many_sockets()
    app = create_app(config, reread=read_config)
    server = _server(app, lifespan="off", patience=config.server.drain_seconds + _LAST_WORDS_SECONDS)

    async def drain_on_exit() -> None:
        while not server.should_exit:  # noqa: ASYNC110 (uvicorn has only this flag)
            await asyncio.sleep(0.1)
        await app.state.runtime.drain(config.server.drain_seconds)

    async def main() -> None:
        with _listen(host, port, beyond_loopback=no_auth or config.knows_its_callers) as listener:
            async with app.router.lifespan_context(app):
                catalog = app.state.runtime.catalog
                for warning in catalog.warnings:
                    logger.warning("%s", warning)
                if skipped := len(catalog.skipped):
                    logger.warning("%d operations were skipped; `treecall tools check` says why", skipped)
                # uvicorn raises the signal again once it has drained, and the store has yet to be closed.
                signal.signal(signal.SIGTERM, server.handle_exit)
                if hasattr(signal, "SIGHUP"):
                    reloader = app.state.reloader
                    loop = asyncio.get_running_loop()
                    loop.add_signal_handler(signal.SIGHUP, lambda: reloader.in_background(reloader.reload()))
                logger.info("Serving %d tools at %s", len(catalog.tools), _url(listener))
                gc.freeze()  # Or Python looks through the catalog and every module again and again.
                draining = asyncio.create_task(drain_on_exit())
                await server.serve([listener])
                await draining

    with asyncio.Runner(loop_factory=server.config.get_loop_factory()) as runner:
        runner.run(main())


def _allow_many_sockets() -> None:
    """Raises the limit on open files, since a run holds up to three sockets and the usual limit is 1,024."""
    with suppress(ImportError, ValueError, OSError):
        import resource

        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


@contextmanager
def in_background(app: ASGIApp) -> Iterator[str]:
    """Serves an app on a free loopback port, and yields its URL."""
    server = _server(app, lifespan="on")
    with _listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield _url(listener)
        finally:
            server.should_exit = True
            thread.join()


def _server(app: ASGIApp, *, lifespan: Literal["on", "off"], patience: float = 30) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            lifespan=lifespan,
            log_config=None,
            log_level="warning",
            timeout_graceful_shutdown=round(patience),
            # Longer than clients and load balancers keep an idle connection. If the server closes first, a
            # request that is on its way is lost.
            timeout_keep_alive=75,
        )
    )


def _listen(host: str, port: int, *, beyond_loopback: bool = False) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host or None, port, family, flags=socket.AI_PASSIVE)[0][4]
        if not beyond_loopback and not ip_address(address[0]).is_loopback:
            raise ConfigError(
                f"on {host}, anyone who can connect could use your APIs and approve writes; "
                "set api_keys or oidc, listen on 127.0.0.1, "
                "or pass --no-auth behind a proxy that authenticates"
            )
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        raise ConfigError(
            f"cannot listen on {host}:{port}: {error.strerror}; change --host or --port"
        ) from error


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
