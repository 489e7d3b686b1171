"""`kill -9` at seeded moments inside programs that loop over writes.

python -m benchmarks.programs.crashes [--store sqlite postgresql] [--kills 100]

Each run adds a note to ten tickets. Half of the runs need approval, which is given for the whole plan. The
program catches a write that is in doubt and tries it again, and the model then writes the same program again.
On SQLite the one process is started again. On PostgreSQL another replica is started, and takes the runs over.
"""

import argparse
import asyncio
import multiprocessing
import random
import re
from collections import Counter
from contextlib import AsyncExitStack, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import uvicorn

from tests.support import services
from tests.support.desk import Desk, program
from tests.support.scripted import ScriptedModel, say
from tests.support.servers import free_port, serving
from treecall.config import parse_config
from treecall.server import create_app

RUNS_A_KILL, WRITES = 4, 10
SOURCES = {"free": "allow", "guarded": "ask"}
CODE = """
for ticket in {source}_list_tickets()["tickets"]:
    for attempt in range(2):
        try:
            {source}_add_note(ticket["id"], "run {number}")
            break
        except Exception:
            print("in doubt:", ticket["id"])
"""
# A process forked from one that has the imports starts in a fraction of the time.
PROCESSES = multiprocessing.get_context("forkserver")


def turn(body):
    source, number = re.search(r"(\w+) (\d+)", body["messages"][1]["content"]).groups()
    said = [message["content"] for message in body["messages"] if message["role"] == "tool"]
    is_done = said and (len(said) > 1 or "in doubt" not in said[0])
    return say("Done.") if is_done else program(CODE.format(source=source, number=number))


def serve(settings, port):
    uvicorn.run(create_app(parse_config(settings)), port=port, log_level="error")


class Server:
    def __init__(self, settings, client):
        self.settings, self.client, self.port = settings, client, free_port()
        self.runs = f"http://127.0.0.1:{self.port}/v1/runs"

    async def start(self):
        self.process = PROCESSES.Process(target=serve, args=(self.settings, self.port))
        self.process.start()
        while self.process.is_alive():
            with suppress(httpx.TransportError):
                return await self.client.get(f"{self.runs}?limit=1")
            await asyncio.sleep(0.1)
        raise RuntimeError("the server did not start")

    def kill(self):
        self.process.kill()
        self.process.join()

    async def having(self, status):
        return (await self.client.get(f"{self.runs}?status={status}")).json()["data"]

    async def approve(self):
        for run in await self.having("waiting_approval"):
            ids = [write["id"] for write in run["pending"]["batch"] if not write["warning"]]
            decision = (
                {"ids": ids, "approve": True} if ids else {"id": run["pending"]["id"], "approve": False}
            )
            await self.client.post(f"{self.runs}/{run['id']}/approval", json=decision)

    async def settle(self):
        async with asyncio.timeout(120):
            while await self.having("running") or await self.having("waiting_approval"):
                await self.approve()
                await asyncio.sleep(0.2)

    async def begin(self, source, number):
        tools = [f"{source}_list_tickets", f"{source}_add_note"]
        body = {"input": f"{source} {number}", "background": True, "tools": tools}
        return (await self.client.post(self.runs, json=body)).raise_for_status().json()["id"]


async def load(server, api, numbers, writes):
    """Starts runs, and returns their ids once the API has had so many more writes."""
    runs = [await server.begin("guarded", next(numbers)) for _ in range(RUNS_A_KILL // 2)]
    while len(await server.having("waiting_approval")) < len(runs):  # noqa: ASYNC110
        await asyncio.sleep(0.05)
    enough = len(api.writes) + writes
    free = [server.begin("free", next(numbers)) for _ in range(RUNS_A_KILL // 2)]
    runs += (await asyncio.gather(server.approve(), *free))[1:]
    while len(api.writes) < enough:  # noqa: ASYNC110
        await asyncio.sleep(0.005)
    return runs


async def survive(store, kills, folder):
    model, api, draw, numbers, accepted = ScriptedModel(), Desk(WRITES), random.Random(0), count(), []
    model.otherwise, api.delay = turn, 0.01
    async with AsyncExitStack() as stack:
        model_url, url = [await stack.enter_async_context(serving(one.__call__)) for one in (model, api)]
        client = await stack.enter_async_context(httpx.AsyncClient(trust_env=False, timeout=60))
        source = {"openapi": f"{url}/openapi.json", "base_url": url}
        settings = {
            "model": {"url": f"{model_url}/v1", "dialect": "native"},
            "sources": [source | {"name": name, "writes": policy} for name, policy in SOURCES.items()],
            "retrieval": {"k": 20},
            "data_dir": str(folder),
        }
        if shared := store == "postgresql":
            database = stack.enter_context(services.postgresql())
            settings["store"] = {"url": f"{database.url}/postgres", "failover_seconds": 2}
        servers = [Server(settings, client) for _ in range(1 + shared)]
        await servers[0].start()
        stack.callback(lambda: servers[0].kill())
        inside = 0
        for _ in range(kills):
            victim, survivor = servers[0], servers[-1]
            runs = await load(victim, api, numbers, draw.randint(1, WRITES * 2))
            await asyncio.sleep(draw.uniform(0, 0.02))
            victim.kill()
            written = len(api.writes)
            await survivor.start()
            await survivor.settle()
            inside += len(api.writes) > written
            accepted += [(await client.get(f"{survivor.runs}/{run}")).json() for run in runs]
            servers.reverse()
    notes = Counter((path, body["text"]) for _, path, body in api.writes)
    effects = Counter(effect["effect"] for run in accepted for effect in run["effects"])
    endings = Counter(run["status"] for run in accepted)
    print(
        f"{store}: {kills} kills, {inside} with writes still to make; runs: {dict(endings)}; {dict(effects)}"
    )
    print(f"writes received: {len(notes)}; twice: {sum(n > 1 for n in notes.values())}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--store", nargs="+", choices=["sqlite", "postgresql"], default=["sqlite", "postgresql"]
    )
    parser.add_argument("--kills", type=int, default=100)
    options = parser.parse_args()
    PROCESSES.set_forkserver_preload(["__main__", "treecall.runtime.serving.jobs"])
    for kind in options.store:
        with TemporaryDirectory() as scratch:
            asyncio.run(survive(kind, options.kills, Path(scratch)))
