"""`treecall serve` as a process of its own, which can be killed."""

import asyncio
import json
import sys
from contextlib import asynccontextmanager, suppress

import httpx

from tests.support.servers import free_port


class Replica:
    def __init__(self, settings, folder, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / f"replica-{self.port}.log"
        self.process = None
        self.config = folder / f"replica-{self.port}.json"
        self.config.write_text(json.dumps(settings))

    async def launch(self):
        command = "-m", "treecall", "serve", "--config", self.config, "--port", str(self.port)
        with self.log.open("ab") as log:
            self.process = await asyncio.create_subprocess_exec(sys.executable, *command, stderr=log)

    @property
    def is_alive(self):
        return self.process.returncode is None

    async def start(self):
        await self.launch()
        async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
            while self.is_alive:
                with suppress(httpx.TransportError):
                    if (await client.get(f"{self.url}/readyz")).json().get("status") == "ready":
                        return
                await asyncio.sleep(0.1)
        raise RuntimeError(self.log.read_text())

    async def kill(self):
        with suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()


@asynccontextmanager
async def replica(settings, folder, port=None):
    one = Replica(settings, folder, port)
    try:
        await one.start()
        yield one
    finally:
        await one.kill()
