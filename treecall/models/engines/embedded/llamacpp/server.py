"""Starts llama.cpp's server process, sends it requests, and says why it has died."""

import asyncio
import json
import os
import secrets
import signal
import sys
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, Self

import httpx

from treecall.errors import ModelError
from treecall.models.engines.remote.chat_wire import Complaint
from treecall.models.engines.remote.connection import RequestRefused
from treecall.parsing import wire

_CHILD = Path(__file__).with_name("child.py")
_LOG_PIECES = 64
"""So many pieces of the server's log are kept.

A line may come in several pieces, and a failed load writes about ten lines after its cause.
"""
_SECONDS_TO_DIE = 2
_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
"""This asks for huge pages, since each token reads all the weights.

With small pages that is slower, above all in a virtual machine.
"""
_SHORT_SPIN = {"GOMP_SPINCOUNT": "1000"}
"""This shortens the time for which a waiting thread spins, which by default is milliseconds.

Threads meet hundreds of times a token. On a busy machine, one that spins uses up the share of the processor
that the thread it waits for needs.
"""


class Server:
    """Runs one llama.cpp server, which listens on loopback for a key that no other process is told."""

    def __init__(self, process: asyncio.subprocess.Process, key: str) -> None:
        self.url = ""
        self.headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._process = process
        self._log: deque[bytes] = deque(maxlen=_LOG_PIECES)
        self._listening = asyncio.create_task(self._keep_log())
        # llama.cpp drops an idle connection without notice, and a new one costs nothing beside a model call.
        self._client = httpx.AsyncClient(
            headers=self.headers,
            timeout=None,
            trust_env=False,
            verify=False,  # It speaks plain HTTP on loopback, and certificates are slow to load.
            limits=httpx.Limits(max_keepalive_connections=0),
        )

    @classmethod
    async def start(cls, settings: Mapping[str, Any]) -> Self:
        # In a session of its own, it outlasts a Ctrl-C for as long as the runs that are draining need it.
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            _CHILD,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
            start_new_session=True,
            env={**_HUGE_PAGES, **_SHORT_SPIN, **os.environ},
        )
        assert process.stdin and process.stdout
        server = cls(process, key := secrets.token_hex(24))
        private = {"hostnames": ["127.0.0.1"], "port": 0, "api_keys": [key], "ui": False}
        try:
            process.stdin.write(json.dumps({**settings, **private}).encode() + b"\n")
            server.url = (await process.stdout.readline()).decode().strip()
            if not server.url:
                raise ModelError(
                    f"llama.cpp cannot load {settings['model.path']} ({await server._last_words()}); "
                    "check that the file is whole and fits any adapter, or lower model.context_tokens"
                )
        except BaseException:
            await server.aclose()
            raise
        return server

    @property
    def pid(self) -> int:
        return self._process.pid

    @property
    def is_alive(self) -> bool:
        return self._process.returncode is None

    async def ask(self, path: str, request: Mapping[str, Any] | None = None) -> Any:
        async with self._reply(path, request) as response:
            return json.loads(await response.aread())

    async def stream(self, path: str, request: Mapping[str, Any]) -> AsyncGenerator[Any]:
        """Yields the events of a streamed reply. Closing the generator stops the generation."""
        async with self._reply(path, request) as response:
            rest = b""
            async for piece in response.aiter_bytes():  # `aiter_lines` also splits at U+2028, within a text.
                *lines, rest = (rest + piece).split(b"\n")
                for line in (line for line in lines if line.startswith(b"data:")):
                    if "error" in (event := json.loads(line[5:])):
                        raise ModelError(f"llama.cpp failed: {Complaint.read(line[5:]).message[:300]}")
                    yield event

    async def aclose(self) -> None:
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.wait()
        await self._listening
        await self._client.aclose()

    @asynccontextmanager
    async def _reply(self, path: str, request: Mapping[str, Any] | None) -> AsyncIterator[httpx.Response]:
        method, content = ("GET", None) if request is None else ("POST", wire.dump(request))
        try:
            async with self._client.stream(method, self.url + path, content=content) as response:
                if not response.is_success:
                    said = " ".join(Complaint.read(await response.aread()).message[-300:].split())
                    raise RequestRefused(f"llama.cpp refused the prompt: {said}", response.status_code)
                yield response
        except httpx.TransportError:
            raise ModelError(
                f"the embedded engine stopped ({await self._last_words()}); the next call starts it again"
            ) from None

    async def _keep_log(self) -> None:
        assert self._process.stderr
        while piece := await self._process.stderr.read(4096):
            self._log.append(piece)

    async def _last_words(self) -> str:
        try:
            code = await asyncio.wait_for(self._process.wait(), _SECONDS_TO_DIE)
        except TimeoutError:
            self._process.kill()  # It no longer answers, and has to make way.
            code = await self._process.wait()
        await asyncio.shield(self._listening)
        lines = b"".join(self._log).decode(errors="replace").splitlines()
        if code < 0:
            failed = [line for line in lines if "GGML_ASSERT" in line or "what():" in line]
            return ": ".join([signal.strsignal(-code) or f"signal {-code}", *failed[-1:]])[:300]
        # The first error names the cause. Those after it only say what could then not be done.
        errors = [line.partition(" E ")[2] for line in lines if " E " in line]
        return " ".join((errors or lines[-1:] or [f"exit status {code}"])[0].split())[:300]
